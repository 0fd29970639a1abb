package main

import (
	"fmt"
	"image/color"
	"slices"
)

// The caption is on a band of its own colour, so that nobody takes it for part of the console.
var (
	band      = color.RGBA{0x26, 0x32, 0x4a, 0xff}
	white     = color.RGBA{0xff, 0xff, 0xff, 0xff}
	plainText = cell{fg: white, bg: band}
	otherPart = cell{fg: color.RGBA{0x8c, 0x9a, 0xb8, 0xff}, bg: band}
	thisPart  = cell{fg: band, bg: white, bold: true}
	keyCap    = cell{fg: background, bg: color.RGBA{0xff, 0xe0, 0x66, 0xff}, bold: true}
)

// captionOf returns the rows under the terminal: the parts of the story, the key that was pressed, and what to see.
func captionOf(s scene, story []scene) grid {
	var titles []string
	for _, other := range story {
		titles = append(titles, other.title)
	}
	line := styled(" ", plainText)
	for i, title := range slices.Compact(titles) {
		style := otherPart
		if title == s.title {
			style = thisPart
		}
		line = append(line, styled(fmt.Sprintf(" %d %s ", i+1, title), style)...)
	}
	line = append(line, styled("  ", plainText)...)
	if s.key != "" {
		line = slices.Concat(line, styled(" Press "+s.key+" ", keyCap), styled(" ", plainText))
	}
	line = append(line, styled(s.caption, plainText)...)

	caption := grid{
		filled(cell{char: '▄', fg: band, bg: background}),
		filled(cell{char: ' ', fg: white, bg: band}),
		filled(cell{char: '▄', fg: background, bg: band}),
	}
	copy(caption[1][:], line)
	return caption
}

func styled(text string, style cell) []cell {
	var cells []cell
	for _, style.char = range text {
		cells = append(cells, style)
	}
	return cells
}

func filled(c cell) [columns]cell { return [columns]cell(slices.Repeat([]cell{c}, columns)) }
