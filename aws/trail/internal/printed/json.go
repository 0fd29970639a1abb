package printed

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"
)

// Why text is not JSON that can be read.
var (
	ErrNotJSON = errors.New("a record is not valid JSON. Repair it, or export the file again")
	ErrTooDeep = errors.New("the JSON is nested deeper than the limit of 10000 levels. Export the records alone") // the limit is the libraries' own
)

// Unmarshal validates text and fills v from it, with strings that share text's memory.
// A member of an unexpected type is left empty and reported as misfit.
func Unmarshal(text string, v any) (misfit bool, err error) {
	if err = json.UnmarshalWithOption(Bytes(text), v, noCopy...); err == nil {
		return false, nil
	}
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mismatch) && ValidJSON(text):
		return true, nil
	case strings.Contains(err.Error(), "max depth"):
		return false, ErrTooDeep
	}
	return false, ErrNotJSON
}

var noCopy = []json.DecodeOptionFunc{json.DecodeNoCopyString()}

// Bytes lets a library read text without a copy. The result must not be changed.
func Bytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// ValidJSON reports whether text is one JSON value. Unlike gjson's check, it has a limit on nesting, and so cannot overflow the stack.
func ValidJSON(text string) bool { return json.Valid(Bytes(text)) }

// FirstJSON returns the JSON value that text begins with, unchecked, or all of text if that does not end.
func FirstJSON(text string) (raw string) {
	gjson.ForEachLine(text, func(value gjson.Result) bool {
		raw = value.Raw
		return false
	})
	return raw
}
