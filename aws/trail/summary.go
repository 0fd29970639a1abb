package trail

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// maxWarnings is how many are given about damage, over all files.
const maxWarnings = 20

func displayName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return model.ShowPeople.Text(path)
}

// namedAsData leaves out hidden files, and the one that Excel keeps beside an open workbook.
var namedAsData = regexp.MustCompile(`^[^.~].*\.((json|jsonl|ndjson|parquet|orc|avro|xls[xmb]?)(\.gz)?(\.` + packers + `)?|(csv|tsv|tar)\.` + packers + `)$`)

// packers are the endings of compressed or encrypted files, some of which have no mark in their content.
const packers = `(zstd?|xz|bz2|lz4|lzma|lzo|lz|br|sz|snappy|z|7z|rar|gpg|age)`

// namedAsTooling is a hidden file or a program's source, in which nobody saves an export.
var namedAsTooling = regexp.MustCompile(`^\.|\.(py|sh|ps1|js|ts|go|rb|java|sql|tf|tfstate)$`)

// unrelated reports whether a file just happens to lie in a folder. Content decides, and the name where that leaves a doubt.
func (in *input) unrelated() bool {
	t := in.tally
	if !in.found || t.understood() || t.Familiar {
		return false
	}
	name := strings.ToLower(filepath.Base(in.path))
	if t.Suspected {
		return namedAsTooling.MatchString(name)
	}
	return !namedAsData.MatchString(name) || t.Malformed == 0 && t.Unreadable == ""
}

// summary is what came of some files. Its batch counts and names the damage.
type summary struct {
	model.Batch
	all             tally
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
		if in.tally.understood() {
			s.understood++
		} else {
			s.unread = append(s.unread, in)
		}
		s.all.Add(&in.tally.Contents)
		malformed, warnings := in.tally.losses(displayName(in.path))
		s.Input.Malformed += malformed
		s.Warnings = append(s.Warnings, warnings...)
	}
	if more := len(s.Warnings) - maxWarnings; more > 0 {
		s.Warnings = append(s.Warnings[:maxWarnings], fmt.Sprintf("Not shown: %s about damage.", words.Count(more, "more warning")))
	}
	if slices.ContainsFunc(files, func(in *input) bool { return in.tally.hasLoosePage() }) {
		s.Warnings = append(s.Warnings, nextPage)
	}
	if len(s.skipped) > 0 {
		s.Warnings = append(s.Warnings,
			fmt.Sprintf("Skipped %s, such as %s.", words.Count(len(s.skipped), "unrelated file"), displayName(s.skipped[0].path)))
	}
	return s
}

// ofPaths returns the last batch of a run on those paths, or an error if nothing in them could be read.
func (s *summary) ofPaths(paths []string) (model.Batch, error) {
	if s.understood == 0 {
		return s.Batch, nothingRead(paths, append(s.unread, s.skipped...))
	}
	if s.all.Kept == 0 {
		subject := "The input"
		if len(paths) == 1 {
			subject = displayName(paths[0])
		}
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s holds no ECS calls, only %s.", subject, s.all.contents()))
	}
	s.Warnings = append(s.Warnings, s.all.Caveats...)
	return s.Batch, nil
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
