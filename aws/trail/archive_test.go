package trail

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
)

func zipOf(files map[string]string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, _ := w.Create(name)
		_, _ = io.WriteString(member, files[name])
	}
	w.Close()
	return out.String()
}

func tarOf(files map[string]string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	_ = w.WriteHeader(&tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: "elsewhere"})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))})
		_, _ = io.WriteString(w, files[name])
	}
	w.Close()
	return out.String()
}

func readFile(t *testing.T, text string) (*received, error) {
	t.Helper()
	var got received
	return &got, ReadFiles(t.Context(), []string{filepath.Join(folder(t, map[string]string{"saved": text}), "saved")}, Options{}, got.add)
}

func TestAnArchiveReadsAsAFolder(t *testing.T) {
	all := fixtures(9)
	all[8].padding = maxHeldMember
	members := map[string]string{
		"a/1.json.gz": zipped(deliveryFile(all[:3])), "a/2.csv": consoleCSV(all[3:6], ',', "2006-01-02 15:04:05"), "../3": jsonLines(all[6:]) + "noise",
		"__MACOSX/a/._1.json.gz": "\x00\x05\x16\x07", "readme.txt": "From the ticket.",
	}
	for name, text := range map[string]string{
		"zip": zipOf(members), "tar": tarOf(members), "tar.gz": zipped(tarOf(members)), "zip.gz": zipped(zipOf(members)),
		"nested": zipOf(map[string]string{"inner": tarOf(map[string]string{"innermost": zipOf(members)})}),
	} {
		fromFile, err := readFile(t, text)
		if err != nil {
			t.Fatal(name, err)
		}
		for _, got := range []*received{fromFile, readText(t, text)} {
			if !slices.Equal(slices.Sorted(slices.Values(got.ids())), keptIDs(all)) || got.Input != (model.Input{Records: 9, Malformed: 1}) || len(got.Extents) != 3 {
				t.Errorf("%s: got %q, %+v, %v", name, got.ids(), got.Input, got.Extents)
			}
			got.wantWarning(t, "/../3 was not read at line 4", "2 unrelated files")
		}
	}
}

func TestACutOffTarKeepsWhatCameBefore(t *testing.T) {
	all := fixtures(6)
	whole := tarOf(map[string]string{"1": jsonLines(all[:3]), "2": jsonLines(all[3:])})
	const magicAt = 257
	second := strings.LastIndex(whole, "ustar") - magicAt
	for cut, want := range map[int][]fixture{
		strings.Index(whole, all[4].id()): all[:4], second + magicAt: all[:3],
		second: all[:3], second - 1: all[:3], // between two members, and in the padding before that
	} {
		got := readText(t, whole[:cut])
		if got.wantWarning(t, "cut off"); !slices.Equal(slices.Sorted(slices.Values(got.ids())), keptIDs(want)) || got.Input.Malformed != 1 {
			t.Errorf("got %q, %+v, %q", got.ids(), got.Input, got.Warnings)
		}
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	sound := zipOf(map[string]string{"a": jsonLines(fixtures(1))})
	deep, bomb := sound, "x"
	for range 8 {
		deep = zipOf(map[string]string{"a": deep})
	}
	for range 5 {
		copies := map[string]string{}
		for i := range 16 {
			copies[fmt.Sprint(i)] = bomb
		}
		bomb = zipOf(copies)
	}
	for _, test := range []struct{ text, reason string }{
		{sound[:len(sound)-30], "index is cut off or damaged"},
		{zipOf(nil), "no files"},
		{zipOf(map[string]string{"[Content_Types].xml": "<a/>"}), "save that as CSV"},
		{deep, "limit of 8 archives"},
		{bomb, "512 MiB of files in the archive that hold no record"},
		{zipped("PK\x03\x04" + strings.Repeat("a", maxHeldZip)), "over 32 MiB"},
	} {
		if _, err := readFile(t, test.text); err == nil || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("got %v, want %q", err, test.reason)
		}
	}
}
