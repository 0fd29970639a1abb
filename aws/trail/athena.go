package trail

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// decodeCell fills v from a cell of JSON or of Athena's {key=value} form. A cell that
// cannot be read leaves its part of the record unknown; the call itself still counts.
func decodeCell[T any](cell string, v *T) {
	if !strings.HasPrefix(cell, "{") {
		return
	}
	if athenaKey.MatchString(cell[:min(len(cell), 64)]) && !strings.HasPrefix(cell, `{"`) {
		cell = athenaToJSON(cell)
	}
	var decoded T
	if _, err := decode(cell, &decoded); err == nil {
		*v = decoded
	}
}

// athenaKey finds the keys of a printed struct. Its values are not quoted, but
// the names and ARNs in an identity cannot hold a brace or a space.
var athenaKey = regexp.MustCompile(`(\{|, )([A-Za-z_]+)=`)

// athenaToJSON rewrites {a=b, c={d=null}} as JSON whose values are strings, objects and null.
func athenaToJSON(cell string) string {
	var out []byte
	keys := athenaKey.FindAllStringSubmatchIndex(cell, -1)
	for i, key := range keys {
		end := len(cell)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		out = append(gjson.AppendJSONString(append(out, cell[key[2]]), cell[key[4]:key[5]]), ':')
		text := cell[key[1]:end]
		value := strings.TrimRight(text, "}")
		closing := text[len(value):]
		switch {
		case text == "" && end < len(cell) && cell[end] == '{': // the next key opens this value
		case value == "null":
			out = append(out, value...)
		case value == "{":
			out = append(out, '{')
		default:
			out = gjson.AppendJSONString(out, value)
		}
		out = append(out, closing...)
	}
	return string(out)
}
