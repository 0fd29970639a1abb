package webhook

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/alert"
)

const (
	// lateAfter is the delay from which a message says that it is old news. A chat shows only when it arrived.
	lateAfter = 5 * time.Minute
	// longestText is the most characters that Discord takes. Slack and Mattermost take more.
	longestText = 2000
)

// body is what users' receivers read: never rename or remove a field.
type body struct {
	Event alert.Kind `json:"event"`
	Time  string     `json:"time"`
	place
	Bucket  quotas.ID `json:"bucket"`
	Culprit string    `json:"culprit"`
	Others  []place   `json:"others"`
	URL     string    `json:"url"`
	Text    string    `json:"text"`
	// Markup is always false, which has Slack format nothing in Text.
	Markup bool `json:"mrkdwn"`
}

type place struct {
	Account string `json:"account"`
	Region  string `json:"region"`
}

func encode(e alert.Event, waited time.Duration) []byte {
	lines := slices.Clone(e.Lines)
	if len(lines) == 0 {
		lines = []string{e.Headline}
	}
	if waited >= lateAfter {
		lines[0] += " (sent " + words.Duration(waited.Truncate(time.Minute)) + " late)"
	}
	b := body{
		Event: e.Kind, Time: words.Stamp(e.Time), place: place(e.Target), Bucket: e.Bucket, Culprit: e.Culprit,
		Others: []place{}, URL: e.Link, Text: chatText(lines, e.Link),
	}
	for _, other := range e.Others {
		b.Others = append(b.Others, place(other))
	}
	encoded, _ := json.Marshal(b) // strings always encode
	return encoded
}

// chatText joins plain lines so that a chat shows them as they are. If they are too long, it cuts between two words.
// The link, if there is one, is the only part that can be clicked.
func chatText(lines []string, link string) string {
	const cut = " …"
	if link != "" {
		link = "\nReport: " + controls.Replace(link)
	}
	var text strings.Builder
	room, gap := longestText-utf8.RuneCountInString(cut+link), ""
	for _, line := range lines {
		for i, word := range strings.Fields(line) {
			word = gap + chatWord(word, i == 0)
			if room -= utf8.RuneCountInString(word); room < 0 {
				return text.String() + cut + link
			}
			text.WriteString(word)
			gap = " "
		}
		gap = "\n"
	}
	return text.String() + link
}

var (
	// Slack acts only on what is in angle brackets. Mattermost and Discord also act on a bare @here, unless a space of
	// no width parts it. A backtick could end the code span that chatWord opens.
	controls = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "`", "'")
	// An underscore between letters and a tilde before a figure are no markup, and role names and estimates have them.
	inlineMarkup = regexp.MustCompile(`[*\\]|\b_|_\b|~(\D|$)|\|\||\][(\[:]|://|(?i:www\.)`)
	blockMarkup  = regexp.MustCompile(`^([-+=#|]+|\d+[.)])$`)
)

// chatWord sets a word that could be Markdown as code, since Mattermost and Discord format every message,
// and Slack would show a backslash.
func chatWord(word string, startsLine bool) string {
	if inlineMarkup.MatchString(word) || startsLine && blockMarkup.MatchString(word) {
		return "`" + controls.Replace(word) + "`"
	}
	return controls.Replace(word)
}
