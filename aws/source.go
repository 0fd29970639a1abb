package aws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/internal/source"
)

// Source is one value of --source. Make one with [ParseSource].
type Source struct {
	Kind Kind
	// Name is the log group, queue URL, BUCKET/PREFIX, DATABASE.TABLE or port.
	Name string
}

// ParseSource reads a value of --source.
func ParseSource(text string) (Source, error) {
	trimmed := strings.TrimSpace(text)
	word, _, _ := strings.Cut(trimmed, ":")
	s := Source{Kind: Kind(strings.ToLower(word))}
	kind, rest := s.kind(), trimmed[len(word):]
	if kind.kind == "" {
		return Source{}, fmt.Errorf("unknown source %q. Use %s", text, sourceUsages())
	}
	if rest == "" && (kind.valid == nil || kind.optional) {
		return s, nil
	}
	name, named := strings.CutPrefix(rest, kind.separator)
	if !named || kind.valid == nil || !kind.valid(name) {
		return Source{}, fmt.Errorf("source %q should be %s%s", text, kind.usage, kind.hint)
	}
	s.Name = name
	return s, nil
}

// String returns the form that ParseSource reads.
func (s Source) String() string {
	if s.Name == "" {
		return string(s.Kind)
	}
	return string(s.Kind) + cmp.Or(s.kind().separator, ":") + s.Name
}

func (s Source) resource() source.Resource {
	if locate := s.kind().locate; locate != nil {
		return locate(s.Name)
	}
	return source.Resource{}
}

// kind returns the zero row for a Source that ParseSource did not make.
func (s Source) kind() sourceKind {
	if i := slices.IndexFunc(sourceKinds, func(k sourceKind) bool { return k.kind == s.Kind }); i >= 0 {
		return sourceKinds[i]
	}
	return sourceKind{}
}
