package ui

import (
	"testing"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

func TestLookAlikeErrorsAreNotGreen(t *testing.T) {
	clashing := quiet.changed(func(s *model.Snapshot) {
		s.Boards[0].OtherLimits = []model.OtherLimitCount{{Kind: model.ConcurrentRevision, Count: 6, Advice: "Serialise them."}}
	})
	open(t, clashing, Options{}, 80, 24).shows("OTHER LIMIT", "6 errors: clashing revisions", "Serialise them.")
}

func TestAnotherServicesThrottlesAreNotGreen(t *testing.T) {
	refused := quiet.changed(func(s *model.Snapshot) {
		s.Boards[0].OtherServices = []model.ServiceUse{{Name: "KMS", Action: "Decrypt", Throttled: 16}}
	})
	open(t, refused, Options{}, 80, 24).shows("OTHER LIMIT", "✖ KMS Decrypt", "16 throttled").press("i").lacks("No call was throttled")
}

func TestCaveatsAreKnownByTopicAndBoard(t *testing.T) {
	open(t, troubled, Options{}, 200, 60).shows("LookupEvents is too slow", "48 errors: vCPU quota reached", "real limit looks lower").lacks("falling behind")
	told := troubled.changed(func(s *model.Snapshot) {
		s.Boards[0].Topics = []model.Topic{{Feed: "cloudtrail"}, {Other: model.VCPUQuota}}
	})
	open(t, told, Options{}, 200, 60).shows("There is no data for").lacks("LookupEvents is too slow").lacks("48 errors: vCPU quota reached").lacks("falling behind")
	theirs := organisation.changed(func(s *model.Snapshot) {
		s.Notices = []model.Notice{{Target: s.Boards[1].Target, Text: "Mind the gap."}}
	})
	d := open(t, theirs, Options{}, 200, 60).lacks("Mind the gap.")
	d.press("d").shows("staging eu-south-2: Mind the gap.").press("b tab").shows("Mind the gap.")
}

func TestCallersInTheVerdictAreBold(t *testing.T) {
	phrased := live.changed(func(s *model.Snapshot) {
		s.Boards[0].Phrases = []model.Phrase{{Text: "read was drained by "}, {Text: "read", Caller: true}}
	})
	d := open(t, phrased, Options{}, 80, 24)
	if bucket, caller := d.ink("read was drained"), d.ink("read    "); bucket != draw.Plain || caller != draw.Bold {
		t.Errorf("the bucket has ink %d, and the caller %d", bucket, caller)
	}
}

func TestDamagedInputOverrulesACalmBoard(t *testing.T) {
	damaged := quiet.changed(func(s *model.Snapshot) { s.State, s.Verdict = model.StateUnknown, "Some of it is damaged." })
	open(t, damaged, Options{}, 80, 24).shows("UNKNOWN", "Some of it is damaged.")
}

func TestAnIncidentThatTheCursorCutsSaysHowItEnds(t *testing.T) {
	const ending = "Service read goes on throttling until 14:29:00, with 412 calls in all."
	open(t, saved, replay, 120, 36).lacks(ending).press("H").shows(ending).press("n").lacks(ending)
}
