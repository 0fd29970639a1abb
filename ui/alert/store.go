package alert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Store is the path of a file that keeps what has been told from one run to the next.
// Runs that watch different places can share one.
type Store string

const storeVersion = 1

type stored struct {
	Version int
	Told    []Record
}

// Load returns nothing if the file does not exist.
func (path Store) Load() ([]Record, error) {
	text, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file stored
	if err := json.Unmarshal(text, &file); err != nil || file.Version != storeVersion {
		return nil, fmt.Errorf("%s is damaged, or was written by a later version", path)
	}
	return file.Told, nil
}

// Save replaces the records that have the same keys, and drops those that are too old.
func (path Store) Save(told []Record, now time.Time) error {
	before, _ := path.Load() // the run has said so at its start
	byKey := map[Key]*Record{}
	for _, r := range slices.Concat(before, told) {
		if !r.Forgotten(now) {
			byKey[r.Key] = &r
		}
	}
	file := stored{Version: storeVersion}
	for _, r := range slices.SortedFunc(maps.Values(byKey), compareRecords) {
		file.Told = append(file.Told, *r)
	}
	dir := filepath.Dir(string(path))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.NewEncoder(draft).Encode(file), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), string(path))
}
