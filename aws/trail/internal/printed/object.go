package printed

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// maxDepth is far more levels than any of AWS's requests has.
const maxDepth = 32

// Object returns a cell that holds an object as JSON, or nothing. JSON itself is not checked.
//
// Athena, CloudTrail Lake and Java print an object as {a=b, c=[d, {e=null}]}, in which a value may
// be JSON again. Its other values become strings. No library reads that form, since it quotes nothing.
func Object(cell string) string {
	switch {
	case !strings.HasPrefix(cell, "{"):
		return ""
	case keyAt(cell[1:]) == "":
		return cell
	}
	r := rewriter{rest: cell, json: make([]byte, 0, 2*len(cell))}
	if !r.value('}', 0) || r.rest != "" {
		return ""
	}
	return string(r.json)
}

// keyAt returns the key that text begins with, if an equals sign follows one.
func keyAt(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool {
		return r != '_' && r != '.' && r != '-' && notDigit(r) && !unicode.IsLetter(r)
	})
	if end < 0 || text[end] != '=' {
		return ""
	}
	return text[:end]
}

// rewriter turns the printed form into JSON. Its methods report whether the text was sound.
type rewriter struct {
	rest string
	json []byte
}

// value rewrites a value within the object or list that ends with closing.
func (r *rewriter) value(closing byte, depth int) bool {
	switch {
	case r.rest == "" || depth > maxDepth:
		return false
	case strings.HasPrefix(r.rest, `{"`), strings.HasPrefix(r.rest, `["`):
		raw := FirstJSON(r.rest)
		r.json, r.rest = append(r.json, raw...), r.rest[len(raw):]
		return ValidJSON(raw)
	case r.rest[0] == '{' && keyAt(r.rest[1:]) != "", strings.HasPrefix(r.rest, "{}"):
		return r.elements('}', depth)
	case r.rest[0] == '[':
		return r.elements(']', depth)
	}
	text := r.rest[:scalarEnd(r.rest, closing)]
	if r.rest = r.rest[len(text):]; text == "null" {
		r.json = append(r.json, text...)
	} else {
		r.json = gjson.AppendJSONString(r.json, text)
	}
	return true
}

// elements rewrites an object or a list.
func (r *rewriter) elements(closing byte, depth int) bool {
	r.json, r.rest = append(r.json, r.rest[0]), r.rest[1:]
	for more := !strings.HasPrefix(r.rest, string(closing)); more; {
		if closing == '}' {
			key := keyAt(r.rest)
			if key == "" {
				return false
			}
			r.json, r.rest = append(gjson.AppendJSONString(r.json, key), ':'), r.rest[len(key)+1:]
		}
		if !r.value(closing, depth+1) {
			return false
		}
		if r.rest, more = strings.CutPrefix(r.rest, ","); more {
			r.json, r.rest = append(r.json, ','), strings.TrimPrefix(r.rest, " ")
		}
	}
	if r.rest == "" || r.rest[0] != closing {
		return false
	}
	r.json, r.rest = append(r.json, closing), r.rest[1:]
	return true
}

// scalarEnd finds the next member, element or closing bracket that lies in no brackets of the value's own.
func scalarEnd(text string, closing byte) int {
	open := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '{' || c == '[':
			open++
		case open > 0 && (c == '}' || c == ']'):
			open--
		case c == closing:
			return i
		case open == 0 && c == ',' && strings.HasPrefix(text[i+1:], " ") && (closing == ']' || keyAt(text[i+2:]) != ""):
			return i
		}
	}
	return len(text)
}
