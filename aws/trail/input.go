package trail

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/headroom/headroom/model"
)

const stdinPath = "-"

// input is one file to read, and then what came of it.
type input struct {
	path   string
	number uint32 // among the inputs, which tells apart two mentions of one path
	size   int64  // -1 if not known
	found  bool   // in a folder or an archive, and so perhaps unrelated

	result  *result  // nil for an archive that was read to its end
	members []*input // of an archive
}

// withResults returns the inputs that have a result, with each archive's members in its place.
func withResults(inputs []*input) (all []*input) {
	for _, in := range inputs {
		if all = append(all, withResults(in.members)...); in.result != nil {
			all = append(all, in)
		}
	}
	return all
}

func displayName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	return model.ShowPeople.Text(path)
}

func (in *input) name() string { return displayName(in.path) }

// namedAsData leaves out hidden files, and the one that Excel keeps beside an open workbook.
var namedAsData = regexp.MustCompile(`^[^.~].*\.((json|jsonl|ndjson|parquet|orc|avro|xls[xmb]?)(\.gz)?(\.` + packers + `)?|(csv|tsv|tar)\.` + packers + `)$`)

// packers are the endings of compressed or encrypted files, some of which have no mark in their content.
const packers = `(zstd?|xz|bz2|lz4|lzma|lzo|lz|br|sz|snappy|z|7z|rar|gpg|age)`

// namedAsTooling is a hidden file or a program's source, in which nobody saves an export.
var namedAsTooling = regexp.MustCompile(`^\.|\.(py|sh|ps1|js|ts|go|rb|java|sql|tf|tfstate)$`)

// unrelated reports whether a file just happens to lie in a folder. Content decides, and the name where that leaves a doubt.
func (in *input) unrelated() bool {
	r := in.result
	if !in.found || r.understood() || r.report.Familiar {
		return false
	}
	name := strings.ToLower(filepath.Base(in.path))
	if r.report.Suspected {
		return namedAsTooling.MatchString(name)
	}
	return !namedAsData.MatchString(name) || r.report.Malformed == 0 && r.report.Unreadable == ""
}

// cause strips the operation and path that the os package puts in front of an error.
func cause(err error) error {
	if err = cmp.Or(errors.Unwrap(err), err); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w. Get permission to read it", err)
	}
	return err
}
