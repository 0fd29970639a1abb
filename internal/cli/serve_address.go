package cli

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/web"
)

const loopback = "127.0.0.1"

// addressFlags say where serve listens, and where people reach it.
type addressFlags struct{ listen, externalURL string }

func (f *addressFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.listen, "listen", loopback+":9747", "listen on `ADDRESS`: HOST:PORT, or only a PORT for this machine")
	cmd.Flags().StringVar(&f.externalURL, "external-url", "", "the `URL` at which people reach the report, such as a proxy's; alerts link to it")
}

// open starts to listen. Close the result.
func (f *addressFlags) open() (l web.Listener, err error) {
	if l.ExternalURL, err = parseExternalURL(f.externalURL); err != nil {
		return l, err
	}
	address := f.listen
	if !strings.Contains(address, ":") {
		address = net.JoinHostPort(loopback, address)
	}
	host, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return l, usagef("--listen %q: expected HOST:PORT or PORT, with a port of at most 65535", f.listen)
	}
	if l.Listener, err = net.Listen("tcp", address); err != nil {
		return l, fmt.Errorf("%w. Pass --listen to choose another address", err)
	}
	l.Host = host
	return l, nil
}

// parseExternalURL returns nil for none. Its error does not repeat the text, which may hold a password.
func parseExternalURL(typed string) (*url.URL, error) {
	if typed == "" {
		return nil, nil
	}
	u, err := url.Parse(strings.TrimRight(typed, "/"))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil || strings.ContainsAny(typed, "?#") {
		return nil, usagef("--external-url: expected a URL such as https://headroom.example.com, with no password, query or fragment")
	}
	return u, nil
}

// startLines tell where the pages are, and who can read them.
func startLines(l web.Listener) []string {
	own := "http://" + l.Addr().String()
	report := own
	if l.ExternalURL != nil {
		report = l.ExternalURL.String()
	}
	line := fmt.Sprintf("serving %s/metrics and the report at %s/", own, report)
	if l.OnLoopback() {
		return []string{line}
	}
	return []string{line, fmt.Sprintf("warning: %s is open to the network, with no authentication. Anyone who can reach it can read the report, which has callers' names.", l.Addr())}
}
