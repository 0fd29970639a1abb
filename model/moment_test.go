package model_test

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestAVerdictSaysWhichMomentItSpeaksFor(t *testing.T) {
	heard := func(watermark float64, records []model.Call) model.Batch {
		b := delivery(model.ShowsCalls, watermark, records)
		b.Feed.Heard = at(600)
		return b
	}
	s := liveSnapshot(600, heard(300, nil))
	equal(t, "state", s.State, model.StateIdle)
	equal(t, "as of", s.AsOf, at(300))
	says(t, s.Verdict, "from 09:00:00 to 09:04:59 UTC", "last 5 min")

	behind := heard(200, nil)
	behind.Feed.Target.Region = "eu-west-1"
	s = liveSnapshot(600, heard(300, calls(1, "ListClusters", 5)), behind)
	equal(t, "state of two Regions", s.State, model.StateOK)
	equal(t, "good news is as old as the oldest", s.AsOf, at(200))
	says(t, s.Moment, "09:03:19 UTC")

	equal(t, "saved data", snapshotOf(calls(1, "ListClusters", 5), calls(1, "ListClusters", 90)).Moment, "This is as of 09:01:30 UTC.")
	equal(t, "nothing read", liveSnapshot(600).Moment, "")
}

func TestAWindowOfWhichNothingHasBeenDeliveredIsUnknown(t *testing.T) {
	m := model.New(model.Options{})
	m.Add(delivery(model.ShowsCalls, 500, nil))
	for from, want := range map[float64]model.State{499: model.StateIdle, 500: model.StateUnknown, 540: model.StateUnknown} {
		equal(t, "state", m.Snapshot(model.View{Now: at(600), Window: model.Span{From: at(from)}}).State, want)
	}
	nothingYet := delivery(model.ShowsCalls, 500, nil)
	nothingYet.Covered, m = model.Span{}, model.New(model.Options{})
	m.Add(nothingYet)
	says(t, m.Snapshot(model.View{Now: at(600), Window: model.Span{From: at(540)}}).Verdict, "yet to deliver")
}
