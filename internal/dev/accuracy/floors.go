package main

import (
	_ "embed" // for savedFloors
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
)

// floorsPath is where savedFloors comes from, seen from the root of the module.
const floorsPath = "internal/dev/accuracy/floors.json"

//go:embed floors.json
var savedFloors []byte

// floors holds the worst figure that each row may show on the default cases, by the row's key.
type floors map[string]float64

func (f floors) save(path string) error {
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// broken describes the rows that are worse than their floors, or have none.
func (f floors) broken(tables []*table) (faults []string) {
	for _, t := range tables {
		for _, r := range t.rows {
			switch floor, ok := f[t.key(r)]; {
			case !ok:
				faults = append(faults, t.key(r)+" has no floor; -raise sets one")
			case !r.goal.better.reaches(r.figure, floor):
				faults = append(faults, fmt.Sprintf("%s is %s, worse than its floor of %s", t.key(r), r.unit.format(r.figure), r.unit.format(floor)))
			}
		}
	}
	return faults
}

// unmeasured describes the floors that have no row, so that a row cannot go missing unnoticed.
func (f floors) unmeasured(tables []*table) (faults []string) {
	measured := figuresOf(tables)
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if measured[key] == nil {
			faults = append(faults, key+" has a floor, but was not measured")
		}
	}
	return faults
}

// raise moves each floor to the figure reached less its noise: its standard deviation in the reruns on other seeds.
// It lowers none.
func (f floors) raise(reached, reruns []*table) {
	samples := figuresOf(reruns)
	for _, t := range reached {
		for _, r := range t.rows {
			key, better := t.key(r), r.goal.better
			floor := r.roundedToWorse(max(0, better.worsened(r.figure, deviation(samples[key]))))
			if old, ok := f[key]; !ok || better.reaches(floor, old) {
				f[key] = floor
			}
		}
	}
}

// roundedToWorse keeps the digits that the row prints, so that the floor on show is the one that is held.
func (r row) roundedToWorse(figure float64) float64 {
	steps := float64(r.goal.better) * r.unit.scale * math.Pow10(r.unit.decimals)
	return math.Floor(figure*steps) / steps
}

func figuresOf(tables []*table) map[string][]float64 {
	figures := map[string][]float64{}
	for _, t := range tables {
		for _, r := range t.rows {
			figures[t.key(r)] = append(figures[t.key(r)], r.figure)
		}
	}
	return figures
}
