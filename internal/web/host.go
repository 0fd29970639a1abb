package web

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Listener is a port, with the names by which it is reached.
type Listener struct {
	net.Listener
	Host        string   // as the user gave it, which may be a name
	ExternalURL *url.URL // where people reach it, with no slash at its end; may be nil
}

// OnLoopback reports whether only this machine can reach the port.
func (l Listener) OnLoopback() bool {
	tcp, ok := l.Addr().(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// hostGuard keeps a web site from reading a loopback port through the user's browser, by pointing its own name
// at 127.0.0.1. Such a request still has the site's name in its Host header.
type hostGuard struct {
	open  bool // the listener is on a network, where it may have any name
	names []string
}

func newHostGuard(l Listener) hostGuard {
	g := hostGuard{open: !l.OnLoopback(), names: []string{"localhost", plainName(l.Host)}}
	if l.ExternalURL != nil {
		g.names = append(g.names, plainName(l.ExternalURL.Hostname()))
	}
	return g
}

func plainName(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// allows takes any port, since a tunnel has its own.
func (g hostGuard) allows(host string) bool {
	name := plainName((&url.URL{Host: host}).Hostname())
	return g.open || net.ParseIP(name).IsLoopback() || slices.Contains(g.names, name)
}

const foreignHost = `headroom refused this request, because its Host header (%.100q) does not name this machine.
That keeps web sites from reading the report by DNS rebinding.
Open the page as localhost or 127.0.0.1, on any port.
If a proxy of yours sent the request, start headroom serve with --external-url and the proxy's URL.`

func (g hostGuard) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.allows(r.Host) {
			http.Error(w, fmt.Sprintf(foreignHost, r.Host), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
