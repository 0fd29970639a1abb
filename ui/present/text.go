// Package present works out, once, each figure and fact that more than one view shows. It takes the model's
// values and returns rounded numbers and labelled sentences, so the console and the reports cannot disagree.
//
// It lays nothing out and knows no colours: a view decides what a [Tone] looks like. Where there is a choice,
// it never shows more room than there is, and never good news that the data does not prove.
package present

import (
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
)

// Tone is what some words mean for the reader. A view without colours ignores it, so the words alone must tell.
type Tone uint8

// Tones.
const (
	Plain  Tone = iota
	Muted       // explains the words beside it
	Strong      // a name to look for
	Good
	Warning
	Bad
	Estimated // worked out, and not counted
	Projected // forecast
)

// Phrase is words in one tone.
type Phrase struct {
	Words string
	Tone  Tone
}

// Text is phrases to be shown one after the other. It is empty when there is nothing to say.
type Text []Phrase

// String returns the words without their tones.
func (t Text) String() string {
	var all strings.Builder
	for _, p := range t {
		all.WriteString(p.Words)
	}
	return all.String()
}

func say(tone Tone, words string) Text {
	if words == "" {
		return nil
	}
	return Text{{words, tone}}
}

func (t Text) and(tone Tone, words string) Text { return slices.Concat(t, say(tone, words)) }

// joined puts a separator between the texts that are not empty.
func joined(separator string, parts ...Text) (all Text) {
	for _, part := range parts {
		if len(all) > 0 && len(part) > 0 {
			all = all.and(Muted, separator)
		}
		all = append(all, part...)
	}
	return all
}

// Fact is a text and its label. A view leaves out one whose text is empty.
type Fact struct {
	Label string
	Text  Text
}

// Status is a condition in a word or a few.
type Status struct {
	Like model.State // the state whose mark goes beside it
	Word string
	Tone Tone
}

// Clock writes a time as a view does: a report names the zone each time, and the console once, in its header.
type Clock func(time.Time) string
