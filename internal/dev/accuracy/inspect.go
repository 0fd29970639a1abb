package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// eachCase judges the incidents of so many seeds, which take the kinds in turn, or only the one that -case names.
func eachCase[T any](kinds []culprits, first uint64, cases int, judge func(culprits, uint64) T) []T {
	kindOf := func(seed uint64) culprits { return kinds[seed%uint64(len(kinds))] }
	if *oneCase >= 0 {
		first, cases = uint64(*oneCase), 1
	}
	if *export != "" {
		if err := writeRecords(*export, newRerun(kindOf(first), first).records()); err != nil {
			fail(1, err.Error())
		}
	}
	seeds := seedsOfFamily(first, cases, func(seed uint64) string { return kindOf(seed).name })
	return inParallel(len(seeds), func(i int) T { return judge(kindOf(seeds[i]), seeds[i]) })
}

// writeRecords saves what headroom is shown of a case, as a recording.
func writeRecords(path string, records []model.Call) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	batch := model.Batch{Calls: records, Covered: model.Span{From: at(-past), To: at(0)}}
	return errors.Join(recording.NewWriter(file, model.Privacy{}).Write(batch), file.Close())
}

// misses returns each way in which the advice fell short.
func (j *judgement) misses() []string {
	misses := slices.Concat(j.unnamed, j.misnamed)
	if len(j.remedies) == 0 {
		return append(misses, "no remedy")
	}
	if !j.firstHolds() {
		misses = append(misses, "first fails: "+j.outcome(j.remedies[0]))
	}
	for _, t := range j.remedies {
		if t.worse {
			misses = append(misses, "worse: "+j.outcome(t))
		}
	}
	return misses
}

func (j *judgement) outcome(t tried) string {
	var changes []string
	for _, c := range sim.ChangesOf(t.Remedy) {
		changes = append(changes, strings.TrimSuffix(fmt.Sprintf("%s %.4g", c.Kind, c.Value.Value), " 0"))
	}
	return fmt.Sprintf("%s takes %d to %d", strings.Join(slices.Compact(changes), " + "), j.before, t.after)
}

// tell prints what the flags ask to see of a case.
func (j *judgement) tell(misses []string) {
	if *oneCase >= 0 || (*verbose && len(misses) > 0) {
		kind := strings.Join(append([]string{j.kind, j.action}, j.traits...), ", ")
		fmt.Printf("%d (%s): %s\n", j.seed, kind, cmp.Or(strings.Join(misses, "; "), "right"))
	}
	if *oneCase < 0 {
		return
	}
	fmt.Printf("\nTimes are seconds from %s. Three other roles make %.1f calls a second.\n", origin.Format("15:04"), j.background)
	for _, e := range j.events {
		fmt.Println("Events:", setFields(reflect.ValueOf(e)))
	}
	for _, p := range j.programs {
		fmt.Println("Program:", setFields(reflect.ValueOf(p)))
	}
	in := j.incident
	fmt.Printf("\n%s\nCulprit %s, trigger %+v, error %+v\n", in.Summary, in.Culprit, in.Trigger, in.CulpritError)
	for _, t := range j.remedies {
		fmt.Printf("- %s\n  On another day, %s.\n", t.Text, j.outcome(t))
	}
	fmt.Println()
}

// setFields writes a value, leaving out the fields of a struct that are not set.
func setFields(v reflect.Value) string {
	switch v = reflect.Indirect(v); {
	case v.CanFloat():
		return fmt.Sprintf("%.5g", v.Float())
	case v.Kind() != reflect.Struct:
		return fmt.Sprint(v)
	}
	var fields []string
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			fields = append(fields, v.Type().Field(i).Name+":"+setFields(v.Field(i)))
		}
	}
	return "{" + strings.Join(fields, " ") + "}"
}
