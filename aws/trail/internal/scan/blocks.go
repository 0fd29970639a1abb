package scan

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/aws/trail/internal/decode"
)

// A long stream is read on several cores by guessing. It is cut into blocks where a record seems to
// begin, and each block is read as if the reader were in the state that it is in now. The result
// counts only if every block up to it was sound and ended in that state, which proves the guess.
// Otherwise the text is put back and read in the ordinary way, so the number of cores changes no result.

const (
	blockSize = windowSize
	// maxWorkers is about as many as the model can take calls from.
	maxWorkers = 8
)

var blockBuffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// blockFormat is a format's part in reading by blocks.
type blockFormat struct {
	// cut returns where the last record of text seems to begin, or 0.
	cut func(text string) int
	// read reads a block, and reports whether it ended in the state that it began in.
	read func(s *searcher, block *window) bool
}

type block struct {
	buffer *[blockSize]byte
	text   string
	done   chan struct{}

	// Once done:
	fork  *decode.Fork
	tally *tally
	lines int
	sound bool
}

// blockReader reads a stream by blocks whenever a core is spare. A nil one never does.
type blockReader struct {
	spareCores func() int
	// next is the offset of the next attempt. Pause spaces them out in a stream that they keep failing in.
	next, pause int64
}

// due returns with how many workers to read w by blocks now, or 0.
func (r *blockReader) due(w *window) (workers int) {
	if r == nil || w.ended() || w.offset < r.next || len(w.text) > blockSize/2 {
		return 0
	}
	r.next = w.offset + windowSize
	if workers = min(r.spareCores()+1, maxWorkers); workers == 1 {
		return 0
	}
	return workers
}

// read reads in the place of s as far as the guesses hold, and leaves w at the first text that is still to be read.
func (r *blockReader) read(s *searcher, w *window, workers int, format blockFormat) {
	forker, ok := s.decoder.Forker()
	if !ok {
		return
	}
	w.countLines()
	cutter, start := newCutter(w, format.cut, 2*workers), s.state()
	var group sync.WaitGroup
	for range workers {
		// A worker takes its own blocks from the source, so that they are in its core's cache.
		group.Go(func() {
			forker := forker
			defer forker.Close()
			for b := cutter.next(); b != nil; b = cutter.next() {
				b.read(forker.Fork(), start, format)
				close(b.done)
			}
		})
	}

	var unread strings.Builder
	var size int64
	var lines int
	for b := range cutter.inOrder {
		if <-b.done; !cutter.stop.Load() && b.sound && s.tally.reading() {
			s.tally.join(b.tally)
			s.decoder.Join(b.fork)
			size, lines = size+int64(len(b.text)), lines+b.lines
		} else {
			cutter.stop.Store(true)
			unread.WriteString(b.text)
		}
		blockBuffers.Put(b.buffer)
	}
	group.Wait()
	unread.Write(cutter.rest)
	w.replace(unread.String(), size, lines)
	if r.pause = 2*r.pause + blockSize; size > r.pause {
		r.pause = 0
	}
	r.next = w.offset + int64(len(w.text)) + r.pause
}

func (b *block) read(fork *decode.Fork, start searchState, format blockFormat) {
	text := textWindow(b.text)
	s := newSearcher(fork.Decoder, text, start)
	same := format.read(s, text)
	b.sound = fork.Seal() && same && s.header == start.header && s.headless == nil && s.tally.report.Malformed == 0 && s.tally.found() > 0
	b.fork, b.tally, b.lines = fork, s.tally, strings.Count(b.text, "\n")
}

// cutter hands out the blocks of a stream, and lists them in their order.
type cutter struct {
	inOrder chan *block // its capacity bounds the blocks in memory
	stop    atomic.Bool

	mutex  sync.Mutex
	source *window
	cut    func(string) int
	rest   []byte // read from the source, and in no block
	ended  bool
}

func newCutter(w *window, cut func(string) int, ahead int) *cutter {
	return &cutter{inOrder: make(chan *block, ahead), source: w, cut: cut, rest: []byte(w.text)}
}

// next returns nil once it has been told to stop, or no more can be cut.
func (c *cutter) next() *block {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.ended {
		return nil
	}
	if !c.stop.Load() && !c.source.ended() {
		buffer := blockBuffers.Get().(*[blockSize]byte)
		text := stringOf(buffer[:c.source.read(buffer[:], copy(buffer[:], c.rest))])
		end := max(c.cut(text), 0)
		if c.rest = append(c.rest[:0], text[end:]...); end > 0 {
			b := &block{buffer: buffer, text: text[:end], done: make(chan struct{})}
			c.inOrder <- b
			return b
		}
		blockBuffers.Put(buffer)
	}
	c.ended = true
	close(c.inOrder)
	return nil
}
