package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/headroom/headroom/internal/suggest"
)

// valueError is a value that is good TOML but makes no sense.
type valueError struct {
	place []string // the table, its index if it repeats, and the key
	cause error
}

func (e *valueError) Error() string { return e.cause.Error() }

func at(cause error, place ...any) error {
	bad := &valueError{cause: cause}
	for _, part := range place {
		bad.place = append(bad.place, fmt.Sprint(part))
	}
	return bad
}

// withLine puts the line of a valueError in front of it.
func withLine(text []byte, err error) error {
	if bad, ok := errors.AsType[*valueError](err); ok {
		return fmt.Errorf("line %d: %w", lineOf(text, bad.place), bad.cause)
	}
	return err
}

// explain words the library's refusal of a file in the file's terms, since the library's own name Go's types.
func explain(text []byte, refusal error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](refusal); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return fmt.Errorf("line %d: unknown key %q%s; `headroom config` prints every key", line, strings.Join(key, "."), keyHint(key))
	}
	var document map[string]any
	if malformed, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal(text, &document)); ok {
		return explainSyntax(text, malformed)
	}
	if err := misfit(document, reflect.TypeFor[file](), nil); err != nil {
		return withLine(text, err)
	}
	const vague = "a value is not of the kind that its key takes; `headroom config` prints an example of each"
	if malformed, ok := errors.AsType[*toml.DecodeError](refusal); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %s", line, vague)
	}
	return errors.New(vague)
}

func keyHint(key []string) string {
	name := key[len(key)-1]
	if _, atTop := fieldOf(reflect.TypeFor[file](), name); atTop && len(key) > 1 {
		return fmt.Sprintf(" (%s belongs above the first [table])", name)
	}
	others := slices.DeleteFunc(keys(reflect.TypeFor[file]()), func(known string) bool { return known == name })
	return suggest.Hint(name, others)
}

var (
	assignment = regexp.MustCompile(`^\s*([\w:-]+)\s*=`)
	// libraryDetail is the end of a message that names the function which failed.
	libraryDetail = regexp.MustCompile(`^unable to parse float.*|to fit in a 64-bit.*`)
	// firstByte is how the library names a character that is not ASCII: by its first byte, which looks like another.
	firstByte = regexp.MustCompile(`(character )?U\+00[C-F][0-9A-F] '.'`)
)

func explainSyntax(text []byte, fault *toml.DecodeError) error {
	line, _ := fault.Position()
	why := strings.TrimPrefix(fault.Error(), "toml: ")
	why = firstByte.ReplaceAllString(why, "non-ASCII character (a curly quote or a no-break space?)")
	if libraryDetail.MatchString(why) {
		why = "the number is out of range"
	}
	if lines := strings.Split(string(text), "\n"); line <= len(lines) && !strings.Contains(why, "already") {
		if found := assignment.FindStringSubmatch(lines[line-1]); found != nil {
			why = adviceOn(found[1], why)
		}
	}
	return fmt.Errorf("line %d: not valid TOML: %s", line, why)
}

// adviceOn adds how to write the line that sets a key.
func adviceOn(key, why string) string {
	if strings.Contains(key, ":") {
		return fmt.Sprintf("a key with a colon needs quotes, as in %q", key)
	}
	for _, table := range []reflect.Type{reflect.TypeFor[file](), reflect.TypeFor[limitEntry](), reflect.TypeFor[bucketEntry]()} {
		if t, ok := fieldOf(table, key); ok && t.Kind() != reflect.Map {
			return fmt.Sprintf("%s; %s takes %s", why, key, wanted(t, key))
		}
	}
	return why + `; text needs straight quotes, as in "this"`
}

// misfit finds a value that is not of the kind that t holds.
func misfit(value any, t reflect.Type, place []any) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	fits := false
	switch value := value.(type) {
	case bool:
		fits = t.Kind() == reflect.Bool
	case string:
		fits = t.Kind() == reflect.String
	case int64, float64:
		fits = t.Kind() == reflect.Float64
	case []any:
		fits = t.Kind() == reflect.Slice
		for i := 0; fits && i < len(value); i++ {
			if err := misfit(value[i], t.Elem(), append(place, i)); err != nil {
				if _, isTable := value[i].(map[string]any); isTable && t.Elem().Kind() == reflect.Struct {
					return err
				}
				fits = false
			}
		}
	case map[string]any:
		if t.Kind() == reflect.Map || t.Kind() == reflect.Struct {
			return misfitInTable(value, t, place)
		} else if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct { // the library takes [limits] for one [[limits]]
			return misfitInTable(value, t.Elem(), place)
		}
	}
	if fits {
		return nil
	}
	key := fmt.Sprint(place[len(place)-1])
	return at(fmt.Errorf("%s takes %s", key, wanted(t, key)), place...)
}

func misfitInTable(table map[string]any, t reflect.Type, place []any) error {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		member, known := fieldOf(t, key)
		if !known {
			continue
		}
		if _, dotted := table[key].(map[string]any); dotted && t.Kind() == reflect.Map {
			return at(fmt.Errorf("the key that begins with %q has a dot, so it needs quotes", key), append(place, key)...)
		}
		if err := misfit(table[key], member, append(place, key)); err != nil {
			return err
		}
	}
	return nil
}

// fieldOf returns the type of a table's key, which the library matches in any letter case.
func fieldOf(table reflect.Type, key string) (reflect.Type, bool) {
	if table.Kind() == reflect.Map {
		return table.Elem(), true
	}
	for _, field := range reflect.VisibleFields(table) {
		if key != "" && strings.EqualFold(field.Tag.Get("toml"), key) {
			return field.Type, true
		}
	}
	return nil, false
}

// wanted says how a value of a type is written.
func wanted(t reflect.Type, key string) string {
	switch t.Kind() {
	case reflect.Pointer:
		return wanted(t.Elem(), key)
	case reflect.Bool:
		return "true or false, without quotes"
	case reflect.Float64:
		return "a number, without quotes"
	case reflect.String:
		return "text in quotes"
	case reflect.Map:
		return fmt.Sprintf(`lines of name = "value" under one heading [%s]`, key)
	}
	if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.String {
		return `a list of texts in quotes, such as ["a", "b"]`
	}
	return fmt.Sprintf("tables, each under the heading [[%s]]", key)
}

// keys lists the TOML keys of a struct and of the structs inside it.
func keys(t reflect.Type) []string {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var all []string
	for field := range t.Fields() {
		if key := field.Tag.Get("toml"); key != "" {
			all = append(all, key)
		}
		all = append(all, keys(field.Type)...)
	}
	return all
}

// lineOf finds the line of a key, or of the nearest table around it if the key is absent or inline.
func lineOf(text []byte, place []string) int {
	var parser unstable.Parser
	parser.Reset(text)
	line, deepest := 1, 0
	var table []string
	repeats := map[string]int{}
	for parser.NextExpression() {
		expression := parser.Expression()
		var path []string
		var start unstable.Range
		for key := expression.Key(); key.Next(); {
			path, start = append(path, string(key.Node().Data)), key.Node().Raw
		}
		switch expression.Kind {
		case unstable.ArrayTable:
			name := strings.Join(path, ".")
			path = append(path, fmt.Sprint(repeats[name]))
			repeats[name]++
			table = path
		case unstable.Table:
			table = path
		default:
			path = slices.Concat(table, path)
		}
		if shared := min(len(path), len(place)); shared > deepest && slices.Equal(path[:shared], place[:shared]) {
			line, deepest = parser.Shape(start).Start.Line, shared
		}
	}
	return line
}
