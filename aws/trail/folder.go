package trail

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// place is a file or a folder by two paths: the one that led to it, and the one with no link in it.
type place struct{ path, real string }

// walk lists all that lies in a folder or is linked from it, once each.
type walk struct {
	ctx    context.Context
	root   place
	seen   map[string]bool // by real path
	links  []place         // are followed last, so that a file goes by its own name if it can
	inputs []*input
}

// listFolder returns the files of a folder. What it cannot look into is listed too, as an input that has failed.
func listFolder(ctx context.Context, path string) []*input {
	w := &walk{ctx: ctx, seen: map[string]bool{}}
	resolved, err := realPath(path)
	if err != nil {
		w.fail(path, cause(err))
		return w.inputs
	}
	w.root = place{path, resolved}
	w.visit(w.root)
	for i := 0; i < len(w.links); i++ {
		w.follow(w.links[i])
	}
	return w.inputs
}

// realPath resolves links before it takes out any "..", which leads elsewhere behind a link.
func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) && filepath.VolumeName(path) == "" && !os.IsPathSeparator(path[0]) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = inside(here, path)
	}
	return filepath.EvalSymlinks(path)
}

func (w *walk) visit(p place) {
	if w.seen[p.real] || w.ctx.Err() != nil {
		return
	}
	w.seen[p.real] = true
	switch info, err := os.Stat(p.path); {
	case err != nil:
		w.fail(p.path, cause(err))
	case info.IsDir():
		w.enter(p)
	case info.Mode().IsRegular():
		w.inputs = append(w.inputs, &input{path: p.path, size: info.Size(), found: true})
	default: // to open a pipe is to wait for its writer
		w.passOver(p.path, "it is a pipe, a socket or a device. To read it, name it on the command line")
	}
}

func (w *walk) enter(folder place) {
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		w.fail(folder.path, cause(err))
	}
	for _, entry := range entries {
		switch p := (place{inside(folder.path, entry.Name()), inside(folder.real, entry.Name())}); {
		case entry.Name() == ".git":
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, p)
		default:
			w.visit(p)
		}
	}
}

// inside is filepath.Join but for its cleaning, which is wrong for a ".." behind a link.
func inside(folder, name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(folder, separator) + separator + name
}

func (w *walk) follow(link place) {
	_, err := os.Stat(link.path) // which words a loop of links better
	var target string
	if err == nil {
		target, err = filepath.EvalSymlinks(link.real)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		w.fail(link.path, errors.New("it is a link to a file that does not exist. Restore that file, or remove the link"))
	case err != nil:
		w.fail(link.path, fmt.Errorf("it is a link that cannot be followed (%w). Repair or remove the link", cause(err)))
	case w.seen[target]:
	case strings.HasPrefix(w.root.real, inside(target, "")): // it would bring in all that lies beside what was named
		w.passOver(link.path, "it is a link to a folder above the one that you named. To read that folder, name it on the command line")
	default:
		w.visit(place{link.path, target})
	}
}

func (w *walk) fail(path string, why error) {
	w.inputs = append(w.inputs, &input{path: path, result: failed(why)})
}

// passOver lists what is not read, and counts as damaged only if it is named as data.
func (w *walk) passOver(path, why string) {
	w.inputs = append(w.inputs, &input{path: path, found: true, result: passedOver(errors.New(why))})
}
