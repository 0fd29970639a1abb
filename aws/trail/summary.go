package trail

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

func displayName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return model.ShowPeople.Text(path)
}

// unrelated reports whether a file just happens to lie in a folder. Content decides,
// except that a file named like a trail's, and too damaged to recognise, counts as lost.
func (in *input) unrelated() bool {
	t := in.tally
	if !in.found || t.understood() || t.familiar {
		return false
	}
	name := strings.ToLower(filepath.Base(in.path))
	namedAsData := strings.HasSuffix(name, ".json.gz") || strings.HasSuffix(name, ".json") || strings.HasSuffix(name, ".jsonl")
	return !namedAsData || strings.HasPrefix(name, ".") || t.malformed == 0 && t.unreadable == ""
}

// summarise reports on the files in their order, so that the result does not depend on which was read first.
func summarise(paths []string, inputs []*input) (model.Batch, error) {
	var summary model.Batch
	var skipped, unread []*input
	all := newTally()
	for _, in := range inputs {
		if in.unrelated() {
			skipped = append(skipped, in)
			continue
		}
		if !in.tally.understood() {
			unread = append(unread, in)
		}
		all.add(in.tally)
		malformed, warnings := in.tally.losses(displayName(in.path))
		summary.Input.Malformed += malformed
		summary.Warnings = append(summary.Warnings, warnings...)
	}
	if all.found == 0 {
		return summary, nothingRead(paths, append(unread, skipped...))
	}
	if more := len(summary.Warnings) - maxWarnings; more > 0 {
		summary.Warnings = append(summary.Warnings[:maxWarnings], fmt.Sprintf("Not shown: %s about damage.", words.Count(more, "more warning")))
	}
	if len(skipped) > 0 {
		summary.Warnings = append(summary.Warnings,
			fmt.Sprintf("Skipped %s, such as %s.", words.Count(len(skipped), "unrelated file"), displayName(skipped[0].path)))
	}
	if all.kept == 0 {
		subject := "The input"
		if len(paths) == 1 {
			subject = displayName(paths[0])
		}
		summary.Warnings = append(summary.Warnings, fmt.Sprintf("%s holds no ECS calls, only %s.", subject, all.contents()))
	}
	summary.Warnings = append(summary.Warnings, all.caveats...)
	return summary, nil
}

func nothingRead(paths []string, inputs []*input) error {
	const shown = 5
	if len(inputs) == 0 {
		return fmt.Errorf("no files in %s", displayName(strings.Join(paths, ", ")))
	}
	var reasons []error
	for _, in := range inputs[:min(len(inputs), shown)] {
		reasons = append(reasons, fmt.Errorf("cannot read %s: %s", displayName(in.path), in.tally.whyNot()))
	}
	if len(inputs) > shown {
		reasons = append(reasons, fmt.Errorf("nor %s", words.Count(len(inputs)-shown, "more file")))
	}
	return errors.Join(reasons...)
}
