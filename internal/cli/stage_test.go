package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestARunIsClosedBeforeTheNextBeginsAndItsFailureEndsTheConsole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var steps []string
		diskFull := errors.New("disk full")
		run := func(name string, lasts time.Duration, failure error) func(context.Context) (consoleRun, error) {
			follow := func(ctx context.Context, shown func(context.Context) error) error {
				steps = append(steps, "follow "+name)
				ctx, cancel := context.WithTimeout(ctx, lasts)
				defer cancel()
				err := shown(ctx)
				time.Sleep(time.Second)
				steps = append(steps, "close "+name)
				return errors.Join(err, failure)
			}
			return func(context.Context) (consoleRun, error) { return consoleRun{follow: follow}, nil }
		}
		err := onStage(t.Context(), environment{stderr: &messages{out: io.Discard}}, settings{masks: &masks{}}, func(st *stage) error {
			err := errors.Join(st.show(t.Context(), run("a", time.Hour, nil)), st.show(t.Context(), run("b", time.Minute, diskFull)))
			<-st.ctx.Done()
			return err
		})
		if !errors.Is(err, diskFull) || !slices.Equal(steps, []string{"follow a", "close a", "follow b", "close b"}) {
			t.Errorf("got %v after %q", err, steps)
		}
	})
}
