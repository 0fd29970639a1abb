//go:build unix

package trail

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/headroom/headroom/model"
)

func link(t *testing.T, dir string, targets map[string]string) {
	t.Helper()
	for name, target := range targets {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
}

func readFolder(t *testing.T, path string) *received {
	t.Helper()
	var got received
	if err := ReadFiles(t.Context(), []string{path}, Options{}, got.add); err != nil {
		t.Fatal(err)
	}
	return &got
}

func TestLinksAreFollowedAndEachFileIsReadOnce(t *testing.T) {
	all := fixtures(12)
	dir := folder(t, map[string]string{
		"named/sub/1.json": jsonLines(all[:3]), "away/deep/2.json": jsonLines(all[3:6]), "3.json": jsonLines(all[6:9]), "beside.json": jsonLines(all[9:]),
	})
	link(t, dir, map[string]string{
		"named/a": "../away", "named/b": filepath.Join(dir, "away"), "named/0": "../away/deep", "named/again": "sub",
		"named/x.json": "../3.json", "named/y.json": "x.json", "named/latest": "sub/1.json",
		"named/self": ".", "named/sub/up": "..", "away/deep/back": "../../named", "named/above": "..", "named/root": "/", "door": "named/sub",
	})
	t.Chdir(filepath.Join(dir, "door"))
	for _, path := range []string{dir + "/named", dir + "/named/", dir + "/door/..", "..", "up"} {
		got := readFolder(t, path)
		if !slices.Equal(slices.Sorted(slices.Values(got.ids())), keptIDs(all[:9])) || got.Input != (model.Input{Records: 9}) {
			t.Errorf("%s: got %q, %+v, %q", path, got.ids(), got.Input, got.Warnings)
		}
		got.wantWarning(t, "Skipped 2 unrelated files", "above")
	}
}

func TestWhatCannotBeReadInAFolderIsDamage(t *testing.T) {
	for name, add := range map[string]func(path string) error{
		"dangling":    func(path string) error { return os.Symlink("unmounted", path) },
		"circle":      func(path string) error { return os.Symlink(path, path) },
		"pipe.json":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"day.json.xz": func(path string) error { return os.WriteFile(path, []byte("\xfd7zXZ\x00\x00"), 0o600) },
		"day.csv.br":  func(path string) error { return os.WriteFile(path, []byte("\x1b\x00\x02\x9f"), 0o600) },
		"day":         func(path string) error { return os.WriteFile(path, []byte("\x04\x22\x4d\x18\x00"), 0o600) },
	} {
		dir := folder(t, map[string]string{"1.json": jsonLines(fixtures(2))})
		if err := add(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		got := readFolder(t, dir)
		if got.wantWarning(t, name+" was not read"); got.Input != (model.Input{Records: 2, Malformed: 1}) {
			t.Errorf("%s: got %+v", name, got.Input)
		}
	}
}

func TestASubfolderThatCannotBeEnteredIsDamage(t *testing.T) {
	const nobody = 65534
	dir := folder(t, map[string]string{"1.json": jsonLines(fixtures(2)), "shut/2.json": "[]", "listed/3.json": "[]"})
	t.Cleanup(func() { _, _ = os.Chmod(dir+"/shut", 0o700), os.Chmod(dir+"/listed", 0o700) })
	for path, mode := range map[string]os.FileMode{filepath.Dir(dir): 0o755, dir: 0o755, dir + "/1.json": 0o644, dir + "/shut": 0, dir + "/listed": 0o444} {
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
	}
	if os.Geteuid() == 0 { // whom no mode keeps out
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("cannot act as another user: %v", err)
		}
		defer func() { _ = syscall.Seteuid(0) }()
		if _, err := os.Stat(dir); err != nil {
			t.Skipf("another user cannot reach the temporary folder: %v", err)
		}
	}
	got := readFolder(t, dir)
	if got.wantWarning(t, "shut was not read: permission denied", "3.json was not read"); got.Input != (model.Input{Records: 2, Malformed: 2}) {
		t.Errorf("got %+v", got.Input)
	}
}
