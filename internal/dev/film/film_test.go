//go:build unix

package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

func shell(script string) *exec.Cmd { return exec.Command("sh", "-c", "stty -echo; "+script) }

func screenOf(lines ...string) grid {
	var g grid
	for _, line := range lines {
		row := filled(cell{char: ' ', fg: foreground, bg: background})
		copy(row[:], styled(line, row[0]))
		g = append(g, row)
	}
	return g
}

func TestAStoryPressesItsKeysAndHoldsWhatItWaitedFor(t *testing.T) {
	frames, err := record(shell(`printf '\033[1;38;5;203msick'; read key; printf '\rcured by %s' "$key"; read key`), []scene{
		{title: "Before", until: "sick", hold: time.Second},
		{title: "After", key: "F\n", until: "cured by F", hold: 2 * time.Second},
	}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	if len(frames) != 2 || frames[0].shown != time.Second || frames[1].shown != 2*time.Second {
		t.Fatalf("got %d frames, want one held for 1 s and one for 2 s", len(frames))
	}
	if got, want := frames[0].cells[0][0], (cell{'s', color.RGBA{0xff, 0x5f, 0x5f, 0xff}, background, true}); got != want {
		t.Errorf("the first cell is %v, want %v", got, want)
	}
	if text := frames[1].cells.String(); !strings.Contains(text, "cured by F") || !strings.Contains(text, "Press F") {
		t.Errorf("the last frame lacks the screen or the key:\n%s", text)
	}
}

func TestAStoryThatDoesNotHappenFails(t *testing.T) {
	story := []scene{{until: "cured"}}
	if _, err := record(shell("echo sick; read key"), story, 200*time.Millisecond); !errors.Is(err, errTimeout) {
		t.Errorf("a program that never says it: %v", err)
	}
	if _, err := record(shell("echo sick"), story, time.Minute); !errors.Is(err, errEnded) {
		t.Errorf("a program that ends: %v", err)
	}
}

func TestATimeLapseTakesItsLengthFromAnyNumberOfScreens(t *testing.T) {
	for screens, want := range map[string]string{"ab": "ab", "abcdefgh": "aceg"} {
		var wait []grid
		for _, char := range screens {
			wait = append(wait, screenOf(string(char)))
		}
		var got string
		var length time.Duration
		for _, f := range timeLapse(wait, 4*shortestFrame) {
			got, length = got+string(f.cells[0][0].char), length+f.shown
		}
		if got != want || length != 4*shortestFrame {
			t.Errorf("%s gives %s in %v, want %s in %v", screens, got, length, want, 4*shortestFrame)
		}
	}
}

// play returns the picture that a viewer sees at the end of the frames, and their delays.
func play(t *testing.T, frames ...frame) (*image.RGBA, []int) {
	t.Helper()
	data, err := encode(frames, maxBytes)
	if err != nil {
		t.Fatal(err)
	}
	film, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	seen := image.NewRGBA(film.Image[0].Rect)
	for _, picture := range film.Image {
		draw.Draw(seen, picture.Rect, picture, picture.Rect.Min, draw.Over)
	}
	return seen, film.Delay
}

func TestChangesAddUpToTheLastScreen(t *testing.T) {
	first, last := frame{screenOf("✖ throttled", "▆▆⣿─┤"), time.Second}, frame{screenOf("● ok", "▆▂⠁─┤ more"), time.Second / 2}
	got, delays := play(t, first, last, last)
	if want, _ := play(t, last); !bytes.Equal(got.Pix, want.Pix) {
		t.Error("the film ends on another picture than the last screen")
	}
	if want := []int{100, 50, 50}; !slices.Equal(delays, want) {
		t.Errorf("the delays are %v, want %v", delays, want)
	}
}

func TestBlocksAndBrailleAreDrawnInPlace(t *testing.T) {
	for char, want := range map[string]image.Rectangle{"▂": image.Rect(0, 18, 12, 24), "⠈": image.Rect(7, 1, 10, 4), "⡀": image.Rect(1, 19, 4, 22)} {
		seen, _ := play(t, frame{cells: screenOf(char)})
		var got image.Rectangle
		for y := range cellHeight {
			for x := range cellWidth {
				if seen.RGBAAt(margin+x, margin+y) == foreground {
					got = got.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		if got != want {
			t.Errorf("%s covers %v, want %v", char, got, want)
		}
	}
}

func TestAFilmThatWouldBeWrongIsRefused(t *testing.T) {
	colourful := screenOf("", "", "")
	for i := range 3 * columns {
		colourful[i/columns][i%columns].bg = color.RGBA{uint8(i / columns), uint8(i % columns), 0, 0xff}
	}
	for want, c := range map[string]struct {
		cells grid
		limit int
	}{
		"must take under 100": {screenOf("text"), 100},
		"the font has no":     {screenOf("漢"), maxBytes},
		"more colours":        {colourful, maxBytes},
	} {
		if _, err := encode([]frame{{cells: c.cells}}, c.limit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
