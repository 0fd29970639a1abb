package trail

import (
	"errors"
	"fmt"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// summary is what came of some files. Its batch counts and names the damage.
type summary struct {
	batch           model.Batch
	contents        decode.Contents
	understood      int
	skipped, unread []*input
}

// summarise reports on the files in their order, so that the result does not depend on which was read first.
func summarise(files []*input, caveatSubject func(*input) string) *summary {
	s := new(summary)
	for _, in := range files {
		if in.unrelated() {
			s.skipped = append(s.skipped, in)
			continue
		}
		if in.result.understood() {
			s.understood++
		} else {
			s.unread = append(s.unread, in)
		}
		s.contents.Add(&in.result.contents)
		s.batch.Input.Malformed += in.result.malformed()
		s.warn(damageWarnings(in.name(), in.result)...)
	}
	if more := len(s.batch.Warnings) - maxWarnings; more > 0 {
		s.batch.Warnings = append(s.batch.Warnings[:maxWarnings], fmt.Sprintf(
			"The input has %s about damaged files. To see them, read fewer files at a time.", words.Count(more, "more warning")))
	}
	if len(s.skipped) > 0 {
		s.warn(fmt.Sprintf("Skipped %s, such as %s. To see why, give headroom that file alone.",
			words.Count(len(s.skipped), "unrelated file"), s.skipped[0].name()))
	}
	s.warn(caveatWarnings(files, caveatSubject)...)
	s.warn(s.contents.Warnings...)
	return s
}

func (s *summary) warn(warnings ...string) { s.batch.Warnings = append(s.batch.Warnings, warnings...) }

// ofPaths returns the last batch of a run on those paths, or an error if nothing in them could be read.
func (s *summary) ofPaths(paths []string) (model.Batch, error) {
	if s.understood == 0 {
		return s.batch, nothingRead(paths, append(s.unread, s.skipped...))
	}
	if s.contents.Kept == 0 {
		subject := "The input"
		if len(paths) == 1 {
			subject = displayName(paths[0])
		}
		if others := describe(&s.contents); others != "" {
			s.warn(subject + " holds no ECS calls, only " + others + ".")
		} else {
			s.warn(subject + " holds no ECS calls, and no other records. Check the time range and the filters that made it.")
		}
	}
	return s.batch, nil
}

func nothingRead(paths []string, inputs []*input) error {
	const shown = 5
	if len(inputs) == 0 {
		return fmt.Errorf("there are no files in %s. Name a file, or a folder that holds some", displayName(strings.Join(paths, ", ")))
	}
	var reasons []error
	for _, in := range inputs[:min(len(inputs), shown)] {
		reasons = append(reasons, fmt.Errorf("cannot read %s: %s", in.name(), whyNotRead(in.result)))
	}
	if len(inputs) > shown {
		reasons = append(reasons, fmt.Errorf("cannot read %s either", words.Count(len(inputs)-shown, "more file")))
	}
	return errors.Join(reasons...)
}
