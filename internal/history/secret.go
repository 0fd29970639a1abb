package history

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	secretFile = "mask-secret"
	// The heading also keeps the secret out of a message that quotes the first line of a file given as input.
	secretHeading = "# The secret behind the masks in headroom's reports and recordings\n# Keep it private\n"
)

// NewSecret returns a random secret for masks.
func NewSecret() []byte { return []byte(rand.Text()) }

// Secret returns the secret for masks that is kept in the history's folder. It makes one if there is none,
// and runs that do so at once all get the same. Trimming the history never removes it.
func Secret(dir string) ([]byte, error) {
	path := filepath.Join(dir, secretFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = publish(path, fmt.Appendf(nil, "%s%s\n", secretHeading, NewSecret())); err == nil || errors.Is(err, fs.ErrExist) {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	const shortest = 26 // 128 bits, as NewSecret writes them
	text = bytes.TrimSpace(text)
	secret := text[bytes.LastIndexByte(text, '\n')+1:]
	if len(secret) < shortest || secret[0] == '#' {
		return nil, fmt.Errorf("%s is damaged. Delete it, and headroom will make a new one", path)
	}
	return secret, nil
}

// publish creates a file for its owner alone, unless it exists. Nobody sees it before it is whole.
func publish(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	fill := func(file *os.File) error {
		_, err := file.Write(content)
		return errors.Join(err, file.Sync(), file.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+secretFile+"-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := fill(draft); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some file systems have no links. There a run may find the file still empty, and do without it.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return fill(file)
}
