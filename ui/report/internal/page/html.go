package page

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
)

//go:embed page.css
var styleSheet string

// HTML returns a page that is one file with no script. Its policy forbids every request, whatever it comes to hold.
func HTML() Page { return &htmlPage{} }

type htmlPage struct {
	strings.Builder
	live Live // zero for a file
}

// markup is HTML that is safe as it stands.
type markup string

// printf escapes every string among its arguments, but markup.
func (p *htmlPage) printf(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = html.EscapeString(text)
		}
	}
	fmt.Fprintf(p, format, args...)
}

var hyphenated = regexp.MustCompile(`[\w.]*-[\w.-]*\w`)

// longestUnbroken is how many characters of a heading fit across a phone.
const longestUnbroken = 24

// prose escapes text for a line that wraps. A browser breaks after any hyphen, which would split a flag,
// a Region or a name, so each such word is kept whole if a line can hold it.
func prose(text string) markup {
	return markup(hyphenated.ReplaceAllStringFunc(html.EscapeString(text), func(word string) string {
		if len(word) > longestUnbroken {
			return word
		}
		return `<span class="word">` + word + "</span>"
	}))
}

func (p *htmlPage) Lead(title, state, answer string) {
	p.printf(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
%[5]s<title>%[1]s: %[2]s</title>
<style>
%[4]s</style>
</head>
<body>
<main>
%[6]s<header class="%[2]s"><h1><span class="state">%[2]s</span> %[1]s</h1><p>%[3]s</p></header>
`, title, state, prose(answer), markup(styleSheet), p.live.reload(), p.live.bar())
}

func (p *htmlPage) Flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String()+"</main>\n</body>\n</html>\n")
	return err
}

func (p *htmlPage) Heading(level int, text string) {
	p.printf("<h%[1]d>%[2]s</h%[1]d>\n", level, prose(text))
}

func (p *htmlPage) Paragraph(text string) { p.printf("<p>%s</p>\n", prose(text)) }

func (p *htmlPage) Note(text string) { p.printf("<p class=\"note\">%s</p>\n", prose(text)) }

func (p *htmlPage) List(items []string) {
	if len(items) == 0 {
		return
	}
	p.WriteString("<ul>\n")
	for _, item := range items {
		p.printf("<li>%s</li>\n", prose(item))
	}
	p.WriteString("</ul>\n")
}

func (p *htmlPage) Fields(rows []Field) {
	p.WriteString("<dl>\n")
	for _, row := range rows {
		if row.Text != "" {
			p.printf("<dt>%s</dt><dd>%s</dd>\n", row.Label, prose(row.Text))
		}
	}
	p.WriteString("</dl>\n")
}

// Cells that are set apart: a figure, which lines up on the right and never wraps, and a sparkline.
var (
	figureCell    = regexp.MustCompile(`^([≥≤]?[~<]?\d[\d./dhms]*[x%]?|[?-]?)$`)
	sparklineCell = regexp.MustCompile(`^[▁-█·!]+$`)
)

func (p *htmlPage) Fits([]string, [][]string) bool { return true }

// Table labels each cell, since on a phone a row becomes a card.
func (p *htmlPage) Table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	classes := make([]string, len(header))
	for i := range header {
		figures, sparklines := true, true
		for _, row := range rows {
			figures, sparklines = figures && figureCell.MatchString(row[i]), sparklines && sparklineCell.MatchString(row[i])
		}
		switch {
		case figures:
			classes[i] = "figure"
		case sparklines:
			classes[i] = "sparkline"
		default:
			classes[i] = "words"
		}
	}
	p.WriteString("<table>\n<thead><tr>")
	for i, name := range header {
		p.printf(`<th class="%s">%s</th>`, classes[i], name)
	}
	p.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range rows {
		p.WriteString("<tr>")
		for i, cell := range row {
			text := string(prose(cell))
			if classes[i] == "sparkline" {
				text = strings.ReplaceAll(text, "!", `<b class="throttled">!</b>`)
			}
			p.printf(`<td class="%s" data-label="%s">%s</td>`, classes[i], header[i], markup(text))
		}
		p.WriteString("</tr>\n")
	}
	p.WriteString("</tbody>\n</table>\n")
}

func (p *htmlPage) Verbatim(lines []string) {
	p.printf("<pre>%s</pre>\n", prose(strings.Join(lines, "\n")))
}

func (p *htmlPage) Charts(title string, charts ...Chart) {
	if len(charts) == 0 {
		return
	}
	p.WriteString(`<section class="charts">`)
	if title != "" {
		p.printf("<h4>%s</h4>\n", prose(title))
	}
	for _, c := range charts {
		p.printf("<figure><figcaption><b>%s</b> %s</figcaption>\n", prose(c.Title), prose(c.Note))
		for _, plot := range c.Plots {
			p.plot(c.Title, plot)
		}
		p.WriteString(`<div class="ticks">`)
		for _, tick := range c.Ticks {
			p.printf("<span>%s</span>", tick)
		}
		p.WriteString("</div></figure>\n")
	}
	p.WriteString("</section>\n")
}

// plot stretches its shapes to the room that there is. Its text is outside the picture, so it is never stretched or shrunk.
func (p *htmlPage) plot(title string, plot Plot) {
	p.WriteString(`<div class="legend">`)
	for _, l := range plot.Layers {
		if l.Name != "" && l.path(plot.Top) != "" {
			p.printf(`<span><i class="%s"></i>%s</span>`, string(l.Style), l.Name)
		}
	}
	p.printf(`</div><div class="plot"><div class="axis"><span>%s</span><span>0</span></div>`, plot.TopLabel)
	p.printf(`<svg viewBox="0 0 %d %d" preserveAspectRatio="none" role="img" aria-label="%s">`, plotWidth, plotHeight, title+": "+plot.Layers[0].Name)
	for _, l := range plot.Layers {
		if path := l.path(plot.Top); path != "" {
			p.printf(`<path class="%s" d="%s"/>`, string(l.Style), path)
		}
	}
	p.WriteString("</svg></div>\n")
}
