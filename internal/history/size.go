package history

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/span"
)

// file is one of the history's own files.
type file struct {
	path     string
	size     int64
	holds    span.Interval
	modified time.Time
}

// filesUnder lists the files of every endpoint, oldest first. Files that are not the history's are left out.
func filesUnder(root string) (files []file, size int64, err error) {
	// The separator makes the walk enter a root that is itself a link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // the rest can still be counted
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		holds, ours := hourIn(entry.Name())
		if !ours {
			holds, ours = dayIn(entry.Name())
		}
		if strings.HasPrefix(entry.Name(), markerPrefix) { // it outlasts the hour in which it was last used
			holds, ours = span.Interval{From: info.ModTime().Unix(), To: info.ModTime().Unix() + hourSeconds}, true
		}
		if ours {
			files, size = append(files, file{path, info.Size(), holds, info.ModTime()}), size+info.Size()
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int {
		return cmp.Or(cmp.Compare(a.holds.To, b.holds.To), a.modified.Compare(b.modified), strings.Compare(a.path, b.path))
	})
	return files, size, err
}

// Size returns how many bytes the history in a folder has, and the start of its oldest hour. One that does not exist is empty.
func Size(dir string) (bytes int64, oldest time.Time, err error) {
	if _, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, time.Time{}, err
	}
	files, bytes, err := filesUnder(dir)
	if i := slices.IndexFunc(files, func(f file) bool { return strings.HasSuffix(f.path, hourSuffix) }); i >= 0 {
		oldest = moment(files[i].holds.From)
	}
	return bytes, oldest, err
}
