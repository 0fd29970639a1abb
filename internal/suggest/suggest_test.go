package suggest

import "testing"

func TestHint(t *testing.T) {
	names := []string{"report", "replay", "doctor", "completion", "DescribeTasks"}
	for word, want := range map[string]string{
		"reprot":        ` (did you mean "report"?)`,
		"repaly":        ` (did you mean "replay"?)`,
		"comp":          ` (did you mean "completion"?)`,
		"describetasks": ` (did you mean "DescribeTasks"?)`,
		"banana":        "",
		"":              "",
	} {
		if got := Hint(word, names); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
}
