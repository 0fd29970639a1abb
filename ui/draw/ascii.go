package draw

// asciiGlyphs gives one cell for one cell, so that panes need not know about --ascii.
var asciiGlyphs = func() map[rune]rune {
	glyphs := map[rune]rune{}
	for from, to := range map[string]rune{
		"─–—╌□": '-', "━": '=', "│┤": '|', "┊": ':', "╭╮╰╯└┬": '+', "…": '~', "≈": '~',
		"█▇▆": '#', "■▅": '=', "▃▄": ':', "░·": '.', "▁▂": '_',
		"✖": 'X', "×": 'x', "▲": '!', "●": '*', "○": 'o', "◌": '%', "◆": 'O',
		"›▶→≥": '>', "←≤": '<', "↑": '^', "↓": 'v', "‘’": '\'', "“”": '"', "\uFFFD": '?',
	} {
		for _, r := range from {
			glyphs[r] = to
		}
	}
	return glyphs
}()

func toASCII(r rune) rune {
	switch {
	case r < 0x80:
		return r
	case r >= brailleBlank && r <= brailleBlank+0xff:
		return brailleToASCII(uint8(r - brailleBlank))
	}
	if to, ok := asciiGlyphs[r]; ok {
		return to
	}
	return r
}
