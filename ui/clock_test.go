package ui

import (
	"errors"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/headroom/headroom/model"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	z, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

// autumn is when Berlin's clocks go back from 03:00 to 02:00.
var autumn = time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC)

func TestScreensShowTheZoneAndSupportGetsUTC(t *testing.T) {
	tokyo := live.changed(func(s *model.Snapshot) { s.Zone = zone(t, "Asia/Tokyo") })
	d := open(t, tokyo, Options{}, 200, 60).shows("23:32:05 JST", "23:02:05 to 23:32:05", " 23:20 ").lacks("14:32")
	d.press("i").shows("23:21:05 to 23:29:00 JST", "2026-03-09 14:21:05 to 14:29:00 UTC")
	d.press("f " + requestID + " enter").shows("23:29:00 JST")
}

func TestAnotherDayIsDatedEvenInEightyColumns(t *testing.T) {
	days := live.changed(func(s *model.Snapshot) { s.Held.From = ago(72 * time.Hour) })
	open(t, days, Options{Label: "a-long-name-for-a-file.json"}, 80, 24).press("{{{{{{{{{{{{{{{").shows("2026-03-08 23:32:05 UTC")
}

func TestGoToATypedTime(t *testing.T) {
	parse := func(typed string, latest time.Time) (time.Time, error) {
		age, err := time.ParseDuration(typed)
		if err != nil {
			return time.Time{}, errors.New("that is no time")
		}
		return latest.Add(-age), nil
	}
	d := open(t, live, Options{ParseTime: parse}, 80, 24).press("@ 10m").shows("Go to 10m").press("enter").shows("PAUSED", "14:22:05 UTC")
	d.press("@ q enter").shows("that is no time", "14:22:05 UTC")
	d.press("@ 9h enter").shows("The data runs from 2026-03-09 13:32:05", "13:32:06 UTC")
	open(t, live, Options{}, 200, 60).press("@").lacks("Go to").press("?").lacks("go to a time")
}

func TestABoardIsShownAsOfTheEndOfItsOwnData(t *testing.T) {
	early := saved.changed(func(s *model.Snapshot) { s.Boards[0].Until, s.Worst = ago(2*time.Minute), noon })
	open(t, early, replay, 120, 36).shows("again in 2m54s", "Region ends at 14:30:05").press("d").shows("ends at 14:30:05, so its state is as of then")
}

func TestATimelineAcrossTheEndOfSummerTimeNamesBothZones(t *testing.T) {
	night := saved.changed(func(s *model.Snapshot) {
		s.Zone, s.Held = zone(t, "Europe/Berlin"), model.Span{From: autumn.Add(-8 * time.Minute), To: autumn.Add(6 * time.Minute)}
	})
	open(t, night, replay, 120, 36).shows("02:52:00 CEST", "02:06:00 CET")
}
