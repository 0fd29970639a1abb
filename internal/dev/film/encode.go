package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"slices"
	"time"
)

const (
	margin = 12 // pixels around the cells
	// shades is the steps from a cell's background to its foreground. More make smoother letters, and a larger file.
	shades = 5
)

// encode returns the frames as a GIF that loops, which must be smaller than limit.
func encode(frames []frame, limit int) ([]byte, error) {
	face, err := newTypeface()
	if err != nil {
		return nil, err
	}
	p := painter{face: face, palette: color.Palette{color.RGBA{}, background}, tiles: map[cell][]uint8{}}
	var film gif.GIF
	var before grid
	for _, f := range frames {
		picture, err := p.paint(f.cells, before)
		if err != nil {
			return nil, err
		}
		before = f.cells
		film.Image = append(film.Image, picture)
		film.Delay = append(film.Delay, int(f.shown/(10*time.Millisecond)))
		film.Disposal = append(film.Disposal, gif.DisposalNone)
	}
	for _, picture := range film.Image {
		picture.Palette = p.palette
	}
	size := film.Image[0].Rect.Max
	film.Config = image.Config{ColorModel: p.palette, Width: size.X, Height: size.Y}
	var out bytes.Buffer
	if err := gif.EncodeAll(&out, &film); err != nil {
		return nil, err
	}
	if out.Len() >= limit {
		return nil, fmt.Errorf("the %d frames take %d bytes, and must take under %d", len(frames), out.Len(), limit)
	}
	return out.Bytes(), nil
}

// A painter turns cells into pixels. Its palette grows to hold exactly the colours that it is given, so nothing is dithered.
type painter struct {
	face    typeface
	palette color.Palette // the first is transparent
	tiles   map[cell][]uint8
}

// paint draws the cells that differ from before, and leaves the rest transparent. With nothing before, it draws all.
func (p *painter) paint(cells, before grid) (*image.Paletted, error) {
	picture := image.NewPaletted(image.Rect(0, 0, columns*cellWidth+2*margin, len(cells)*cellHeight+2*margin), p.palette)
	changed := image.Rectangle{}
	if before == nil {
		changed = picture.Rect
		draw.Draw(picture, changed, image.NewUniform(background), image.Point{}, draw.Src)
	}
	for y, row := range cells {
		for x, c := range row {
			if before != nil && c == before[y][x] {
				continue
			}
			tile, err := p.tile(c)
			if err != nil {
				return nil, err
			}
			area := image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(margin+x*cellWidth, margin+y*cellHeight))
			for line := range cellHeight {
				copy(picture.Pix[picture.PixOffset(area.Min.X, area.Min.Y+line):], tile[line*cellWidth:][:cellWidth])
			}
			changed = changed.Union(area)
		}
	}
	if changed.Empty() {
		changed = image.Rect(0, 0, 1, 1) // a GIF's frame cannot be empty
	}
	return picture.SubImage(changed).(*image.Paletted), nil
}

// tile returns a cell's pixels, as indexes of the palette.
func (p *painter) tile(c cell) ([]uint8, error) {
	if tile, ok := p.tiles[c]; ok {
		return tile, nil
	}
	shape, err := p.face.shape(c.char, c.bold)
	if err != nil {
		return nil, err
	}
	var tile []uint8
	for _, cover := range shape.Pix {
		shade := (int(cover)*shades + 0x7f) / 0xff
		mix := func(fg, bg uint8) uint8 { return uint8((int(fg)*shade + int(bg)*(shades-shade)) / shades) }
		var mixed color.Color = color.RGBA{mix(c.fg.R, c.bg.R), mix(c.fg.G, c.bg.G), mix(c.fg.B, c.bg.B), 0xff}
		if !slices.Contains(p.palette, mixed) {
			p.palette = append(p.palette, mixed)
		}
		tile = append(tile, uint8(slices.Index(p.palette, mixed)))
	}
	if len(p.palette) > 256 {
		return nil, errors.New("the screens have more colours than a GIF can hold")
	}
	p.tiles[c] = tile
	return tile, nil
}
