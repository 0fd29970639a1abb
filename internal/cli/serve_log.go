package cli

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
	"github.com/headroom/headroom/ui/present"
)

const (
	// warnEvery is how often a run with no screen looks for new warnings, unless a feed has news sooner.
	warnEvery = time.Minute
	// warnPause keeps a feed that always has news from taking up the engine.
	warnPause = 2 * time.Second
	// rewordAfter is how long a warning stands before a change in its times or figures is worth a line.
	rewordAfter = 10 * time.Minute
)

// serveLog tells standard error what the console would show of the sources and of warnings.
type serveLog struct {
	stderr *messages
	place  func(model.Feed) string
	health sync.Map // by source
	news   chan struct{}
}

func newServeLog(stderr *messages, place func(model.Feed) string) *serveLog {
	return &serveLog{stderr: stderr, place: place, news: make(chan struct{}, 1)}
}

// see tells when a source has caught up, or lacks an optional permission. Its other troubles are warnings.
func (l *serveLog) see(source int, b model.Batch) {
	f := b.Feed
	was, _ := l.health.Swap(source, f.Health)
	switch {
	case f.NotAllowed:
		l.stderr.tellOnce(f.Detail)
	case was != f.Health && f.Health == model.Live:
		l.stderr.tell(strings.TrimSpace(l.place(f) + " " + f.Name + " is live."))
	case was != f.Health && f.Health == model.Done:
		l.stderr.tell(strings.TrimSpace(l.place(f) + " " + f.Name + " has been read."))
	}
	if was != f.Health || len(b.Warnings) > 0 {
		select {
		case l.news <- struct{}{}:
		default:
		}
	}
}

// events gives each one line, which starts with its kind.
func (l *serveLog) events(events []alert.Event, _ string) {
	for _, e := range events {
		l.stderr.line("headroom: " + e.Headline + ". " + strings.Join(e.Lines[1:], " "))
	}
}

// warnUntilDone tells of each warning as it appears.
func (l *serveLog) warnUntilDone(ctx context.Context, snapshot func() *model.Snapshot) {
	var told toldWarnings
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.news:
		case <-time.After(warnEvery):
		}
		l.stderr.warn(told.news(warningsOf(snapshot()), time.Now())...)
		time.Sleep(warnPause)
	}
}

// warningsOf returns what the console's data screen lists as warnings, with each board in focus in turn.
// A snapshot's notices leave out other limits, and tell of a limit that does not fit only for the board in focus.
func warningsOf(s *model.Snapshot) []model.Notice {
	all := slices.DeleteFunc(slices.Clone(s.Notices), func(n model.Notice) bool { return n.Topic.Fit != "" })
	for _, board := range s.Boards {
		add := func(topic model.Topic, text string) {
			all = append(all, model.Notice{Target: board.Target, Topic: topic, Warning: present.FullPlace(&board) + ": " + text})
		}
		for _, other := range present.OtherLimits(&board) {
			add(model.Topic{Other: other.Kind}, present.OtherLimit(other).String())
		}
		for _, b := range board.Buckets {
			if b.FitNote != "" {
				add(model.Topic{Fit: b.ID}, b.Name+": "+b.FitNote)
			}
		}
	}
	return all
}

// toldWarnings are those that stand, by what they are about.
type toldWarnings map[model.Notice]warningGroup

type warningGroup struct {
	texts []string
	at    time.Time // when they were told
}

// news returns the warnings that are new. A gap that slides with the window, or a load's percentage, is not.
func (told *toldWarnings) news(notices []model.Notice, now time.Time) (news []string) {
	subject := func(n model.Notice) model.Notice { return model.Notice{Target: n.Target, Topic: n.Topic, Kind: n.Kind} }
	standing := toldWarnings{}
	for _, n := range notices {
		standing[subject(n)] = warningGroup{append(standing[subject(n)].texts, n.Warning), now}
	}
	for _, n := range notices {
		switch was := (*told)[subject(n)]; {
		case len(standing[subject(n)].texts) == len(was.texts) && now.Sub(was.at) < rewordAfter:
			standing[subject(n)] = was
		case !slices.Contains(was.texts, n.Warning):
			news = append(news, n.Warning)
		}
	}
	*told = standing
	return news
}
