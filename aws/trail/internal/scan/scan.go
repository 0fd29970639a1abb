// Package scan finds the records in a stream, whatever they are wrapped in, and hands them to a
// [decode.Decoder]. It knows JSON, CSV and gzip, and how to go on after damage, but not what a record means.
//
// Two rules stand in for a reader for each tool: a record is found wherever it is nested, as an object,
// a string or a cell; and failing that, named fields make a row.
//
// Work passes one way. A window holds part of the stream. A splitter (JSON) or a csvReader cuts values or rows
// from it. A searcher looks inside each for records, and gives those to the decoder. All three tell a tally
// what else they met, and the tally makes the [Report].
package scan

import (
	"github.com/headroom/headroom/aws/trail/internal/decode"
)

// Scan gives every record in the stream to the decoder, in order. It uses as many goroutines as spareCores
// allows at the time, which changes no result.
func (s *Stream) Scan(decoder *decode.Decoder, spareCores func() int) Report {
	in := s.content
	start := stringOf(s.start[:copy(s.start[:], in.text)])
	search := newSearcher(decoder, in, searchState{split: splitEnclosed})
	if why := unreadableKind(in); why != "" {
		search.tally.refuse(why)
	} else {
		search.tally.tryStream(func() { readText(search, in, &blockReader{spareCores: spareCores}) })
	}
	search.finish()
	return explained(search.tally.result(), start, decoder.Found() > 0)
}

// Message gives the records in one JSON message to the decoder.
func Message(text string, decoder *decode.Decoder) Report {
	in := textWindow(text)
	search := newSearcher(decoder, in, searchState{split: splitEnclosed})
	search.tally.tryStream(func() { split(search, in, nil) })
	return search.tally.result()
}

// readText reads CSV if the text begins with a header of known columns or with cells that hold records, and otherwise JSON.
func readText(search *searcher, in *window, blocks *blockReader) {
	in.mendLineEnds()
	if start := findCSVStart(in.text); start.shape.layout != nil {
		in.skip(start.firstRow)
		readCSV(search, in, blocks, start.shape)
	} else {
		search.tally.noteColumns(start.unknown)
		split(search, in, blocks)
	}
	if in.err != nil {
		search.tally.recognise() // nothing shows that the rest held no record
	}
}

func splitEnclosed(search *searcher, in *window) { split(search, in, nil) }
