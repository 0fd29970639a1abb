// Command film records the README's animation. It plays the demo in a pseudo-terminal, presses the keys of a story, and
// writes what the screen showed as a GIF. If the story does not happen, or the GIF is too large, it fails and writes nothing.
//
// Usage: film HEADROOM OUTPUT.gif
package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

const (
	maxBytes = 1_000_000
	patience = 2 * time.Minute // for one scene
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: film HEADROOM OUTPUT.gif")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "film:", err)
		os.Exit(1)
	}
}

func run(headroom, output string) error {
	// An empty home keeps the user's settings out of the picture.
	home, err := os.MkdirTemp("", "film")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	cmd := exec.Command(headroom, "demo")
	cmd.Env = []string{"HOME=" + home, "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8"}
	frames, err := record(cmd, story, patience)
	if err != nil {
		return err
	}
	film, err := encode(frames, maxBytes)
	if err != nil {
		return err
	}
	var length time.Duration
	for _, f := range frames {
		length += f.shown
	}
	fmt.Printf("%s: %d frames, %.0f s, %d bytes\n", output, len(frames), length.Seconds(), len(film))
	return os.WriteFile(output, film, 0o644)
}
