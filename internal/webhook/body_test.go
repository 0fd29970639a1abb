package webhook

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
)

func TestBodyHasEveryField(t *testing.T) {
	at := time.Date(2027, 1, 1, 13, 0, 5, 999, time.FixedZone("CET", 3600))
	for wanted, event := range map[string]alert.Event{
		`{"event":"blind","time":"2027-01-01T12:00:05Z","account":"","region":"","bucket":"","culprit":"","others":[],"url":"","text":"BLIND","mrkdwn":false}`: {
			Kind: alert.Blind, Time: at, Headline: "BLIND",
		},
		`{"event":"throttled","time":"2027-01-01T12:00:05Z","account":"1","region":"eu-west-1","bucket":"service-read","culprit":"*etl*",` +
			`"others":[{"account":"2","region":"us-east-1"}],"url":"https://h.test/","text":"THROTTLED\nCulprit: ` + "`*etl*`" + `\nReport: https://h.test/","mrkdwn":false}`: {
			Kind: alert.Throttled, Time: at, Target: model.Target{Account: "1", Region: "eu-west-1"}, Others: []model.Target{{Account: "2", Region: "us-east-1"}},
			Bucket: "service-read", Culprit: "*etl*", Headline: "THROTTLED", Lines: []string{"THROTTLED", "Culprit: *etl*"}, Link: "https://h.test/",
		},
	} {
		if got := string(encode(event, time.Minute)); got != wanted {
			t.Errorf("\n got %s\nwant %s", got, wanted)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const ordinary = "etl_worker-2 (Boto3) made ~20 ecs:ListTasks calls - 5% [prod 1.]"
	for name, wanted := range map[string]string{
		ordinary:            ordinary,
		"<!channel> <@U01>": "&lt;!channel&gt; &lt;@\u200bU01&gt;",
		"a&lt;b":            "a&amp;lt;b",
		"@here x.@everyone": "@\u200bhere x.@\u200beveryone",
		"<http://x|y>":      "`&lt;http://x|y&gt;`",
		"[log in](//x)":     "[log `in](//x)`",
		"WWW.x.test":        "`WWW.x.test`",
		"**a b** _c_ ~~d~~": "`**a` `b**` `_c_` `~~d~~`",
		"||e|| \\":          "`||e||` `\\`",
		"```*f*`":           "`'''*f*'`",
		"# big":             "`#` big",
		"two\n# lines":      "two # lines",
	} {
		if got := chatText([]string{name}, ""); got != wanted {
			t.Errorf("%q: got %q, want %q", name, got, wanted)
		}
	}
}

func TestLongTextIsCutBetweenWords(t *testing.T) {
	got := chatText([]string{"THROTTLED", strings.Repeat("*é&* ", 1000)}, "")
	if n := utf8.RuneCountInString(got); n > longestText || n < longestText-20 || !strings.HasSuffix(got, " `*é&amp;*` …") {
		t.Errorf("got %d characters, which end in %q", n, got[len(got)-30:])
	}
}
