package draw

import "math/bits"

const brailleBlank = '\u2800'

// brailleDots are the bits of a braille cell, by row from the top and then by column.
var brailleDots = [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// Canvas is a grid of braille dots, counted from the bottom left.
type Canvas struct {
	Area
	dots []uint8
}

// NewCanvas returns an empty canvas, with two dots across each cell and four down it.
func NewCanvas(a Area) Canvas { return Canvas{a, make([]uint8, a.Width*a.Height)} }

// Cell returns the glyph of a cell, counted from the top left, and whether it has any dots.
func (c Canvas) Cell(x, y int) (glyph rune, drawn bool) {
	dots := c.dots[y*c.Width+x]
	return brailleBlank + rune(dots), dots != 0
}

// Set draws a dot.
func (c Canvas) Set(x, y int) {
	y = 4*c.Height - 1 - y
	c.dots[y/4*c.Width+x/2] |= brailleDots[y%4][x%2]
}

// brailleToASCII picks the character whose ink lies where the dots do.
func brailleToASCII(dots uint8) rune {
	var rows uint8
	for y, row := range brailleDots {
		if dots&(row[0]|row[1]) != 0 {
			rows |= 1 << y
		}
	}
	switch {
	case bits.OnesCount8(rows) > 2:
		return ':'
	case rows&0b1000 != 0 || bits.OnesCount8(dots) == 1:
		return '.'
	}
	return '-'
}
