package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// outputFile is a flag that names a file to write. Such flags are checked and closed together.
type outputFile struct {
	kind     string // what the flag writes, for a message
	isOwn    func(content io.Reader) bool
	openPath func(path string) (*os.File, error)
	dash     bool // "-" stands for standard output

	flag, path string
	opened     *os.File
}

func (o *outputFile) add(cmd *cobra.Command, name, usage string) {
	o.flag = "--" + name
	cmd.Flags().Var(o, name, usage)
	completeFlag(cmd, name, completeFiles)
}

func (o *outputFile) Type() string          { return "file" }
func (o *outputFile) String() string        { return o.path }
func (o *outputFile) Set(path string) error { o.path = path; return nil }

// open returns nil if no file was asked for. The command's own stream is shared and not opened again,
// or the two would write over each other.
func (o *outputFile) open(env environment) (_ io.Writer, err error) {
	switch stream := ownStream(env, o.path); {
	case o.path == "":
		return nil, nil
	case o.isDash():
		return env.stdout, nil
	case stream != nil:
		return stream, nil
	case o.opened != nil:
		return o.opened, nil
	}
	if o.opened, err = o.openPath(o.path); err != nil {
		return nil, fmt.Errorf("%s: %w", o.flag, err)
	}
	return o.opened, nil
}

func (o *outputFile) isDash() bool { return o.dash && o.path == "-" }

// outputsOf returns the files that flags name, in order of the flags' names.
func outputsOf(set *pflag.FlagSet) (outputs []*outputFile) {
	set.VisitAll(func(f *pflag.Flag) {
		if o, ok := f.Value.(*outputFile); ok && o.path != "" && !o.isDash() {
			outputs = append(outputs, o)
		}
	})
	slices.SortFunc(outputs, func(a, b *outputFile) int { return cmp.Compare(a.flag, b.flag) })
	return outputs
}

func closeOutputs(set *pflag.FlagSet) (err error) {
	for _, o := range outputsOf(set) {
		if o.opened != nil {
			err = errors.Join(err, o.opened.Close())
		}
	}
	return err
}

// checkOutputs holds every flag that writes a file to one rule. It may create a file, or write to an empty one, a stream
// or one of its own kind, and nothing else in the command may use that file. The check itself writes nothing.
func checkOutputs(env environment, set *pflag.FlagSet, inputs []string) error {
	outputs := slices.DeleteFunc(outputsOf(set), func(o *outputFile) bool { return isStream(env, o.path) })
	for i, o := range outputs {
		for _, other := range outputs[:i] {
			if sameFile(o.path, other.path) {
				return usagef("%s and %s both name %s. Give each a file of its own", other.flag, o.flag, o.path)
			}
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(o.path, input) }) {
			return usagef("%s would write to %s, which this command reads. Name another file", o.flag, o.path)
		}
		if err := o.checkContent(); err != nil {
			return fmt.Errorf("%s: %w", o.flag, err)
		}
	}
	return nil
}

func (o *outputFile) checkContent() error {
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
	return fmt.Errorf("%s exists and is not %s, so headroom left it alone. %s takes the file to write: name a new one", o.path, o.kind, o.flag)
}

// isStream reports whether a path is a terminal, a pipe or the like. So is a name such as /dev/stderr
// for one of the command's own streams, even when the shell has sent that to a file.
func isStream(env environment, path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0 || ownStream(env, path) != nil
}

// ownStream returns standard error or output if a path leads to it, and otherwise nil.
func ownStream(env environment, path string) *os.File {
	named, err := os.Stat(path)
	for _, stream := range []io.Writer{env.stderr.out, env.stdout} {
		if file, ok := stream.(*os.File); ok && err == nil {
			if info, err := file.Stat(); err == nil && os.SameFile(named, info) {
				return file
			}
		}
	}
	return nil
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
