package config

import (
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// NoWebhook in place of a URL turns off one that is set elsewhere.
const NoWebhook = "off"

// ParseWebhook returns a webhook's URL, or nil for none. The URL is a secret, so no error quotes any of it.
func ParseWebhook(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); text == "" || strings.EqualFold(text, NoWebhook) {
		return nil, nil
	}
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	if scheme != "https" && scheme != "http" {
		return nil, errors.New("the URL must begin with https:// or http://")
	}
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return nil, errors.New("the URL has a space or a line break in it")
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the URL is malformed. Check its host, its port and any % in it")
	}
	if parsed.Hostname() == "" {
		return nil, errors.New("the URL has no host")
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return nil, errors.New("the URL's port must be from 1 to 65535")
	}
	return parsed, nil
}

// misplacedWebhook finds the key at the end of a file whose last table takes any name, where it would do nothing.
func (f file) misplacedWebhook() error {
	tables := map[string]map[string]string{"aliases": f.Aliases, "tools": f.Tools, "actions": f.Actions}
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		if webURL.MatchString(tables[table]["webhook"]) {
			return at(errors.New("webhook belongs above the first [table]"), table, "webhook")
		}
	}
	return nil
}

var (
	// webURL captures what marks a source, and the URL's scheme and host.
	webURL = regexp.MustCompile(`(?i)(sqs:)?(https?://[^\s"/?#]*)[^\s"]*`)
	// dataHost is that of a queue or an S3 bucket, which an error is right to quote.
	dataHost = regexp.MustCompile(`(?i)[/.](sqs|queue|s3)[.-]([\w.-]+\.)?amazonaws\.com`)
)

// HideURLs returns an error that quotes none of the web URLs that the user wrote in a text, such as a command line.
// Any of them could be a webhook's in the wrong place.
func HideURLs(err error, written string) error {
	secret := map[string]bool{}
	for _, found := range webURL.FindAllStringSubmatch(written, -1) {
		if found[1] == "" && !dataHost.MatchString(found[2]) {
			secret[strings.ToLower(found[2])] = true
		}
	}
	return reworded{err, webURL.ReplaceAllStringFunc(err.Error(), func(quoted string) string {
		found := webURL.FindStringSubmatch(quoted)
		if found[1] != "" || strings.HasSuffix(found[2], "://") || !secret[strings.ToLower(found[2])] {
			return quoted
		}
		return "[URL hidden]"
	})}
}

type reworded struct {
	cause error
	text  string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
