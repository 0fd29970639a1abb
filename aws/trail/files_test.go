package trail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestASyncedFolder(t *testing.T) {
	all := fixtures(9)
	dir := folder(t, map[string]string{
		"CloudTrail/a/1.json.gz":       zipped(deliveryFile(all[:3])),
		"CloudTrail/b/2.json.gz":       deliveryFile(all[3:6]), // a browser unzips without renaming
		"CloudTrail/b/3.json.gz":       zipped(deliveryFile(nil)),
		"CloudTrail/b/lost.json.gz":    "\x00\x01\x02",
		"CloudTrail-Digest/1.json.gz":  zipped(`{"awsAccountId":"1","digestStartTime":"2026-03-14T09:00:00Z","logFiles":[]}`),
		"CloudTrail-Insight/1.json.gz": zipped(`{"Records":[{"eventVersion":"1.07","eventTime":"2020-01-01T00:00:00Z","eventCategory":"Insight"}]}`),
		"notes.txt":                    "see {this}\n",
		"package.json":                 `{"version":"1.0","name":"x"}`,
		"calendar.json":                `{"events":["lunch",3]}`,
		"app.log.csv":                  "time,message\n1,started\n",
		"costs.csv":                    "service,cost\necs,3\n",
		".DS_Store":                    "\x00\x00\x00\x01Bud1",
	})
	var got received
	var done, total int64
	options := Options{Stdin: strings.NewReader(jsonLines(all[6:])), Progress: func(d, t int64) { done, total = d, t }}
	if err := ReadFiles(t.Context(), []string{dir, "-"}, options, got.add); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(slices.Sorted(slices.Values(got.ids())), keptIDs(all)) || got.Input != (model.Input{Records: 9, Malformed: 1}) || got.Covered.From != testStart {
		t.Errorf("got %q, %+v, %v, %q", got.ids(), got.Input, got.Covered, got.Warnings)
	}
	got.wantWarning(t, "lost.json.gz was not read", "unrelated files")
	if total != 0 {
		t.Errorf("with standard input the total is %d", total)
	}
	if err := ReadFiles(t.Context(), []string{filepath.Join(dir, "CloudTrail")}, options, got.add); err != nil || done != total || done == 0 {
		t.Errorf("progress ended at %d of %d: %v", done, total, err)
	}
}

func TestNothingReadableIsAnErrorThatNamesTheFile(t *testing.T) {
	for text, reason := range map[string]string{
		"":                             "empty",
		"dear diary":                   "none of the formats",
		`{"name":"x"}`:                 "1 unrelated JSON value",
		`{"Records":[{"eventVersion":`: "cut off",
		"\x1f\x8b\x08":                 "cut off",
		"PK\x03\x04":                   "zip archive",
	} {
		path := filepath.Join(folder(t, map[string]string{"saved": text}), "saved")
		err := ReadFiles(t.Context(), []string{path}, Options{}, new(received).add)
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%q gives %v, want %q", text, err, reason)
		}
	}
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		if err := ReadFiles(t.Context(), []string{path}, Options{}, new(received).add); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gives %v", path, err)
		}
	}
}

func TestInputWithoutECSCallsSaysWhatItHolds(t *testing.T) {
	for text, holds := range map[string]string{
		fixtures(3)[2].json():                               "only 1 other record (1 from ec2.amazonaws.com)",
		`{"events":[{"logStreamName":"s","message":"up"}]}`: "only 1 other log message",
		`{"Events": []}`:                                    "and no other records",
		"[]":                                                "and no other records",
		"eventtime,eventsource,eventname\n":                 "and no other records",
	} {
		var got received
		if err := ReadFiles(t.Context(), []string{"-"}, Options{Stdin: strings.NewReader(text)}, got.add); err != nil {
			t.Error(err)
		}
		got.wantWarning(t, "standard input holds no ECS calls, "+holds)
	}
}

func TestWarningsAreCapped(t *testing.T) {
	files := map[string]string{}
	for i := range 50 {
		files[fmt.Sprint(i)] = jsonLines(fixtures(1)) + "noise"
	}
	var got received
	if err := ReadFiles(t.Context(), []string{folder(t, files)}, Options{}, got.add); err != nil {
		t.Fatal(err)
	}
	if got.wantWarning(t, "30 more warnings"); got.Input.Malformed != 50 || len(got.Warnings) != maxWarnings+1 {
		t.Errorf("got %+v and %d warnings", got.Input, len(got.Warnings))
	}
}

func TestCancellingEndsABlockedRead(t *testing.T) {
	stdin, typist := io.Pipe()
	defer typist.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(typist, "{")
		cancel()
	}()
	if err := ReadFiles(ctx, []string{"-"}, Options{Stdin: stdin}, new(received).add); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestACaveatIsGivenOnceAndNamesAFile(t *testing.T) {
	const caveat = " has no Region column"
	all := fixtures(2)
	rows := selection(all, ',', selected)
	readTogether(t, jsonLines(all), rows).wantWarning(t, "1.json"+caveat)
	got := readTogether(t, jsonLines(all), rows, rows, rows)
	if got.wantWarning(t, "1.json, like 2 other files,"+caveat); strings.Count(strings.Join(got.Warnings, ""), caveat) != 1 {
		t.Errorf("got %q", got.Warnings)
	}
	var found received
	if err := ReadFound(t.Context(), "s3://trail/a.csv", strings.NewReader(rows), found.add); err != nil {
		t.Fatal(err)
	}
	found.wantWarning(t, "An export"+caveat)
}
