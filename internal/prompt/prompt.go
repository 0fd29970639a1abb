// Package prompt asks the user a question on standard error, and reads the answer from standard input.
package prompt

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/muesli/cancelreader"
	"golang.org/x/term"
)

// longestLine ends the read of an input that is no answer.
const longestLine = 1024

// Attended reports whether someone can see a question and answer it.
func Attended() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Ask returns the line that is typed, or "" if none is. The read ends with ctx, or it would take the console's next keys.
func Ask(ctx context.Context, question string) string {
	var input io.Reader = os.Stdin // a file cannot be polled, and keeps nobody waiting
	if polled, err := cancelreader.NewReader(os.Stdin); err == nil {
		defer polled.Close()
		defer context.AfterFunc(ctx, func() { polled.Cancel() })()
		input = polled
	} else if isTerminal(os.Stdin) {
		return ""
	}
	fmt.Fprint(os.Stderr, question)
	line, err := readLine(input)
	if err != nil || !isTerminal(os.Stdin) { // no new line was echoed
		fmt.Fprintln(os.Stderr)
	}
	return strings.TrimSpace(line)
}

// readLine reads no further than the line's end, since the next line is for the next prompt.
func readLine(input io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); len(line) < longestLine; line = append(line, next[0]) {
		if _, err := io.ReadFull(input, next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
	return "", io.ErrShortBuffer
}
