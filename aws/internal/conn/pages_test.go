package conn

import (
	"context"
	"testing"
)

func TestAPageTokenMayComeOnce(t *testing.T) {
	var tokens PageTokens
	for i, step := range []struct {
		token  string
		repeat bool
	}{{"a", false}, {"b", false}, {"", false}, {"", false}, {"a", true}} {
		if err := tokens.Check("", &step.token); (err != nil) != step.repeat {
			t.Errorf("page %d: got %v", i, err)
		}
	}
}

// scriptedPages stands for a paginator whose pages are their own next tokens.
type scriptedPages struct {
	token  string
	answer func(token string) string
}

func (p *scriptedPages) NextPage(context.Context, ...func(struct{})) (string, error) {
	p.token = p.answer(p.token)
	return p.token, nil
}

func TestAPageThatLeadsBackIsAskedForAgain(t *testing.T) {
	after := map[string]string{"": "a", "a": "b", "b": "a"}
	next := NextPageOf(&scriptedPages{answer: func(token string) string { return after[token] }}, "list", func(page string) *string { return &page })
	for i, want := range []string{"a", "b", "fails", "fails", "c"} {
		if want == "c" {
			after["b"] = "c"
		}
		if got, err := next(t.Context()); (err != nil) != (want == "fails") || err == nil && got != want {
			t.Errorf("request %d: got %q, %v; want %s", i, got, err, want)
		}
	}
}
