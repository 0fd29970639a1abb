package page

import (
	"crypto/sha256"
	"encoding/base64"
	"time"
)

// Live is what a page has above its answer when a server hands it out.
type Live struct {
	Reload time.Duration
	Note   string
	// Links are always shown. More are folded away under MoreLabel.
	Links, More []Link
	MoreLabel   string
}

// Link leads to another page of the same server.
type Link struct{ Text, URL string }

// LiveHTML is [HTML] for a page that reloads itself.
func LiveHTML(l Live) Page { return &htmlPage{live: l} }

// ContentPolicy is the Content-Security-Policy header for an HTML page. It allows the page's own style sheet and empty icon.
func ContentPolicy() string {
	sum := sha256.Sum256([]byte("\n" + styleSheet))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; img-src data:; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

func (l Live) reload() markup {
	var p htmlPage
	if l.Reload > 0 {
		p.printf("<meta http-equiv=\"refresh\" content=\"%d\">\n", int(l.Reload.Seconds()))
	}
	return markup(p.String())
}

func (l Live) bar() markup {
	if l.Note == "" {
		return ""
	}
	var p htmlPage
	p.printf("<nav><p><span>%s</span>\n%s</p>\n", l.Note, anchors(l.Links))
	if len(l.More) > 0 {
		p.printf("<details><summary>%s</summary><p>\n%s</p></details>\n", l.MoreLabel, anchors(l.More))
	}
	return markup(p.String() + "</nav>\n")
}

func anchors(links []Link) markup {
	var p htmlPage
	for _, link := range links {
		p.printf("<a href=\"%s\">%s</a>\n", link.URL, link.Text)
	}
	return markup(p.String())
}
