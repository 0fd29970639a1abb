package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"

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
