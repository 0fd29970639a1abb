//go:build unix && integration

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
)

// probe holds the page in frames as wide as a phone and a desk, and writes what a reader would meet there.
const probe = `<!doctype html><link rel="icon" href="data:,"><iframe width="360" src="/page"></iframe><iframe width="1200" src="/page"></iframe><pre></pre>
<script>
const light = colour => {
  const [r, g, b] = colour.match(/[\d.]+/g).map(v => v / 255).map(v => v <= 0.03928 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
};
const behind = (view, e) => {
  const colour = view.getComputedStyle(e).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind(view, e.parentElement) : light(colour);
};
onload = () => document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const view = frame.contentWindow, page = view.document, all = selector => [...page.querySelectorAll(selector)];
  const worded = all("body *").filter(e => e.offsetWidth && [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim()));
  return {
    Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    Requests: view.performance.getEntriesByType("resource").length,
    Foreign: all("script, img, iframe, object, embed, a, [src], [onerror], link:not([href='data:,'])").length,
    Charts: all("svg").filter(svg => svg.clientWidth > 200 && [...svg.children].some(path => path.getBBox().height > 0)).length,
    Unlabelled: all("td.figure").filter(td => !td.closest("table").tHead.offsetWidth && view.getComputedStyle(td, "::before").content === "none").length,
    Background: behind(view, page.body),
    Contrast: Math.min(...worded.map(e => {
      const a = light(view.getComputedStyle(e).color) + 0.05, b = behind(view, e) + 0.05;
      return Math.max(a / b, b / a);
    })),
    SmallestText: Math.min(...worded.map(e => parseFloat(view.getComputedStyle(e).fontSize))),
    Text: page.body.innerText,
  };
}));
</script>`

type pageAsSeen struct {
	Overflow, Requests, Foreign, Charts int
	Unlabelled                          int // figures with neither a column's heading nor a label of their own
	Background, Contrast, SmallestText  float64
	Text                                string
}

// hostileRole would run, fetch and overflow, if it were not kept as text.
var hostileRole = `<img src=x onerror=alert(1)>` + strings.Repeat("long", 20)

// growingSweep writes ten days of a sweep that ends by throttling, and of a person and two roles who lose calls to it.
func growingSweep(t *testing.T) (path string) {
	var lines []string
	for n := range 10 {
		noon := time.Date(2026, 3, 2+n, 12, 0, 0, 0, time.UTC)
		calls := 40 + 10*n
		records := awstest.Series(awstest.Record{Time: noon, Action: "DescribeServices", Role: hostileRole}, min(calls, 105), 0)
		for _, r := range []awstest.Record{{Role: hostileRole}, {Role: "AWSReservedSSO_Admin_0123456789abcdef", Session: "ana@example.com"}} {
			r.Time, r.Action, r.ErrorCode = noon, "DescribeServices", "ThrottlingException"
			records = append(records, awstest.Series(r, max(0, calls-105)/2, 0)...)
		}
		for _, role := range []string{"web", "cron"} {
			refused := awstest.Record{Time: noon, Action: "DescribeServices", Role: role, ErrorCode: "ThrottlingException"}
			records = append(records, awstest.Series(refused, max(0, calls-105)/20, 0)...)
		}
		for _, r := range append(records, awstest.Series(awstest.Record{Time: noon.Add(-time.Minute), Action: "ListClusters"}, 3, time.Minute)...) {
			lines = append(lines, r.JSON())
		}
	}
	path = filepath.Join(t.TempDir(), "sweep.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// chromium runs the browser with no way out of this machine.
func chromium(t *testing.T, args ...string) []byte {
	t.Helper()
	args = append([]string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
	}, args...)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "chromium", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &stderr)
	}
	return out
}

func TestChromiumShowsThePages(t *testing.T) {
	input := growingSweep(t)
	for name, c := range map[string]struct {
		args   []string
		charts int
	}{
		"report": {[]string{"report", input, "--since", "2026-03-11"}, 8}, // two plots for each of two buckets, and before and after a fix
		"trend":  {[]string{"trend", input, "--split", "2026-03-08"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := newProcess(t, "headroom", append(c.args, "--format", "html")...).cmd
			page, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch w.Header().Set("Content-Type", "text/html"); r.URL.Path {
				case "/":
					fmt.Fprint(w, probe)
				case "/page":
					_, _ = w.Write(page)
				default:
					t.Errorf("the page asked for %s", r.URL)
				}
			}))
			defer server.Close()
			for scheme, dark := range []bool{true, false} {
				for _, seen := range lookAt(t, server.URL, scheme) {
					if !strings.Contains(seen.Text, hostileRole) || strings.Contains(seen.Text, "ana@") {
						t.Errorf("a name is not shown as it should be:\n%s", seen.Text)
					}
					const readableContrast, readableSize = 4.5, 11 // WCAG's level AA; pixels
					if seen.Text = ""; seen.Overflow > 0 || seen.Requests > 0 || seen.Foreign > 0 || seen.Unlabelled > 0 || seen.Charts < c.charts ||
						(seen.Background < 0.5) != dark || seen.Contrast < readableContrast || seen.SmallestText < readableSize {
						t.Errorf("dark %t: %+v", dark, seen)
					}
				}
			}
			printed := filepath.Join(t.TempDir(), "page.pdf")
			chromium(t, "--print-to-pdf="+printed, server.URL+"/page")
			pdf, err := os.ReadFile(printed)
			if sheets := bytes.Count(pdf, []byte("/Type /Page\n")); err != nil || sheets < 1 || sheets > 3 {
				t.Errorf("it prints on %d sheets: %v", sheets, err)
			}
		})
	}
}

func lookAt(t *testing.T, url string, colourScheme int) (frames []pageAsSeen) {
	t.Helper()
	dom := chromium(t, fmt.Sprint("--blink-settings=preferredColorScheme=", colourScheme), "--dump-dom", url)
	result := regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindSubmatch(dom)
	if result == nil || json.Unmarshal([]byte(html.UnescapeString(string(result[1]))), &frames) != nil || len(frames) != 2 {
		t.Fatalf("the probe gave no result:\n%s", dom)
	}
	return frames
}
