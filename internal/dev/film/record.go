package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

// shortestFrame bounds the number of frames, and so the file's size.
const shortestFrame = 400 * time.Millisecond

// A scene presses a key, films the screen until it says something, and holds that picture.
type scene struct {
	title, caption string        // shown under the terminal
	key            string        // none if empty
	until          string        // a regular expression
	lead           time.Duration // what the wait for it takes in the film; 0 leaves the wait out
	hold           time.Duration
}

// A frame is a picture in the film. Its time comes from the story, so a slow machine does not make a slow film.
type frame struct {
	cells grid
	shown time.Duration
}

// record runs the program through the story. It gives up on a scene that lasts longer than patience.
func record(cmd *exec.Cmd, story []scene, patience time.Duration) ([]frame, error) {
	term, err := startTerminal(cmd)
	if err != nil {
		return nil, err
	}
	defer term.close()
	var frames []frame
	for _, s := range story {
		shot, err := s.shoot(term, captionOf(s, story), time.After(patience))
		if err != nil {
			return nil, fmt.Errorf("waiting for %q: %w. The screen says:\n%s", s.until, err, term.screen())
		}
		frames = append(frames, shot...)
	}
	return frames, nil
}

func (s scene) shoot(term *terminal, caption grid, timeout <-chan time.Time) ([]frame, error) {
	until := regexp.MustCompile(s.until)
	if err := term.press(s.key); err != nil {
		return nil, err
	}
	var wait []grid
	for {
		if err := term.awaitRedraw(timeout); err != nil {
			return nil, err
		}
		screen := term.screen()
		cells := slices.Concat(screen, caption)
		if until.MatchString(screen.String()) {
			return append(timeLapse(wait, s.lead), frame{cells, s.hold}), nil
		}
		wait = append(wait, cells)
	}
}

// timeLapse spreads the screens over a length of time, and leaves some out if they are too many.
func timeLapse(screens []grid, length time.Duration) []frame {
	frames := make([]frame, min(len(screens), int(length/shortestFrame)))
	for i := range frames {
		frames[i] = frame{screens[i*len(screens)/len(frames)], length / time.Duration(len(frames))}
	}
	return frames
}
