// Package history keeps what live commands read, so that later runs can start from it and the
// console can go back through it. docs/history.md describes the files.
//
// It never stops a run: what cannot be written or read back is left unproven, and so is read
// again or shown as a gap.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	// largestFile keeps a file small enough to read whole.
	largestFile = 16 << 20
	// sizeSteps is in how many steps, at the least, a full history turns over.
	sizeSteps = 32
	// trimEvery is how often a long run looks for files that have grown too old.
	trimEvery = time.Hour
)

// Limits bound the history. A zero field stands for its default.
type Limits struct {
	Age   time.Duration
	Bytes int64
}

// WithDefaults returns the limits in force.
func (l Limits) WithDefaults() Limits {
	return Limits{Age: cmp.Or(l.Age, 35*24*time.Hour), Bytes: cmp.Or(l.Bytes, 1e9)}
}

// Dir returns the folder of the history, on every system. It need not exist.
func Dir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) { // the XDG specification has relative paths ignored
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "headroom"), nil
}

// Options say which history to open.
type Options struct {
	Dir string
	// Endpoint is empty for AWS itself. Each other endpoint has a history of its own, within the same Limits.
	Endpoint string
	Limits   Limits
	Privacy  model.Privacy // with which calls are written
	Now      func() time.Time
}

func (o Options) folder() string {
	if o.Endpoint == "" {
		return filepath.Join(o.Dir, "aws")
	}
	return filepath.Join(o.Dir, fmt.Sprintf("endpoint-%016x", fingerprint(o.Endpoint)))
}

// Store is the history of one endpoint. It is safe for concurrent use, also by several processes.
type Store struct {
	root, dir string
	limits    Limits
	privacy   model.Privacy
	now       func() time.Time
	// machine keeps apart the files of machines that share a folder, since a network file system does not keep appends whole.
	machine string

	sinceTrim atomic.Int64 // bytes written
	trimming  sync.Mutex
	trimmedAt time.Time
}

// Open makes the history's folder, for its owner alone, and fails if nothing can be written there.
func Open(o Options) (*Store, error) {
	host, _ := os.Hostname() // without one, all such machines share their files
	s := &Store{
		root: o.Dir, dir: o.folder(), limits: o.Limits.WithDefaults(), privacy: o.Privacy, now: o.Now,
		machine: fmt.Sprintf("%08x", uint32(fingerprint(host))), trimmedAt: o.Now(),
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	if err := cmp.Or(Writable(o), os.Chmod(s.dir, 0o700)); err != nil {
		return nil, err
	}
	return s, nil
}

// Writable fails if nothing can be written in the history's folder or, while that does not exist, where it would be made.
// It leaves nothing behind.
func Writable(o Options) error {
	dir := o.folder()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
	}
	trial, err := os.CreateTemp(dir, ".headroom-trial-")
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func (s *Store) folder(t model.Target) string { return filepath.Join(s.dir, t.Account, t.Region) }

// kept is the time that is worth writing. A day ahead allows for any wrong clock that the feeds put up with.
func (s *Store) kept() span.Interval {
	now := s.now()
	return span.Interval{From: now.Add(-s.limits.Age).Unix(), To: now.Add(24 * time.Hour).Unix()}
}

// appendTo adds data to a file in one write, which the system keeps apart from other processes' appends.
func (s *Store) appendTo(t model.Target, name string, data []byte) error {
	open := func() (*os.File, error) {
		return os.OpenFile(filepath.Join(s.folder(t), name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	file, err := open()
	if errors.Is(err, os.ErrNotExist) {
		if err = os.MkdirAll(s.folder(t), 0o700); err == nil {
			file, err = open()
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	defer s.wrote(len(data))
	return errors.Join(err, file.Close())
}

// partWithRoom returns the first of an hour's files, from one on, that is not yet full.
func (s *Store) partWithRoom(at place, part int) int {
	for ; ; part++ {
		info, err := os.Stat(filepath.Join(s.folder(at.target), s.hourFile(at.hour, part)))
		if err != nil || info.Size() < min(largestFile, s.limits.Bytes/sizeSteps) {
			return part
		}
	}
}

func (s *Store) hourFile(hour span.Interval, part int) string {
	return fmt.Sprintf("%s-%s-%04d%s", moment(hour.From).Format(hourLayout), s.machine, part, hourSuffix)
}

// Trim removes the oldest files, of any endpoint, until the history is within its limits with room to grow.
func (s *Store) Trim() {
	s.trimming.Lock()
	defer s.trimming.Unlock()
	s.trim()
}

func (s *Store) trim() {
	s.sinceTrim.Store(0)
	s.trimmedAt = s.now()
	files, size, _ := filesUnder(s.root)
	tooOld, most := s.kept().From, s.limits.Bytes-2*s.limits.Bytes/sizeSteps
	for _, f := range files {
		if f.holds.To > tooOld && size <= most {
			return
		}
		// One that another process holds open stays on Windows, and goes the next time.
		if err := os.Remove(f.path); err == nil || errors.Is(err, fs.ErrNotExist) {
			size -= f.size
		}
	}
}

// wrote counts bytes towards the next trim.
func (s *Store) wrote(bytes int) {
	grown := s.sinceTrim.Add(int64(bytes)) >= s.limits.Bytes/sizeSteps
	if s.trimming.TryLock() {
		defer s.trimming.Unlock()
		if grown || s.now().Sub(s.trimmedAt) >= trimEvery {
			s.trim()
		}
	}
}
