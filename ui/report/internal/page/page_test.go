package page

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestTextWrapsBetweenWordsAndAlignsWideNames(t *testing.T) {
	p := &textPage{width: 40}
	p.Fields([]Field{{"Fix", "slow down 日本語のロール and keep deploy-ci-production whole"}})
	p.Table([]string{"a", "b"}, [][]string{{"日本語", "x"}, {"abc", "y"}})
	got := p.String()
	if !strings.Contains(got, "\n     deploy-ci-production") || !strings.Contains(got, "日本語  x\nabc     y") {
		t.Errorf("got:\n%s", got)
	}
	for line := range strings.Lines(got) {
		if ansi.StringWidth(line) > 40 {
			t.Errorf("too wide: %q", line)
		}
	}
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	for name, want := range map[string]string{
		"deploy_ci-role":          "deploy_ci-role",
		"a|b":                     `a\|b`,
		"__bold__ *x* `y` ~z~":    "\\_\\_bold\\_\\_ \\*x\\* \\`y\\` \\~z\\~",
		"<img src=x> &amp;":       "&lt;img src=x&gt; &amp;amp;",
		`![x](http://a.test) \`:   `!\[x\](http\://a.test) \\`,
		"# title":                 `\# title`,
		"- item":                  `\- item`,
		"---":                     `\---`,
		"12. item, www.host.test": `12\. item, www\.host.test`,
		"1.5 calls a second":      "1.5 calls a second",
	} {
		if got := escapeMarkdown(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func TestANameThatMakesATableTooWideGetsItsOwnLine(t *testing.T) {
	rows := [][]string{{"web", "3", "0"}, {"nightly-ledger-worker", "10", "4"}, {"thirteen-wide", "1", "2"}}
	for width, want := range map[int]string{
		0:  "GROUP                  LAUNCHED  LOST\nweb                    3         0\nnightly-ledger-worker  10        4\nthirteen-wide          1         2\n",
		29: "GROUP          LAUNCHED  LOST\nweb            3         0\nnightly-ledger-worker\n               10        4\nthirteen-wide  1         2\n",
		10: "GROUP  LAUNCHED  LOST\nweb    3         0\nnightly-ledger-worker\n       10        4\nthirteen-wide\n       1         2\n",
	} {
		p := &textPage{width: width}
		if p.Table([]string{"Group", "Launched", "Lost"}, rows); p.String() != want {
			t.Errorf("at %d columns:\n%s", width, p)
		}
	}
}

func TestHTMLKeepsAHyphenatedWordOnOneLine(t *testing.T) {
	const (
		said  = `(--services <a-b>), 2 - 1, a-name-that-no-phone-can-hold`
		shown = `(<span class="word">--services</span> &lt;<span class="word">a-b</span>&gt;), 2 - 1, a-name-that-no-phone-can-hold`
	)
	for part, write := range map[string]func(Page){
		"lead":      func(p Page) { p.Lead("", "", said) },
		"heading":   func(p Page) { p.Heading(2, said) },
		"paragraph": func(p Page) { p.Paragraph(said) },
		"note":      func(p Page) { p.Note(said) },
		"list":      func(p Page) { p.List([]string{said}) },
		"fields":    func(p Page) { p.Fields([]Field{{"Fix", said}}) },
		"table":     func(p Page) { p.Table([]string{"Caller"}, [][]string{{said}}) },
		"verbatim":  func(p Page) { p.Verbatim([]string{said}) },
		"charts":    func(p Page) { p.Charts(said, Chart{}) },
		"caption":   func(p Page) { p.Charts("", Chart{Title: said}) },
		"its note":  func(p Page) { p.Charts("", Chart{Note: said}) },
	} {
		var p htmlPage
		if write(&p); !strings.Contains(p.String(), shown) {
			t.Errorf("%s: %s", part, p.String())
		}
	}
	if !strings.Contains(styleSheet, ".word { white-space: nowrap; }") {
		t.Error("the style sheet lets such a word break")
	}
}
