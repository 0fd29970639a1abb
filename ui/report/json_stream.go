package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

const indent = "  "

func indentingEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent(prefix, indent)
	encoder.SetEscapeHTML(false)
	return encoder
}

func writeJSON(w io.Writer, v any) error { return indentingEncoder(w, "").Encode(v) }

// jsonStream writes an object as writeJSON would, but a piece at a time. An encoder holds all of its text
// several times over, which for thousands of accounts is more than the model itself.
type jsonStream struct {
	out            *bufio.Writer // which keeps its first error for Flush
	piece          bytes.Buffer
	members, items *json.Encoder // both write to piece
	separator      string        // before the next member
	err            error
}

func newJSONStream(w io.Writer) *jsonStream {
	s := &jsonStream{out: bufio.NewWriter(w), separator: "{"}
	s.members, s.items = indentingEncoder(&s.piece, indent), indentingEncoder(&s.piece, indent+indent)
	return s
}

func (s *jsonStream) member(name string, value any) { s.write(s.key(name), s.members, value) }

// streamList writes a member that is a list, and encodes one item at a time.
func streamList[In, Out any](s *jsonStream, name string, list []In, encode func(In) Out) {
	if len(list) == 0 {
		s.member(name, []Out{})
		return
	}
	before := s.key(name) + "["
	for _, item := range list {
		s.write(before+"\n"+indent+indent, s.items, encode(item))
		before = ","
	}
	_, _ = s.out.WriteString("\n" + indent + "]")
}

func (s *jsonStream) key(name string) string {
	key := s.separator + "\n" + indent + `"` + name + `": `
	s.separator = ","
	return key
}

func (s *jsonStream) write(before string, encoder *json.Encoder, value any) {
	if s.err != nil {
		return
	}
	s.piece.Reset()
	s.piece.WriteString(before)
	s.err = encoder.Encode(value)
	_, _ = s.out.Write(bytes.TrimSuffix(s.piece.Bytes(), []byte("\n")))
}

func (s *jsonStream) close() error {
	if s.err != nil {
		return s.err
	}
	_, _ = s.out.WriteString("\n}\n")
	return s.out.Flush()
}
