package draw

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
)

// palette gives each colour as an index of the 256 that terminals share.
type palette [CalmAccent + 1]lipgloss.ANSIColor

var (
	onDark  = palette{Muted: 246, Faint: 240, Accent: 75, Good: 78, Warning: 214, Bad: 203, Projected: 141, Estimated: 80, CalmGood: 65, CalmAccent: 67}
	onLight = palette{Muted: 241, Faint: 249, Accent: 26, Good: 28, Warning: 130, Bad: 160, Projected: 91, Estimated: 30, CalmGood: 108, CalmAccent: 110}
	// onEither has mid-tones, for a terminal that has not said what its background is.
	onEither = palette{Muted: 244, Faint: 242, Accent: 33, Good: 35, Warning: 172, Bad: 197, Projected: 135, Estimated: 37, CalmGood: 65, CalmAccent: 67}
)

// Theme turns lines into what the terminal is sent. It paints no background but the selected row's.
type Theme struct {
	ascii     bool
	palette   palette
	highlight color.Color
	codes     [256]*escapes // by ink, made on first use
}

// escapes are the codes that Lip Gloss puts around text in one style.
type escapes struct{ before, after string }

// NewTheme returns a theme that can be read on any background.
func NewTheme(ascii bool) *Theme { return &Theme{ascii: ascii, palette: onEither} }

// SetBackground picks the colours for a dark or a light terminal.
func (t *Theme) SetBackground(dark bool) {
	*t = Theme{ascii: t.ascii, palette: onLight, highlight: lipgloss.ANSIColor(254)}
	if dark {
		t.palette, t.highlight = onDark, lipgloss.ANSIColor(236)
	}
}

func (t *Theme) escapesOf(i Ink) *escapes {
	if t.codes[i] == nil {
		style := lipgloss.NewStyle().Bold(i&Bold != 0).Italic(i&Italic != 0).Reverse(i&Inverse != 0)
		if colour := i & ColourBits; colour != Plain {
			style = style.Foreground(t.palette[colour])
		}
		if i&Highlighted != 0 && t.highlight != nil {
			style = style.Background(t.highlight)
		}
		before, after, _ := strings.Cut(style.Render("x"), "x")
		t.codes[i] = &escapes{before, after}
	}
	return t.codes[i]
}

// Render writes a frame with its escape codes.
func (t *Theme) Render(rows []Line) string {
	var out strings.Builder
	for y, row := range rows {
		if y > 0 {
			out.WriteByte('\n')
		}
		current := t.escapesOf(Plain)
		for _, s := range row {
			if next := t.escapesOf(s.Ink); next != current && s.Text != "" {
				out.WriteString(current.after)
				out.WriteString(next.before)
				current = next
			}
			out.WriteString(s.Text)
		}
		out.WriteString(current.after)
	}
	if t.ascii {
		return strings.Map(toASCII, strings.ReplaceAll(out.String(), " · ", " - "))
	}
	return out.String()
}
