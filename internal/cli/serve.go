package cli

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/internal/web"
	"github.com/headroom/headroom/model"
)

const loopback = "127.0.0.1"

type serveOptions struct {
	listen  string
	profile profileFlags
	window  windowFlags
	source  sourceFlag
	horizon time.Duration
	record  outputFile
	limits  limitFlags
	athena  athenaFlags
	webhook webhookFlag
	general generalFlags
}

func newServeCommand(env environment) *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve Prometheus metrics, with no console",
		Long:  "headroom serves /metrics and /healthz until it gets SIGTERM or Ctrl+C. There is no authentication.",
		Example: examples(
			"Serve to this machine only", "headroom serve",
			"Serve from a container", "headroom serve --listen 0.0.0.0:9747 --source logs:my-trail --source cloudwatch",
		),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	cmd.Flags().StringVar(&o.listen, "listen", loopback+":9747", "listen on `ADDRESS`: HOST:PORT, or only a PORT for this machine")
	o.webhook.add(cmd)
	o.profile.add(cmd)
	o.window.addSince(cmd)
	o.source.add(cmd)
	addHorizonFlag(cmd, &o.horizon)
	addRecordFlag(cmd, &o.record)
	o.limits.add(cmd)
	o.athena.add(cmd)
	o.general.add(cmd)
	hideFlags(cmd, "ascii")
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command, env environment) error {
	ctx := cmd.Context()
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.source.apply, o.athena.apply, o.limits.apply, o.webhook.apply)
	if err != nil {
		return err
	}
	request := s.request(o.window, o.horizon)
	sources, err := newLiveSources(ctx, env, s, request.Window, &o.general.debug, &o.record)
	if err != nil {
		return err
	}
	listener, err := listen(o.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	live, err := sources.openToFollow(ctx, request)
	if err == nil {
		defer live.Close()
	}
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	env.stderr.line(fmt.Sprintf("headroom: serving http://%s/metrics", listener.Addr()))
	// The window is twice CloudTrail's worst delay, so a late record or a spike between scrapes still shows.
	trailing := share.New(func() *model.Snapshot {
		view := live.Trailing(model.LiveWindow)
		view.ChartSpan = time.Second // a console's view, which spares the callers and fixes that no metric has
		return live.Traffic.Loop.Snapshot(view)
	})
	log := newServeLog(env.stderr, s.placeOfFeed)
	live.Observe(log.see)
	defer o.webhook.start(env, env.stderr.tell)()
	return live.Follow(ctx, func(ctx context.Context) error {
		go log.warnUntilDone(ctx, func() *model.Snapshot { return trailing.Get(0) })
		return web.Serve(ctx, listener, web.Options{Trailing: trailing, Collectors: o.webhook.metrics()})
	})
}

func listen(typed string) (net.Listener, error) {
	address := typed
	if !strings.Contains(address, ":") {
		address = net.JoinHostPort(loopback, address)
	}
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, usagef("--listen %q: expected HOST:PORT or PORT, with a port of at most 65535", typed)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w. Pass --listen to choose another address", err)
	}
	return listener, nil
}
