package config

import (
	"errors"
	"net/url"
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
