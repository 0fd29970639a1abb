package main

import (
	"fmt"
	"image"
	"image/draw"

	"github.com/go-fonts/dejavu/dejavusansmono"
	"github.com/go-fonts/dejavu/dejavusansmonobold"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Sizes in pixels.
const (
	cellWidth, cellHeight = 12, 24
	fontSize, baseline    = 20, 19
	stroke, dot           = 2, 3
)

// A typeface gives the shapes of characters.
type typeface struct{ regular, bold font.Face }

func newTypeface() (typeface, error) {
	var faces [2]font.Face
	for i, ttf := range [][]byte{dejavusansmono.TTF, dejavusansmonobold.TTF} {
		parsed, err := opentype.Parse(ttf)
		if err != nil {
			return typeface{}, err
		}
		if faces[i], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72}); err != nil {
			return typeface{}, err
		}
	}
	return typeface{faces[0], faces[1]}, nil
}

// shape returns how much of each of a cell's pixels the character covers.
func (t typeface) shape(char rune, bold bool) (*image.Alpha, error) {
	mask := image.NewAlpha(image.Rect(0, 0, cellWidth, cellHeight))
	if parts, ok := rectanglesOf(char); ok {
		for _, part := range parts {
			draw.Draw(mask, part, image.Opaque, image.Point{}, draw.Src)
		}
		return mask, nil
	}
	face := t.regular
	if bold {
		face = t.bold
	}
	if _, ok := face.GlyphAdvance(char); !ok {
		return nil, fmt.Errorf("the font has no %q", char)
	}
	(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(0, baseline)}).DrawString(string(char))
	return mask, nil
}

// The arms of a box-drawing character, which meet in the middle of the cell.
var (
	middle = image.Rect(0, 0, stroke, stroke).Add(image.Pt(cellWidth-stroke, cellHeight-stroke).Div(2))
	left   = image.Rect(0, middle.Min.Y, middle.Max.X, middle.Max.Y)
	right  = image.Rect(middle.Min.X, middle.Min.Y, cellWidth, middle.Max.Y)
	up     = image.Rect(middle.Min.X, 0, middle.Max.X, middle.Max.Y)
	down   = image.Rect(middle.Min.X, middle.Min.Y, middle.Max.X, cellHeight)

	boxes = map[rune][]image.Rectangle{
		'─': {left, right}, '│': {up, down}, '┤': {up, down, left}, '┬': {left, right, down},
		'└': {up, right}, '╰': {up, right}, '╯': {up, left}, '╭': {down, right}, '╮': {down, left},
	}
)

// brailleDots is the column and row of each bit of a braille pattern.
var brailleDots = [8]image.Point{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}}

// rectanglesOf draws lines, blocks and braille on whole pixels, as terminals do. The font's would be blurred, and leave gaps between cells.
func rectanglesOf(char rune) (parts []image.Rectangle, ok bool) {
	switch {
	case char >= '▁' && char <= '█':
		return []image.Rectangle{image.Rect(0, cellHeight*int('█'-char)/8, cellWidth, cellHeight)}, true
	case char >= '⠀' && char <= '⣿':
		for bit, at := range brailleDots {
			if char>>bit&1 == 1 {
				parts = append(parts, image.Rect(1, 1, 1+dot, 1+dot).Add(image.Pt(at.X*cellWidth/2, at.Y*cellHeight/4)))
			}
		}
		return parts, true
	}
	parts, ok = boxes[char]
	return parts, ok
}
