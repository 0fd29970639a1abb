//go:build integration

package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine/loop"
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

// patience is only ever used up by a failure.
const patience = 10 * time.Minute

// await returns once there is nothing left to wait for.
func await(t *testing.T, waitingFor func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		late, err := time.Now().After(deadline), waitingFor()
		if err == nil {
			return
		}
		if late {
			t.Fatalf("gave up waiting: %v", err)
		}
	}
}

// serve runs a server, which is to listen on port 0, until the test ends.
// It returns the server's URL once the pattern's group has found the real port in its output.
func serve(t *testing.T, portPattern, path string, args ...string) (url string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	check(t, err)
	server := exec.CommandContext(t.Context(), path, args...)
	server.Stdout, server.Stderr, server.Dir = log, log, t.TempDir()
	check(t, server.Start())
	exited := make(chan error, 1)
	go func() { exited <- errors.Join(server.Wait(), log.Close()) }()
	t.Cleanup(func() { <-exited })
	await(t, func() error {
		output, _ := os.ReadFile(log.Name())
		if found := regexp.MustCompile(portPattern).FindSubmatch(output); found != nil {
			url = "http://127.0.0.1:" + string(found[1])
			return nil
		}
		err := fmt.Errorf("%s has not started:\n%s", path, output[max(0, len(output)-4000):])
		if len(exited) > 0 {
			t.Fatal(err)
		}
		return err
	})
	return url
}

// engine is the real mirror, fed by real feeds.
type engine struct {
	*loop.Loop
	window model.Span
}

func newEngine(window model.Span, clock func() time.Time) engine {
	return engine{loop.New(model.New(model.Options{Window: window}), loop.Options{Clock: clock}), window}
}

func (e engine) snapshot() *model.Snapshot { return e.Snapshot(model.View{Window: e.window}) }

func feeds(t *testing.T, c aws.Config, sources ...string) []aws.Feed {
	t.Helper()
	for _, text := range sources {
		source, err := aws.ParseSource(text)
		check(t, err)
		c.Sources = append(c.Sources, source)
	}
	c.MayScan = c.Sources // Trino's tables in memory have no partitions
	all, err := aws.Feeds(t.Context(), c)
	check(t, err)
	return all
}

// report reads a window once from the sources.
func report(t *testing.T, window model.Span, sources ...string) *model.Snapshot {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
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
	await(t, func() error {
		if s := e.snapshot(); !happened(s) {
			return fmt.Errorf("still without %s; the feeds are %+v", what, s.Feeds)
		}
		return nil
	})
}
