package history

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestRunsThatStartAtOnceShareOneSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state", "headroom")
	secrets := make([][]byte, 16)
	var runs sync.WaitGroup
	for i := range secrets {
		runs.Go(func() { secrets[i] = must(Secret(dir)) })
	}
	runs.Wait()
	if entries := must(os.ReadDir(dir)); len(entries) != 1 || runtime.GOOS != "windows" && must(entries[0].Info()).Mode() != 0o600 {
		t.Errorf("the folder has %v, and the first has the mode %v", entries, must(entries[0].Info()).Mode())
	}
	muchLater := func() time.Time { return time.Now().AddDate(1, 0, 0) }
	must(Open(Options{Dir: dir, Limits: Limits{Bytes: 1}, Now: muchLater})).Trim()
	kept := must(Secret(dir))
	for _, secret := range secrets {
		if !bytes.Equal(secret, kept) {
			t.Fatal("the runs have different secrets")
		}
	}
	if bytes.Equal(must(Secret(t.TempDir())), kept) {
		t.Error("another history has the same secret")
	}
}

func TestADamagedSecretIsNeitherUsedNorReplaced(t *testing.T) {
	for _, content := range []string{"", secretHeading[:40], secretHeading, secretHeading + "ABC"} {
		path := filepath.Join(t.TempDir(), secretFile)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Secret(filepath.Dir(path)); err == nil || string(must(os.ReadFile(path))) != content {
			t.Errorf("%q gave %v", content, err)
		}
	}
}
