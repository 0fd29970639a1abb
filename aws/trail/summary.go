package trail

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// maxWarnings is how many are given about damage, over all files.
const maxWarnings = 20

// summary is what came of some files. Its batch counts and names the damage.
type summary struct {
	batch           model.Batch
	contents        decode.Contents
	understood      int
	skipped, unread []*input
}

// summarise reports on the files in their order, so that the result does not depend on which was read first.
func summarise(files []*input) *summary {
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
		malformed, warnings := in.result.losses(displayName(in.path))
		s.batch.Input.Malformed += malformed
		s.batch.Warnings = append(s.batch.Warnings, warnings...)
	}
	if more := len(s.batch.Warnings) - maxWarnings; more > 0 {
		s.batch.Warnings = append(s.batch.Warnings[:maxWarnings], fmt.Sprintf("Not shown: %s about damage.", words.Count(more, "more warning")))
	}
	if slices.ContainsFunc(files, func(in *input) bool { return in.result.hasLoosePage() }) {
		s.batch.Warnings = append(s.batch.Warnings, nextPage)
	}
	if len(s.skipped) > 0 {
		s.batch.Warnings = append(s.batch.Warnings,
			fmt.Sprintf("Skipped %s, such as %s.", words.Count(len(s.skipped), "unrelated file"), displayName(s.skipped[0].path)))
	}
	return s
}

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
		s.batch.Warnings = append(s.batch.Warnings, fmt.Sprintf("%s holds no ECS calls, only %s.", subject, describe(&s.contents)))
	}
	s.batch.Warnings = append(s.batch.Warnings, s.contents.Caveats...)
	return s.batch, nil
}

func nothingRead(paths []string, inputs []*input) error {
	const shown = 5
	if len(inputs) == 0 {
		return fmt.Errorf("no files in %s", displayName(strings.Join(paths, ", ")))
	}
	var reasons []error
	for _, in := range inputs[:min(len(inputs), shown)] {
		reasons = append(reasons, fmt.Errorf("cannot read %s: %s", displayName(in.path), in.result.whyNot()))
	}
	if len(inputs) > shown {
		reasons = append(reasons, fmt.Errorf("nor %s", words.Count(len(inputs)-shown, "more file")))
	}
	return errors.Join(reasons...)
}
