package main

import (
	"errors"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// quiet is the silence that ends a redraw, which may arrive in several pieces.
const quiet = 30 * time.Millisecond

var (
	foreground = color.RGBA{0xdd, 0xe1, 0xe6, 0xff}
	background = color.RGBA{0x12, 0x14, 0x18, 0xff}

	errEnded   = errors.New("the program ended")
	errTimeout = errors.New("it did not happen in time")
)

// A cell is one character on screen.
type cell struct {
	char   rune
	fg, bg color.RGBA
	bold   bool
}

// A grid is rows of cells.
type grid [][columns]cell

func (g grid) String() string {
	var text strings.Builder
	for _, row := range g {
		for _, c := range row {
			text.WriteRune(c.char)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// A terminal is a program on a pseudo-terminal, and the screen that it has drawn.
type terminal struct {
	cmd      *exec.Cmd
	tty      *os.File
	emulator *vt.Emulator
	output   chan []byte // closed when the program ends
}

func startTerminal(cmd *exec.Cmd) (*terminal, error) {
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, err
	}
	t := &terminal{cmd: cmd, tty: tty, emulator: vt.NewEmulator(columns, rows), output: make(chan []byte)}
	t.emulator.SetDefaultBackgroundColor(background)
	t.emulator.SetBackgroundColor(background)
	go io.Copy(tty, t.emulator) //nolint:errcheck // answers the program's queries, such as for the background, while it runs
	go func() {
		defer close(t.output)
		for {
			piece := make([]byte, 1<<16)
			n, err := tty.Read(piece)
			if err != nil {
				return
			}
			t.output <- piece[:n]
		}
	}()
	return t, nil
}

func (t *terminal) close() {
	_ = t.cmd.Process.Kill() // it may have ended
	for range t.output {     //nolint:revive // lets the reader finish
	}
	_ = t.cmd.Wait()
	t.tty.Close()
}

func (t *terminal) press(key string) error {
	_, err := t.tty.WriteString(key)
	return err
}

// awaitRedraw returns when the program has changed the screen's text, and has stopped writing.
func (t *terminal) awaitRedraw(timeout <-chan time.Time) error {
	before := t.emulator.String()
	var settled <-chan time.Time
	for {
		select {
		case piece, running := <-t.output:
			if !running {
				return errEnded
			}
			if _, err := t.emulator.Write(piece); err != nil {
				return err
			}
			settled = time.After(quiet)
		case <-settled:
			if t.emulator.String() != before {
				return nil
			}
		case <-timeout:
			return errTimeout
		}
	}
}

func (t *terminal) screen() grid {
	g := make(grid, rows)
	for y := range g {
		for x := range columns {
			g[y][x] = cellOf(t.emulator.CellAt(x, y))
		}
	}
	return g
}

func cellOf(from *uv.Cell) cell {
	c := cell{char: []rune(from.Content + " ")[0], fg: foreground, bg: background, bold: from.Style.Attrs&uv.AttrBold != 0}
	if from.Style.Fg != nil {
		c.fg = color.RGBAModel.Convert(from.Style.Fg).(color.RGBA)
	}
	if from.Style.Bg != nil {
		c.bg = color.RGBAModel.Convert(from.Style.Bg).(color.RGBA)
	}
	if from.Style.Attrs&uv.AttrReverse != 0 {
		c.fg, c.bg = c.bg, c.fg
	}
	return c
}
