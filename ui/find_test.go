package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func TestPasteFindsARequestAndGoesToItsSecond(t *testing.T) {
	d := open(t, live, Options{}, 80, 24).press("j")
	d.send(tea.PasteMsg{Content: "ThrottlingException: Rate exceeded\n\tstatus code: 400, request id: " + requestID + "\n"})
	d.shows("14:29:00", "was throttled").press("enter").shows("PAUSED", "14:29:01 UTC", "›✖ Service read")
}

func TestFilterThatMatchesNoBucketIsLookedUp(t *testing.T) {
	open(t, live, Options{}, 80, 24).press("/" + requestID + " enter").shows("was throttled")
	open(t, live, Options{}, 80, 24).press("/nonsense enter").shows("Not found")
}

func TestWatchHearsOnlyWhatTheUserChose(t *testing.T) {
	var heard []Interest
	d := open(t, live, Options{Watch: func(i Interest) { heard = append(heard, i) }}, 80, 24).wait(time.Second).press("j").wait(time.Second)
	d.send(tea.PasteMsg{Content: "ListTasks: Rate exceeded"})
	want := []Interest{{quotas.FargateOnDemand, ""}, {quotas.FargateOnDemand, "ListTasks: Rate exceeded"}}
	if !slices.Equal(heard, want) {
		t.Errorf("heard %v, want %v", heard, want)
	}
}

// lateRecord finds nothing until it has been asked so many times.
type lateRecord struct {
	world
	misses int
}

func (l *lateRecord) Find(text string, privacy model.Privacy) []model.Match {
	if l.misses--; l.misses >= 0 {
		return nil
	}
	return l.world.Find(text, privacy)
}

func TestALiveSearchFindsARecordThatComesLater(t *testing.T) {
	d := open(t, &lateRecord{live, 1}, Options{}, 80, 24).press("f " + requestID + " enter").shows("Not found")
	d.wait(time.Second).shows("Not found").wait(5 * time.Second).shows("was throttled")
	open(t, &lateRecord{saved, 1}, replay, 80, 24).press("f " + requestID + " enter").wait(time.Minute).shows("Not found")
}

func TestAPasteReplacesATextThatWasAnswered(t *testing.T) {
	d := open(t, live, Options{}, 80, 24)
	d.send(tea.PasteMsg{Content: requestID})
	d.shows("was throttled").send(tea.PasteMsg{Content: "something else"})
	d.shows("› something else", "Not found")
}

func TestRedactMasksAPastedText(t *testing.T) {
	d := open(t, live, Options{View: model.View{Privacy: model.Redact}}, 120, 36)
	d.send(tea.PasteMsg{Content: "arn:aws:iam::999988887777:role/deploy was refused"})
	d.shows("role/deploy was refused").lacks("999988887777")
}

func TestTheEndOfALongStackTraceIsLookedUp(t *testing.T) {
	trace := strings.Repeat("\tat com.example.Deployer.poll(Deployer.java:42)\n", 1000) + "Caused by: Rate exceeded, request ID " + requestID
	for script, after := range map[string]string{"": "", "f": "", "/": "enter"} {
		d := open(t, live, Options{}, 80, 24).press(script)
		d.send(tea.PasteMsg{Content: trace})
		d.press(after).shows("was throttled", "request ID "+requestID)
	}
}
