package history

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// label is what a block says of itself, in the extra field of its gzip header. With it a reader can
// pass over a block without unzipping it, find the next one after damage, and tell that one is missing.
// Its layout is a stored format.
type label struct {
	Checksum uint32 // CRC-32 of the rest of the block
	Length   uint32 // of the whole block
	Writer   uint64 // random; one for each feed of each run
	Source   uint64 // the same for runs that read the same source in the same way
	Serial   uint32 // counts the writer's blocks for this account, Region and hour, from 0
	Count    uint32 // of its calls or, with Coverage, of the accounts and Regions that its writer has served
	From, To int64  // Unix seconds that the block speaks of
	Written  int64
	// Coverage marks a block that holds all that its writer has read whole of the hour, in place of earlier ones.
	Coverage bool
}

func (l label) interval() span.Interval { return span.Interval{From: l.From, To: l.To} }

// block is a gzip member that holds a short recording.
type block struct {
	label
	data []byte
}

const (
	labelSize = 57
	// markAt is past gzip's fixed header and the extra field's length.
	markAt     = 12
	labelAt    = markAt + 4
	checkedAt  = labelAt + 4
	headerSize = labelAt + labelSize
)

// mark is the ID and length of the label's subfield.
var mark = []byte{'H', 'R', labelSize, 0}

var zippers = sync.Pool{New: func() any {
	zipper, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return zipper
}}

// pack returns the batches as a block that still lacks its label.
func pack(batches iter.Seq[model.Batch], privacy model.Privacy) ([]byte, error) {
	var out bytes.Buffer
	zipper := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&out)
	zipper.Extra = append(bytes.Clone(mark), make([]byte, labelSize)...)
	writer := recording.NewWriter(zipper, privacy)
	var err error
	for b := range batches {
		err = errors.Join(err, writer.Write(b))
	}
	err = errors.Join(err, zipper.Close())
	return out.Bytes(), err
}

// stamp writes the label into a block.
func (l label) stamp(data []byte) {
	l.Length = uint32(len(data))
	_, _ = binary.Encode(data[labelAt:], binary.LittleEndian, l) // pack left room for it
	binary.LittleEndian.PutUint32(data[labelAt:], crc32.ChecksumIEEE(data[checkedAt:]))
}

// blocksIn returns the whole blocks of a file, and whether anything else lies between or after them.
func blocksIn(file []byte) (blocks []block, damaged bool) {
	for len(file) > 0 {
		if b, ok := firstBlock(file); ok {
			blocks, file = append(blocks, b), file[len(b.data):]
			continue
		}
		damaged = true
		next := bytes.Index(file[min(len(file), markAt+1):], mark)
		if next < 0 {
			break
		}
		file = file[next+1:]
	}
	return blocks, damaged
}

// gzipOpening is how a member with an extra field begins.
var gzipOpening = []byte{0x1f, 0x8b, 8, 4}

func firstBlock(file []byte) (b block, ok bool) {
	if len(file) < headerSize || !bytes.HasPrefix(file, gzipOpening) ||
		int(binary.LittleEndian.Uint16(file[markAt-2:])) != headerSize-markAt || !bytes.HasPrefix(file[markAt:], mark) {
		return b, false
	}
	_, err := binary.Decode(file[labelAt:], binary.LittleEndian, &b.label)
	if err != nil || b.Length < headerSize || int64(b.Length) > int64(len(file)) {
		return b, false
	}
	b.data = file[:b.Length]
	return b, crc32.ChecksumIEEE(b.data[checkedAt:]) == b.Checksum
}
