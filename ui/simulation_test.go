package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// toldSimulation notes what it is told.
type toldSimulation struct {
	told   []string
	paused bool
	faster int
}

func (s *toldSimulation) note(what ...any) string {
	s.told = append(s.told, strings.TrimSpace(fmt.Sprintln(what...)))
	return "Done: " + s.told[len(s.told)-1]
}

func (s *toldSimulation) Fix(in *model.Incident, r model.Remedy) (string, bool) {
	fresh := !slices.ContainsFunc(s.told, func(told string) bool { return strings.HasSuffix(told, r.Text) })
	return s.note("fix", in.Bucket, r.Text), fresh
}

func (s *toldSimulation) Relieve(_ model.Target, kinds []model.OtherLimit) string {
	return s.note("relieve", kinds)
}
func (s *toldSimulation) Raise(t model.Target, id quotas.ID) string {
	return s.note("raise", t.Account, id)
}
func (s *toldSimulation) ScaleTraffic(steps int) string { return s.note("scale", steps) }
func (s *toldSimulation) Wave(model.Target) string      { return s.note("wave") }
func (s *toldSimulation) Sweep(model.Target) string     { return s.note("sweep") }
func (s *toldSimulation) Pause(paused bool)             { s.paused = paused }
func (s *toldSimulation) SpeedUp(steps int)             { s.faster = max(-4, min(4, s.faster+steps)) }
func (s *toldSimulation) Speed() float64                { return math.Exp2(float64(s.faster)) }
func (s *toldSimulation) Changes(model.Target) []string { return s.told[max(0, len(s.told)-2):] }

func simulating(t *testing.T, w world, width, height int) (*driver, *toldSimulation) {
	sim := new(toldSimulation)
	return open(t, w, Options{Demo: &Demo{Simulation: sim, Watch: "this bucket."}}, width, height), sim
}

func TestTheFixKeyAppliesTheFixOnShow(t *testing.T) {
	in := live.Snapshot(model.View{}).Boards[0].Incidents[0]
	for script, want := range map[string]int{"F": 0, "enter F": 0, "c F": 0, "i F": 0, "i 2 F": 1, "H F": 0} {
		d, sim := simulating(t, live, 120, 36)
		d.press(script).shows("Done: fix", "Changed: fix", "LIVE", "BUCKET ", "HEADROOM")
		if len(sim.told) != 1 || sim.told[0] != fmt.Sprint("fix ", in.Bucket, " ", in.Remedies[want].Text) {
			t.Errorf("%q told the simulation %q", script, sim.told)
		}
	}
}

func TestTheFixKeySaysWhenThereIsNoFix(t *testing.T) {
	d, sim := simulating(t, quiet, 80, 24)
	if d.press("F").shows("There is no fix yet", "Watch: this bucket."); len(sim.told) > 0 {
		t.Errorf("the simulation was told %q", sim.told)
	}
}

func TestKeysSteerTheSimulation(t *testing.T) {
	d, sim := simulating(t, live, 80, 24)
	second := d.snapshot.Boards[0].Buckets[1].ID
	d.shows("F fix", "R limit", "( ) traffic", "space pause", "< > speed").press("down R ) ( w x")
	if want := []string{fmt.Sprint("raise ", prod.Account, " ", second), "scale 1", "scale -1", "wave", "sweep"}; !slices.Equal(sim.told, want) {
		t.Errorf("the simulation was told %q, want %q", sim.told, want)
	}
	if d.press("/ FR()wx"); len(sim.told) != 5 {
		t.Errorf("a filter's text was taken for keys: %q", sim.told[5:])
	}
	open(t, live, Options{}, 80, 24).press("F R )").lacks("fix yet").press("?").lacks("Simulation")
}

func TestTheSimulationWaitsWhilePausedOrLookingBack(t *testing.T) {
	d, sim := simulating(t, live, 80, 24)
	for _, step := range []struct {
		keys, shows string
		paused      bool
	}{
		{"> >", "LIVE 4×", false}, {"space", "PAUSED 4×", true}, {"< < <", "PAUSED 0.5×", true}, {"space", "LIVE 0.5×", false},
		{"H", "1m before now", true}, {"> space", "PLAYING 2×", true}, {"r", "LIVE 0.5×", false}, {"space r", "LIVE", false},
	} {
		if d.press(step.keys).wait(0).shows(step.shows); sim.paused != step.paused {
			t.Errorf("after %q, paused is %t", step.keys, sim.paused)
		}
	}
	d.press("H").wait(time.Minute).shows("1m before now")
}
