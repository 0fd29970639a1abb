package draw

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		in    Line
		width int
		want  string
	}{
		{Text(Plain, "slow traefik-task down"), 14, "slow|traefik-task|down"},
		{Text(Plain, "stop ").Add(Bold, "airflow").Add(Plain, "'s poll"), 13, "stop|airflow's|poll"},
		{Text(Plain, "id 0123456789"), 4, "id|0123|4567|89"},
		{Text(Plain, "監視ロール"), 5, "監視|ロー|ル"},
		{Text(Plain, ""), 5, ""},
	} {
		if got := plainText(c.in.Wrap(c.width)...); got != c.want {
			t.Errorf("wrap(%d) = %q, want %q", c.width, got, c.want)
		}
	}
}

func TestFitNeverSplitsAWideCharacter(t *testing.T) {
	for width, want := range []string{"", "…", "… ", "監…", "監… ", "監視…", "監視ロ", "監視ロ "} {
		if got := plainText(Text(Plain, "監視ロ").Fit(width)); got != want {
			t.Errorf("fit(%d) = %q, want %q", width, got, want)
		}
	}
}

func plainText(rows ...Line) string {
	return strings.ReplaceAll(ansi.Strip(NewTheme(false).Render(rows)), "\n", "|")
}
