// Package lookup decides what to ask CloudTrail's LookupEvents for next.
//
// That API gives about 90 events a second, fewer than a busy account makes, but it can filter by action.
// CloudWatch's totals tell beforehand what each minute of each action costs to read and how likely it is
// to hold a throttle; where they are missing, the pages already read stand in. A [Planner] orders the
// work by that. It has no clock and makes no request: times are Unix seconds that its caller gives it.
package lookup

import (
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

// Options say what a Planner is to read.
type Options struct {
	Window span.Interval // a tail has no end, and gives math.MaxInt64
	Follow bool
	Only   []quotas.ID // if set, other buckets are not read
	// Sample reads only each day's busiest minutes, which takes totals.
	Sample bool
	// Routine says that a one-off read is repeated, and that only its verdict is wanted.
	Routine bool
	// Late is how many seconds after its call a record may still appear.
	Late int64
}

// Planner orders the look-ups of one account and Region. It is not safe for concurrent use.
type Planner struct {
	options Options
	known   *knowledge
	scans   *scans
	rounds  rounds  // of a tail
	routine routine // of a routine read
	sampler sampler // of a read of samples

	pages   int
	current *scan
}

// New returns a Planner for an account's buckets.
func New(buckets []quotas.Bucket, o Options) *Planner {
	groups := bucketGroups(buckets, o.Only)
	if !o.Sample {
		groups = append(groups, launchGroups(o.Only)...)
	}
	known := newKnowledge(o.Window, o.Only, groups)
	if o.Follow {
		known.due, known.launchesDue = o.Window.From, o.Window.From
	}
	listings := &scans{known: known}
	return &Planner{options: o, known: known, scans: listings, rounds: rounds{known: known, scans: listings, lateBy: o.Late}}
}

// Count takes a reading of CloudWatch, and returns what it proves or disproves.
func (p *Planner) Count(reading Totals) []Note {
	notes := p.known.takeTotals(reading)
	p.replanSamples()
	return notes
}

// SetLimits takes limits that have changed since [New], as when Service Quotas answers.
func (p *Planner) SetLimits(buckets []quotas.Bucket) {
	if p.known.setLimits(buckets) {
		p.replanSamples()
	}
}

func (p *Planner) replanSamples() {
	if p.options.Sample {
		p.sampler.samples = planSamples(p.known)
	}
}

// Hold takes what earlier runs read, with how many calls they found from foundFrom on.
func (p *Planner) Hold(held []Held, found []Count, foundFrom int64) {
	p.known.foundFrom = foundFrom
	p.known.hold(held, found, p.options.Late)
}

// Skip leaves out the time before a second, which another source has counted.
func (p *Planner) Skip(before int64) {
	p.known.window.From = max(p.known.window.From, min(before, p.known.window.To))
}

// Took takes the answer to the last Query. It returns the span that has now been listed whole, and what that proves.
func (p *Planner) Took(page Page) (listed span.Interval, notes []Note) {
	s := p.current
	// More records of the oldest second may follow, so only what is later has been listed whole.
	rest := s.left.To
	if s.token = page.Token; s.token == "" {
		rest = s.left.From
	} else if n := len(page.Events); n > 0 {
		rest = max(s.left.From, min(rest, page.Events[n-1].Time+1))
	}
	listed, s.left.To = span.Interval{From: rest, To: s.left.To}, rest
	s.pages++
	p.pages++
	if p.options.Follow {
		s.proves = max(s.proves, s.began-page.Delay)
	}
	doubts := p.known.learn(s, page, listed)
	proven := listed.Clip(span.Interval{From: p.known.window.From, To: s.proves})
	if news := span.Of(proven).Minus(p.known.read[s.filter]).Minus(p.known.read[s.filter.service()]); len(news) > 0 {
		p.known.read[s.filter] = p.known.read[s.filter].Plus(proven)
		notes = append(notes, Note{Actions: p.known.actionsOf(s.filter), Span: news.Extent()})
	}
	if doubts {
		notes = append(notes, p.known.reviewSilence()...)
	}
	if p.options.Follow && p.pages == 1 {
		p.rounds.begin(s, page.Delay)
	}
	if s.role == firstRead {
		p.scans.keep(s)
	} else {
		p.rounds.tookAgain(s, page, p.pages)
	}
	return listed, notes
}

// Restart returns the last Query without its token, for what its listing has left.
func (p *Planner) Restart() Query {
	p.scans.restart(p.current)
	return p.current.query()
}
