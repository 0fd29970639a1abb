package page

import (
	"regexp"
	"strings"
)

// Markdown returns a page for a ticket.
func Markdown() Page { return &markdownPage{} }

type markdownPage struct{ blocks }

func (p *markdownPage) Lead(title, state, answer string) {
	p.Heading(1, title+": "+state)
	p.Paragraph(answer)
}

func (p *markdownPage) Note(text string) { p.Paragraph(text) }

func (p *markdownPage) Heading(level int, text string) {
	p.add(strings.Repeat("#", level) + " " + escapeMarkdown(text))
}

func (p *markdownPage) Paragraph(text string) { p.add(escapeMarkdown(text)) }

func (p *markdownPage) List(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+escapeMarkdown(item))
	}
	p.add(lines...)
}

func (p *markdownPage) Fields(rows []Field) {
	var lines []string
	for _, row := range rows {
		if row.Text != "" {
			lines = append(lines, "- **"+escapeMarkdown(row.Label)+":** "+escapeMarkdown(row.Text))
		}
	}
	p.add(lines...)
}

func (p *markdownPage) Fits([]string, [][]string) bool { return true }

func (p *markdownPage) Table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string {
		out := "|"
		for _, cell := range cells {
			out += " " + escapeInline(cell) + " |"
		}
		return out
	}
	lines := []string{line(header), strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	p.add(lines...)
}

// Verbatim relies on each line starting with our own words, so that none can close the fence.
func (p *markdownPage) Verbatim(lines []string) {
	p.add("```text\n" + strings.Join(lines, "\n") + "\n```")
}

var (
	// An underscore between letters is left as it is: it cannot start emphasis, and role names are full of them.
	markdownInline = regexp.MustCompile("[\\\\`*\\[\\]|~$#]|\\b_+|_+\\b")
	markdownBlock  = regexp.MustCompile(`^\s*(\d*)([-+.)])(\s|-|$)`)
	markdownHTML   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", `\://`, "www.", `www\.`)
)

func escapeInline(text string) string {
	return markdownHTML.Replace(markdownInline.ReplaceAllStringFunc(text, func(marks string) string {
		return strings.Repeat(`\`+marks[:1], len(marks))
	}))
}

// escapeMarkdown also keeps text at the start of a line from opening a list or a rule.
func escapeMarkdown(text string) string {
	return markdownBlock.ReplaceAllString(escapeInline(strings.TrimSpace(text)), `$1\$2$3`)
}
