package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// version1 is a recording by the first release.
func version1(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "testdata", "recording-v1.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func fileOf(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "calls")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAppendingAfterAKill(t *testing.T) {
	first := version1(t)
	for cut, kept := range map[string]string{
		"": "", first: first, first + first[:40]: first, first + `{"hea`: first, strings.TrimSpace(first): first,
		first + "my notes": first + "my notes\n", `{"headroom":{"v`: "",
	} {
		path := fileOf(t, cut)
		file, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = file.WriteString("next\n")
		file.Close()
		if got, _ := os.ReadFile(path); string(got) != kept+"next\n" {
			t.Errorf("%q became %q", cut, got)
		}
	}
}

func TestOnlyARecordingIsAppendedTo(t *testing.T) {
	export := `{"eventVersion":"1.11","eventName":"ListTasks","sourceIPAddress":"10.0.0.1"}` + "\n"
	trimmed := `{"eventVersion":"1.11","eventName":"ListTasks"}` + "\n"
	for _, content := range []string{
		"\x1f\x8b\x08" + version1(t), export, export[:30], export + version1(t), trimmed, `{"version":"0","detail-type":"AWS API Call via CloudTrail"}`,
		`{"Records":[]}`, `{"headroom":1.5}`, "{", "\n\nmy notes\n",
	} {
		path := fileOf(t, content)
		_, err := Open(path)
		if after, _ := os.ReadFile(path); err == nil || string(after) != content {
			t.Errorf("%.80q gave %v, and became %.80q", content, err, after)
		}
	}
}
