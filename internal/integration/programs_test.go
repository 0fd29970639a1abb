//go:build integration

package integration

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/feed"
	"github.com/headroom/headroom/model"
)

// program finds one that .ci/install-integration put in an environment, or else on PATH.
func program(t *testing.T, environment, name string) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	tools := cmp.Or(os.Getenv("HEADROOM_TOOLS"), filepath.Join(cache, "headroom-tools"))
	for _, candidate := range []string{filepath.Join(tools, environment, "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Fatalf("%s is neither under %s nor on PATH: run .ci/install-integration", name, tools)
	return ""
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// serve runs a server until the test ends, and returns once it is ready.
func serve(t *testing.T, ready func() error, path string, args ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	check(t, err)
	server := exec.CommandContext(t.Context(), path, args...)
	server.Stdout, server.Stderr, server.Dir = log, log, t.TempDir()
	check(t, server.Start())
	exited := make(chan error, 1)
	go func() { exited <- errors.Join(server.Wait(), log.Close()) }()
	t.Cleanup(func() { <-exited })
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(250 * time.Millisecond) {
		if err = ready(); err == nil {
			return
		}
		if len(exited) > 0 || time.Now().After(deadline) {
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("%s did not start: %v\n%s", path, err, output[max(0, len(output)-4000):])
		}
	}
}

// engine is the real mirror, fed by real feeds.
type engine struct {
	*feed.Loop
	window model.Span
}

func newEngine(window model.Span, clock func() time.Time) engine {
	return engine{feed.New(model.New(model.Options{Window: window}), feed.Options{Clock: clock}), window}
}

func (e engine) snapshot() *model.Snapshot { return e.Snapshot(model.View{Window: e.window}) }

func feeds(t *testing.T, c aws.Config, sources ...string) []aws.Feed {
	t.Helper()
	for _, text := range sources {
		source, err := aws.ParseSource(text)
		check(t, err)
		c.Sources = append(c.Sources, source)
	}
	all, err := aws.Feeds(t.Context(), c)
	check(t, err)
	return all
}

// report reads a window once from the sources.
func report(t *testing.T, window model.Span, sources ...string) *model.Snapshot {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	e := newEngine(window, time.Now)
	check(t, errors.Join(e.Run(ctx, feeds(t, aws.Config{Window: window}, sources...)...), ctx.Err()))
	return e.snapshot()
}

// watch tails the sources until the test ends.
func watch(t *testing.T, sources ...string) engine {
	t.Helper()
	e, all := newEngine(model.Span{}, time.Now), feeds(t, aws.Config{Follow: true}, sources...)
	var running sync.WaitGroup
	running.Go(func() {
		if err := e.Run(t.Context(), all...); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return e
}

func (e engine) await(t *testing.T, what string, happened func(*model.Snapshot) bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(e.snapshot()); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s; the feeds are %+v", what, e.snapshot().Feeds)
		}
	}
}
