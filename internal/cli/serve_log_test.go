package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestAWarningIsLoggedOnceThoughItsFiguresChange(t *testing.T) {
	gap := func(text string) model.Notice { return model.Notice{Kind: "gap", Warning: text} }
	stale := model.Notice{Kind: "stale", Warning: "s"}
	var told toldWarnings
	for i, step := range []struct {
		at      time.Duration
		notices []model.Notice
		want    []string
	}{
		{0, []model.Notice{gap("a")}, []string{"a"}},
		{time.Minute, []model.Notice{gap("b"), stale}, []string{"s"}},
		{rewordAfter, []model.Notice{gap("c"), stale}, []string{"c"}},
		{rewordAfter, []model.Notice{gap("c"), gap("d")}, []string{"d"}},
		{rewordAfter, []model.Notice{gap("d"), stale}, []string{"s"}},
		{5 * rewordAfter, []model.Notice{gap("d"), stale}, nil},
	} {
		if got := told.news(step.notices, time.Unix(0, 0).Add(step.at)); !slices.Equal(got, step.want) {
			t.Errorf("step %d logs %q, want %q", i, got, step.want)
		}
	}
}

func TestEveryBoardsWarningsAreLogged(t *testing.T) {
	now := time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)
	mirror := model.New(model.Options{})
	for _, region := range []string{"eu-west-1", "us-east-1"} {
		batch := model.Batch{Covered: model.Span{From: now.Add(-10 * time.Minute), To: now}}
		for i := range 300 {
			call := model.Call{Time: now.Add(-time.Duration(i+1) * time.Second), Target: model.Target{Account: "111122223333", Region: region}}
			call.Action, call.Outcome = "ListServices", []model.Outcome{model.Succeeded, model.Throttled}[i%2]
			if i == 0 {
				call.Action, call.Outcome, call.Other = "RegisterTaskDefinition", model.Failed, model.ConcurrentRevision
			}
			batch.Calls = append(batch.Calls, call)
		}
		mirror.Add(batch)
	}
	var told toldWarnings
	s := mirror.Snapshot(model.View{ChartSpan: time.Second})
	logged := strings.Join(told.news(warningsOf(s), now), "\n")
	for _, want := range []string{
		"eu-west-1: 1 .*Two registrations", "us-east-1: 1 .*Two registrations",
		"eu-west-1: Service read: AWS throttled 150 calls", "us-east-1: Service read: AWS throttled 150 calls",
	} {
		if len(regexp.MustCompile(want).FindAllString(logged, -1)) != 1 {
			t.Errorf("want %q once in:\n%s", want, logged)
		}
	}
	s = mirror.Snapshot(model.View{ChartSpan: time.Second, Focus: s.Boards[1].Target})
	if again := told.news(warningsOf(s), now); again != nil {
		t.Errorf("with another board in focus it logs %q", again)
	}
}

func TestAMissingOptionalPermissionIsLoggedOnceAndQuietly(t *testing.T) {
	var logged strings.Builder
	log := newServeLog(&messages{out: &logged, masks: &masks{}}, func(model.Feed) string { return "" })
	for source := range 2 {
		log.see(source, model.Batch{Feed: model.Feed{Name: "quotas", Health: model.Done, NotAllowed: true, Detail: "Allow it."}})
	}
	if got := logged.String(); got != "headroom: Allow it.\n" {
		t.Errorf("it logs %q", got)
	}
}
