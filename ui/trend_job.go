package ui

import (
	"context"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/screen"
)

// trendLife is how long a trend is shown again before it is worked out anew. It moves by the day.
const trendLife = 10 * time.Minute

// trendJob works out the trend in the background.
type trendJob struct {
	work     func(progress func(share float64)) (*trend.Report, error) // nil if there are no days to read
	privacy  model.Privacy
	working  bool
	progress atomic.Int64 // in thousandths
	asOf     time.Time
	result   trendMsg
}

// trendMsg is the end of the work.
type trendMsg struct {
	report *trend.Report
	err    error
}

func newTrendJob(ctx context.Context, opts Options) *trendJob {
	job := &trendJob{privacy: opts.View.Privacy}
	if opts.Trend != nil {
		job.work = func(progress func(float64)) (*trend.Report, error) { return opts.Trend(ctx, progress) }
	}
	return job
}

// start returns no command if the work is under way, or was done lately.
func (j *trendJob) start(now time.Time) tea.Cmd {
	if j.work == nil || j.working || (j.result.report != nil && now.Sub(j.asOf) < trendLife) {
		return nil
	}
	j.working, j.asOf = true, now
	j.progress.Store(0)
	return func() tea.Msg {
		report, err := j.work(func(share float64) { j.progress.Store(int64(1000 * share)) })
		return trendMsg{report, err}
	}
}

func (j *trendJob) finish(result trendMsg) { j.result, j.working = result, false }

func (j *trendJob) state() screen.TrendState {
	state := screen.TrendState{Working: j.working, Progress: float64(j.progress.Load()) / 1000, Report: j.result.report}
	if j.result.err != nil {
		state.Failure = j.privacy.Text(j.result.err.Error())
	}
	return state
}
