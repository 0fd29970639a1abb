package ui

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

func TestCopyTakesTheSummaryOrTheSelectedRow(t *testing.T) {
	for script, want := range map[string]string{
		"y":       "THROTTLED · prod · 444455556666 · us-east-1 · 2026-03-09 14:02:05 to 14:32:05 UTC\nService read has throttled",
		"j y":     "Fargate on-demand · prod",
		"j Y":     "THROTTLED · prod",
		"c j j y": "deploy-ci (Terraform) · prod",
		"i 2 y":   "Setting: Traefik refreshSeconds 120",
		"u y":     "AWS said: unable to retrieve secrets from ssm",
		"o y":     "Headroom: 0.54× this traffic",
		"t y":     "Service read runs out in about 6 days.",
		"enter y": "Limit: burst 100, refill 20/s",
	} {
		if got := open(t, scalingOut, Options{Trend: weeks}, 80, 24).press(script).clipboard; !strings.Contains(got, want) {
			t.Errorf("%q copied %q, which lacks %q", script, got, want)
		}
	}
}

func TestSaveExportsTheWindowOnScreenWithoutPeople(t *testing.T) {
	var got model.View
	var failure error
	save := func(v model.View, _ present.OnScreen) (string, error) { got = v; return "headroom.md", failure }
	d := open(t, live, Options{View: model.View{Privacy: model.ShowPeople}, Save: save}, 80, 24).press("H e").shows("Saved the report as headroom.md")
	want := model.View{Window: model.Span{From: ago(31 * time.Minute), To: ago(time.Minute)}, Focus: prod, Privacy: model.MaskPeople}
	if got != want {
		t.Errorf("saved %+v, want %+v", got, want)
	}
	d.wait(messageLifetime).lacks("Saved")
	failure = errors.New("disk full")
	d.press("e").shows("not saved: disk full")
}

func TestCopyTakesThePersonWhoIsSelected(t *testing.T) {
	people := []model.Caller{
		{Principal: "Admin", Person: "ann@example.com"}, {Principal: "Admin", Person: "bob@example.com"}, {Principal: "Admin", Person: "cyd", Tool: "AWS CLI"},
		{Principal: "Admin", Person: "dee"}, {Principal: "eve@example.com"}, {Principal: "fay@example.com"},
	}
	keyed := model.MaskPeople.Keyed(func() []byte { return []byte("secret") })
	mirror, batch := model.New(model.Options{Privacy: keyed}), model.Batch{Covered: model.Span{From: ago(time.Minute), To: noon}}
	for _, who := range people {
		batch.Calls = append(batch.Calls, model.Call{Time: ago(time.Second), Target: prod, Action: "ListTasks", Outcome: model.Succeeded, Caller: who})
	}
	mirror.Add(batch)
	for i, who := range people {
		want := keyed.Caller(who).Name() + " · "
		for _, screen := range []string{"c", "enter"} {
			d := open(t, mirror, Options{Replay: true, View: ownScreen.View}, 120, 50).press("r " + screen + " g" + strings.Repeat("j", i)).shows("›" + who.Name())
			if got := d.press("y").clipboard; !strings.HasPrefix(got, want) {
				t.Errorf("for %s it copied %q, want %q", who.Name(), got, want)
			}
		}
	}
}

func TestCopyTakesAUserWhoIsAlsoAPerson(t *testing.T) {
	mirror := model.New(model.Options{})
	mirror.NotePeople([]model.Call{{Caller: model.Caller{Person: "cyd"}}})
	mirror.Add(model.Batch{Covered: model.Span{From: ago(time.Minute), To: noon}, Calls: []model.Call{
		{Time: ago(time.Second), Target: prod, Action: "ListTasks", Outcome: model.Succeeded, Caller: model.Caller{Principal: "cyd", Tool: "Boto3"}, User: true},
	}})
	d := open(t, mirror, Options{Replay: true, View: ownScreen.View}, 120, 50).press("r c g").shows("›cyd (Boto3)")
	if got := d.press("y").clipboard; !strings.HasPrefix(got, "person-") || strings.Contains(got, "cyd") {
		t.Errorf("it copied %q", got)
	}
}
