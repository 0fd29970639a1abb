package ui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

var (
	replay    = Options{Replay: true, Label: "trail.json.gz"}
	simulated = Options{Label: "DEMO", Demo: &Demo{Simulation: new(toldSimulation), Watch: "the next sweep empties this bucket."}}
)

// frames are each screen and each state. A golden file holds one at every size.
var frames = []struct {
	name  string
	world world
	opts  Options
	keys  string
}{
	{"buckets", live, Options{}, ""},
	{"buckets-all", live, simulated, "a"},
	{"buckets-filtered", live, Options{}, "/farg"},
	{"buckets-ascii", live, Options{ASCII: true}, "j"},
	{"detail", live, Options{}, "enter"},
	{"caller", live, Options{}, "enter enter"},
	{"incidents", troubled, Options{}, "i"},
	{"second-fix", live, Options{}, "i 2"},
	{"callers", scalingOut, Options{}, "c"},
	{"lost-launches", failingStarts, Options{}, ""},
	{"launches", scalingOut, Options{}, "u"},
	{"other-service", scalingOut, Options{}, "u j j j"},
	{"trend", live, Options{Trend: weeks}, "t"},
	{"look-alike", troubled, Options{}, "i j"},
	{"plan", live, Options{}, "p"},
	{"accounts", organisation, Options{}, "o"},
	{"data", troubled, Options{}, "d"},
	{"find", live, Options{}, "f " + requestID + " enter"},
	{"help", live, simulated, "?"},
	{"replay", saved, replay, ""},
	{"rewound", organisation, Options{}, "H H H ++"},
	{"caveats", troubled, Options{}, ""},
	{"quiet", quiet, Options{}, ""},
	{"empty", empty, replay, ""},
	{"loading", loading, Options{}, ""},
	{"denied", denied, Options{}, ""},
	{"stale", stale, Options{}, ""},
	{"totals-only", totalsOnly, Options{}, ""},
	{"optional-permission", withoutCloudWatch(live), Options{}, ""},
}

var trailingSpace = regexp.MustCompile(`(?m) +$`)

func TestGoldenFrames(t *testing.T) {
	for _, f := range frames {
		t.Run(f.name, func(t *testing.T) {
			var got string
			for _, size := range []draw.Area{{Width: 60, Height: 16}, {Width: 80, Height: 24}, {Width: 120, Height: 36}, {Width: 200, Height: 60}} {
				screen := open(t, f.world, f.opts, size.Width, size.Height).press(f.keys).screen()
				got += fmt.Sprintf("-- %dx%d --\n%s\n", size.Width, size.Height, trailingSpace.ReplaceAllString(screen, ""))
			}
			path := filepath.Join("testdata", f.name+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got != strings.ReplaceAll(string(want), "\r\n", "\n") {
				t.Errorf("%s differs; if that is meant, run go test ./ui -update. Got:\n%s", path, got)
			}
		})
	}
}

func TestASCIIFramesHoldOnlyASCII(t *testing.T) {
	for _, f := range frames {
		f.opts.ASCII = true
		for _, size := range []draw.Area{{Width: 60, Height: 16}, {Width: 80, Height: 24}, {Width: 120, Height: 36}, {Width: 200, Height: 60}} {
			for _, r := range open(t, f.world, f.opts, size.Width, size.Height).press(f.keys).View().Content {
				if isName := unicode.In(r, unicode.Han, unicode.Katakana) || r == 'ー'; r > unicode.MaxASCII && !isName {
					t.Fatalf("%s at %v draws %q", f.name, size, r)
				}
			}
		}
	}
}

func TestAnyKeysAtAnySizeFillTheWindowExactly(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields("up down left right enter enter esc tab pgdown space backspace a b c d f g G H L i n N o p r s S t u y 2 / ? + - > 7 界")
	rapid.Check(t, func(rt *rapid.T) {
		f := frames[rapid.IntRange(0, len(frames)-1).Draw(rt, "frame")]
		d := open(t, f.world, f.opts, 80, 24).press(f.keys)
		for range 25 {
			size := draw.Area{Width: 1 + rapid.IntRange(0, 2200).Draw(rt, "width")%220, Height: 1 + rapid.IntRange(0, 700).Draw(rt, "height")%70}
			d.send(tea.WindowSizeMsg{Width: size.Width, Height: size.Height})
			rows := strings.Split(d.press(rapid.SampledFrom(words).Draw(rt, "key")).screen(), "\n")
			if len(rows) != size.Height {
				rt.Fatalf("%d rows at %v", len(rows), size)
			}
			for _, row := range rows {
				if ansi.StringWidth(row) != size.Width {
					rt.Fatalf("at %v a row is %d wide: %q", size, ansi.StringWidth(row), row)
				}
			}
		}
	})
}

func TestMissingDataIsNeverGreen(t *testing.T) {
	for name, w := range map[string]world{"denied": denied, "stale": stale, "loading": loading, "empty": empty} {
		d := open(t, w, Options{}, 200, 60).lacks("LIVE")
		for _, row := range d.draw() {
			for _, s := range row {
				if colour := s.Ink & draw.ColourBits; colour == draw.Good || colour == draw.CalmGood {
					t.Errorf("%s shows %q in green", name, s.Text)
				}
			}
		}
	}
}

func TestTypedAndGivenTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "a\x1b]0;title\x07\u202eb"
	d := open(t, live, Options{Label: hostile}, 120, 40)
	d.send(tea.PasteMsg{Content: hostile})
	if frame := d.View().Content; strings.ContainsAny(frame, "\x07\u202e") || strings.Contains(frame, "\x1b]") {
		t.Errorf("the frame holds a control character: %q", frame)
	}
}

func TestRedactMasksTheLabel(t *testing.T) {
	opts := Options{Replay: true, Label: "999988887777_CloudTrail.json", View: model.View{Privacy: model.Redact}}
	open(t, saved, opts, 200, 60).shows("_CloudTrail.json").lacks("999988887777")
}

// BenchmarkFrame draws the main screen from a snapshot, up to the text that Bubble Tea is given.
func BenchmarkFrame(b *testing.B) {
	for _, size := range []draw.Area{{Width: 80, Height: 24}, {Width: 200, Height: 60}} {
		b.Run(fmt.Sprintf("%dx%d", size.Width, size.Height), func(b *testing.B) {
			d := open(b, troubled, Options{}, size.Width, size.Height)
			b.ReportAllocs()
			for b.Loop() {
				d.drawn = false
				d.View()
			}
		})
	}
}

func TestTheSmallestWindowCutsNamesAndNotFigures(t *testing.T) {
	named := failingStarts.changed(func(s *model.Snapshot) { s.Boards[0].Alias = "production-workloads" })
	open(t, named, Options{}, 48, smallest.Height).press("o").shows("415 not started")
	long := organisation.changed(func(s *model.Snapshot) {
		s.Boards[0].Alias = "production-workloads"
		s.Boards[0].Buckets[0].Callers[1].Name = "deploy-ci-of-the-payments-team (Terraform)"
	})
	for script, want := range map[string]string{"c": " 6120 381", "enter": " 87% 6120 381", "o": " 74", "p": "tasks 1000", "p right 7": "Services 7"} {
		if got := open(t, long, Options{}, smallest.Width, smallest.Height).press(script).cells("›"); !strings.HasSuffix(got, want) {
			t.Errorf("after %q the selected row is %q, want it to end in %q", script, got, want)
		}
	}
}
