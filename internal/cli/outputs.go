package cli

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/headroom/headroom/aws/trail"
)

// output is a file that a flag asks to have written.
type output struct {
	flag, path string
	kind       string // what the flag writes, for a message
	isOwn      func(content io.Reader) bool
}

func (inv *invocation) outputs() []output {
	all := []output{
		{"--debug", inv.debugFile, "a debug log", isDebugLog},
		{"--record", inv.recordFile, "an uncompressed recording", trail.IsRecording},
	}
	if inv.demo.export != "-" {
		all = append(all, output{"--export", inv.demo.export, "an unchanged export of the demo", isDemoExport})
	}
	return slices.DeleteFunc(all, func(o output) bool { return o.path == "" })
}

// checkOutputs holds every flag that writes a file to one rule. It may create a file, or write to an empty one, a stream
// or one of its own kind, and nothing else in the command may use that file. The check itself writes nothing.
func (inv *invocation) checkOutputs(inputs []string) error {
	outputs := slices.DeleteFunc(inv.outputs(), func(o output) bool { return inv.isStream(o.path) })
	for i, o := range outputs {
		for _, other := range outputs[:i] {
			if sameFile(o.path, other.path) {
				return usagef("%s and %s both name %s; give each a file of its own", other.flag, o.flag, o.path)
			}
		}
		if slices.ContainsFunc(append([]string{inv.configFile}, inputs...), func(input string) bool { return sameFile(o.path, input) }) {
			return usagef("%s would write to %s, which this command reads; name another file", o.flag, o.path)
		}
		if err := o.checkContent(); err != nil {
			return fmt.Errorf("%s: %w", o.flag, err)
		}
	}
	return nil
}

func (o output) checkContent() error {
	info, err := os.Stat(o.path)
	if err != nil || (info.Mode().IsRegular() && info.Size() == 0) {
		return nil // nothing to lose; opening it reports any fault
	}
	if info.Mode().IsRegular() {
		file, err := os.Open(o.path)
		if err != nil {
			return err
		}
		defer file.Close()
		if o.isOwn(file) {
			return nil
		}
	}
	return fmt.Errorf("%s exists and is not %s, so it was left as it is. %s takes the file to write; name a new one", o.path, o.kind, o.flag)
}

// isStream reports whether a path is a terminal, a pipe or the like. So is a name such as /dev/stderr
// for one of the command's own streams, even when the shell has sent that to a file.
func (inv *invocation) isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0 || inv.ownStream(path) != nil
}

// ownStream returns standard error or output if a path leads to it, and otherwise nil.
func (inv *invocation) ownStream(path string) *os.File {
	named, err := os.Stat(path)
	for _, stream := range []io.Writer{inv.stderr.out, inv.stdout} {
		if file, ok := stream.(*os.File); ok && err == nil {
			if info, err := file.Stat(); err == nil && os.SameFile(named, info) {
				return file
			}
		}
	}
	return nil
}

// openOutput opens a file that checkOutputs has allowed, until the command ends. The command's own stream
// is shared and not opened again, or the two would write over each other.
func (inv *invocation) openOutput(path string, open func(path string) (*os.File, error)) (*os.File, error) {
	if stream := inv.ownStream(path); stream != nil {
		return stream, nil
	}
	file, err := open(path)
	if err == nil {
		inv.atExit = append(inv.atExit, file.Close)
	}
	return file, err
}

// sameFile reports whether two paths lead to one file, or would once it is created.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return cmp.Or(errA, errB) == nil && os.SameFile(infoA, infoB)
	}
	folderA, nameA := filepath.Split(linkTarget(a))
	folderB, nameB := filepath.Split(linkTarget(b))
	infoA, errA = os.Stat(folderA + ".")
	infoB, errB = os.Stat(folderB + ".")
	return nameA == nameB && cmp.Or(errA, errB) == nil && os.SameFile(infoA, infoB)
}

// linkTarget follows links to a file that need not exist, which filepath.EvalSymlinks does not.
func linkTarget(path string) string {
	const mostLinks = 40 // ends a loop of links
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target
		}
		path = target
	}
	return path
}
