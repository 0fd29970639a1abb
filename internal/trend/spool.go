package trend

import (
	"errors"
	"fmt"
	"os"
)

// spool keeps the bytes of many piles in one temporary file, so that any pile can be read back by itself.
// Little data never leaves memory.
type spool struct {
	limit   int // bytes to hold before they are written out
	held    int
	waiting []*pile
	file    *os.File
	size    int64
}

// pile is bytes in the order in which they were added: those in the file, then those in memory.
type pile struct {
	written []extent
	pending []byte
}

type extent struct{ offset, size int64 }

func (s *spool) add(p *pile, data []byte) error {
	if len(p.pending) == 0 {
		s.waiting = append(s.waiting, p)
	}
	p.pending = append(p.pending, data...)
	if s.held += len(data); s.held < s.limit {
		return nil
	}
	if err := s.flush(); err != nil {
		return fmt.Errorf("cannot write a temporary file in %s (set TMPDIR to use another folder): %w", os.TempDir(), err)
	}
	return nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "headroom-trend-"); err != nil {
			return err
		}
		// Without a name it goes with the process, however that ends. Windows refuses, so close tries again.
		_ = os.Remove(s.file.Name())
	}
	for _, p := range s.waiting {
		if _, err := s.file.WriteAt(p.pending, s.size); err != nil {
			return err
		}
		p.written = append(p.written, extent{s.size, int64(len(p.pending))})
		s.size += int64(len(p.pending))
		p.pending = nil
	}
	s.waiting, s.held = nil, 0
	return nil
}

// read passes a pile to use a piece at a time, each of whole additions. Piles may be read at once.
func (s *spool) read(p *pile, use func(piece []byte) error) error {
	for _, e := range p.written {
		piece := make([]byte, e.size)
		if _, err := s.file.ReadAt(piece, e.offset); err != nil {
			return fmt.Errorf("cannot read calls back from the temporary file: %w", err)
		}
		if err := use(piece); err != nil {
			return err
		}
	}
	return use(p.pending)
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if removeErr := os.Remove(s.file.Name()); !errors.Is(removeErr, os.ErrNotExist) {
		err = errors.Join(err, removeErr)
	}
	s.file = nil
	return err
}
