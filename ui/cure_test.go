package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// staged is the console on a scenario of the demo, with a clock that the test moves.
type staged struct {
	*driver
	account *demo.Account
	mirror  *model.Mirror
	target  model.Target
}

func (s *staged) Snapshot(v model.View) *model.Snapshot {
	v.Now = s.account.Now()
	return s.mirror.Snapshot(v)
}

func (s *staged) Find(string, model.Privacy) []model.Match { return nil }

func stage(t *testing.T, name string, o demo.Options) *staged {
	t.Helper()
	s := &staged{driver: &driver{now: noon}}
	o.Clock = func() time.Time { return s.now }
	var err error
	if s.account, err = demo.New(name, o); err != nil {
		t.Fatal(err)
	}
	s.mirror = model.New(model.Options{Rules: o.Rules, Aliases: o.Aliases, Privacy: o.Privacy})
	s.mirror.Add(s.account.Delivered())
	scenario, target := s.account.Opening()
	s.target = target
	s.driver = open(t, s, Options{
		View: model.View{Focus: target, Privacy: o.Privacy},
		Demo: &Demo{Simulation: s.account, Bucket: scenario.Bucket, Watch: scenario.Watch},
	}, 80, 24)
	return s
}

// play lets some real seconds pass, and returns how many of the story's calls and launches met a limit in them.
func (s *staged) play(seconds int) (met int) {
	s.now = s.now.Add(time.Duration(seconds) * time.Second)
	batch := s.account.Delivered()
	for _, c := range batch.Calls {
		if s.opts.View.Privacy.Text(c.Target.Account) == s.target.Account && (c.Outcome == model.Throttled || c.Other != "") {
			met++
		}
	}
	batch.Feed.Heard = s.account.Now()
	s.mirror.Add(batch)
	s.send(tickMsg(s.now))
	return met
}

// playIntoTrouble does what the scenario's line says to, and lets the audience see the trouble.
func (s *staged) playIntoTrouble(name string, watching int) {
	s.Helper()
	switch name {
	case "fleet":
		s.press(")")
	case "slow-ramp":
		s.play(160)
	}
	if s.play(watching) == 0 {
		s.Fatal("nothing met a limit")
	}
}

// cure presses the fix key, and holds that the story's account then recovers within about half a minute, and stays so.
func (s *staged) cure(name string) {
	s.Helper()
	if s.press("F").shows("Fixed: ", "applied"); name == "event-flood" {
		s.press("F").shows("Fixed: the Fargate vCPU quota") // it meets two limits
	}
	if footer := s.row("Fixed: "); !strings.HasSuffix(strings.TrimSpace(footer), ".") {
		s.Errorf("the footer is cut: %s", footer)
	}
	if s.play(3); name == "scale-out" {
		s.play(20) // tasks that were on their way still fail
	}
	met := s.play(25)
	for range 8 {
		met += s.play(7) // so as to look at each part of a sweep
		s.shows("RECOVERED", "no throttle for")
	}
	if met += s.play(120); met > 0 {
		s.Errorf("%d calls met a limit after the fix", met)
	}
}

func TestTheFixKeyCuresEveryScenario(t *testing.T) {
	for _, scenario := range demo.Scenarios() {
		t.Run(scenario.Name, func(t *testing.T) {
			s := stage(t, scenario.Name, demo.Options{Seed: 1})
			s.shows("Watch: " + scenario.Watch)
			s.playIntoTrouble(scenario.Name, 20)
			if s.lacks("RECOVERED"); scenario.Bucket != "" && s.snapshot.Boards[s.snapshot.Focus].Bucket(scenario.Bucket).Demand == 0 {
				t.Errorf("it opens on %s, which has no calls", scenario.Bucket)
			}
			s.cure(scenario.Name)
		})
	}
}

func TestEachFixOfTheDefaultScenarioCuresIt(t *testing.T) {
	for fix, does := range map[string]string{"1": "spreads", "2": "batches", "3": "staggers"} {
		s := stage(t, "", demo.Options{Seed: 1})
		s.play(72) // into its third sweep
		s.press("i " + fix).shows("Fix " + fix)
		s.press("F").shows("Fixed: traefik-task " + does)
		if _, met := s.play(3), s.play(300); met > 0 {
			t.Errorf("fix %s left %d throttles", fix, met)
		}
		if s.shows("RECOVERED"); !strings.HasPrefix(s.View().WindowTitle, "recovered") {
			t.Errorf("after fix %s the title is %q", fix, s.View().WindowTitle)
		}
	}
}

func TestTheFixFindsACallerBehindAnAliasAndAMask(t *testing.T) {
	s := stage(t, "estate", demo.Options{Seed: 1, Aliases: map[string]string{"traefik-task": "proxy"}, Privacy: model.Redact})
	s.play(20)
	s.lacks("111111117000").lacks("traefik-task")
	s.cure("estate")
}

func TestAFixIsMadeOnlyInTheAccountOnShow(t *testing.T) {
	s := stage(t, "fleet", demo.Options{Seed: 1})
	sweep := func(target model.Target) int {
		s.target = target
		s.account.Sweep(target)
		return s.play(20)
	}
	s.press("tab")
	first, second := s.target, s.focus
	if before := sweep(second); before == 0 {
		t.Fatal("the sweep was not throttled")
	}
	s.press("F").shows("From its next run, inventory-script")
	if fixed, other := sweep(second), sweep(first); fixed > 0 || other == 0 {
		t.Errorf("the sweep had %d throttles where it was fixed, and %d elsewhere", fixed, other)
	}
}

func TestARaisedLimitCuresAndLeavesThePastAsItWas(t *testing.T) {
	for _, rules := range []quotas.Rules{{}, {Flags: map[quotas.ID]quotas.Limit{"service-read": {Capacity: 100, Refill: 20}}}} {
		s := stage(t, "", demo.Options{Seed: 1, Rules: rules})
		s.play(50)
		before := s.snapshot.Boards[0].Incidents[0].Remedies[0].Changes
		s.press("R").shows("Service read raised to 200/40")
		if met := s.play(85); met > 0 {
			t.Errorf("%d throttles under the raised limit", met)
		}
		s.shows("RECOVERED", "200/200")
		board := s.snapshot.Boards[0]
		if fit, after := board.Buckets[0].Fit, board.Incidents[0].Remedies[0].Changes; fit != model.Agrees || after[0].Kind != before[0].Kind {
			t.Errorf("the old throttles now have the fit %q and the fix %v", fit, after)
		}
	}
}

func TestALaggingDemoShowsItsCureThatMuchLater(t *testing.T) {
	s := stage(t, "poll-storm", demo.Options{Seed: 1, Lag: time.Minute})
	s.play(80)
	s.press("F").shows("Fixed: ")
	s.play(50)
	if late, _, cured := s.play(10), s.play(3), s.play(60); late == 0 || cured > 0 {
		t.Errorf("%d throttles came just before the fix was due to show, and %d after", late, cured)
	}
}

func TestNoScenarioCuresItself(t *testing.T) {
	for _, scenario := range demo.Scenarios() {
		t.Run(scenario.Name, func(t *testing.T) {
			s := stage(t, scenario.Name, demo.Options{Seed: 1})
			s.playIntoTrouble(scenario.Name, 20)
			for spell := range 24 {
				s.now = s.now.Add(30 * time.Second) // the calm after which the header reads as recovered
				if !slices.ContainsFunc(s.account.Delivered().Calls, func(c model.Call) bool {
					return c.Target == s.target && (c.Outcome == model.Throttled || c.Other != "")
				}) {
					t.Fatalf("nothing met a limit in half minute %d", spell)
				}
			}
		})
	}
}

func TestFailingLaunchesOpenOnTheBucketThatTheyUse(t *testing.T) {
	stage(t, "scale-out", demo.Options{Seed: 1}).shows("›● Fargate on-demand", "Tasks that did not start")
}

func TestTheHintPromisesNoThrottleThatALimitOrLagHides(t *testing.T) {
	raised := quotas.Rules{Flags: map[quotas.ID]quotas.Limit{"service-read": {Capacity: 400, Refill: 80}}}
	stage(t, "", demo.Options{Seed: 1, Rules: raised}).shows("Watch: this bucket has your limit")
	stage(t, "", demo.Options{Seed: 1, Lag: 3 * time.Minute}).shows("Watch: records come late")
}
