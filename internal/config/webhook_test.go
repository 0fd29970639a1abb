package config

import (
	"errors"
	"strings"
	"testing"
)

func TestWebhookFaultsKeepTheSecret(t *testing.T) {
	const url = "https://SECRET.test/SECRET"
	for text, want := range map[string]string{
		"\nwebhook = 'hooks.test/SECRET'":             "line 2: webhook: the URL must begin with https://",
		"webhook = 'ftp://hooks.test/SECRET'":         "must begin with https://",
		"webhook = 'https:///SECRET'":                 "has no host",
		"webhook = 'https://hooks.test:SECRET/'":      "malformed",
		"webhook = 'https://hooks.test/SECRET%zz'":    "malformed",
		"webhook = 'https://hooks.test:70000/SECRET'": "from 1 to 65535",
		"webhook = '" + url + " x'":                   "has a space",
		"webhook = " + url:                            "webhook takes text in quotes",
		"webhook = ['" + url + "']":                   "webhook takes text in quotes",
		"webhok = '" + url + "'":                      `did you mean "webhook"`,
		"'" + url + "' = true":                        `unknown key "[URL hidden]"`,
		"sources = ['" + url + "']":                   `unknown source "[URL hidden]"`,
		"[aliases]\nwebhook = '" + url + "'":          "line 2: webhook belongs above the first [table]",
		"[tools]\nwebhook = '" + url + "'":            "line 2: webhook belongs above the first [table]",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := load(t, "webhook = '"+url+"'\n[aliases]\nwebhook = 'a role of that name'"); err != nil {
		t.Error(err)
	}
}

func TestHideURLsKeepsThoseOfSources(t *testing.T) {
	for url, hidden := range map[string]bool{
		"HTTPS://me:word@hooks.test/a?b":                    true,
		"https://x.execute-api.us-east-1.amazonaws.com/key": true,
		"https://sqs.us-east-1.amazonaws.com/1/q":           false,
		"https://trail.s3.amazonaws.com/AWSLogs":            false,
		"sqs:http://127.0.0.1:1/1/q":                        false,
	} {
		const help = " See https://docs.test/page"
		want := url + help
		if hidden {
			want = "[URL hidden]" + help
		}
		cause := errors.New(url + help)
		if got := HideURLs(cause, "--flag="+url); got.Error() != want || !errors.Is(got, cause) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
