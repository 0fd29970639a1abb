package model

import (
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/dedupe"
	"github.com/headroom/headroom/model/internal/diagnosis"
	"github.com/headroom/headroom/model/internal/fit"
	"github.com/headroom/headroom/model/internal/forecast"
	"github.com/headroom/headroom/model/internal/launch"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/privacy"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/quotas"
)

// Options configure a Mirror. The zero value keeps everything, with AWS's default limits.
type Options struct {
	Rules   quotas.Rules
	Aliases map[string]string // from an account ID, a principal or a whole caller name to the name to show
	Tools   map[string]string // from a principal to the tool that it is, where its user agent does not say
	Only    []quotas.ID       // if set, only these buckets are shown and judged
	Zone    *time.Location    // of the times in sentences; UTC if nil
	Regions []string          // if set, records of other Regions are dropped
	// Window drops records after it, and those more than a minute before it; that minute
	// sets the levels at its start. A zero end is open.
	Window Span
	// Privacy has the secret for the masks of every view. If it is Redact, no view names a profile.
	Privacy Privacy
	// PeopleOf, if set, is another mirror whose people are masked in this one too. It must not change while this one is viewed.
	PeopleOf *Mirror
	// Each, if set, calls work for 0 to n-1 and returns when all are done. It may do so in
	// parallel, which the model itself never does; the work is boards and their buckets, which share nothing.
	// The work may call it in turn.
	Each func(n int, work func(i int))
}

// Mirror holds the calls of any number of accounts and Regions. Neither the order in which
// they arrive nor repeats change what it reports. It is not safe for concurrent use.
type Mirror struct {
	options Options
	keep    span.Interval

	store        *store.Store
	register     *dedupe.Register
	errors       call.Errors
	trackers     map[call.Target]*launch.Tracker
	taskSessions *launch.Sessions
	analyses     map[*store.Ledger]analyses
	// studies counts a console's snapshots, and studiedIn has the last in which a ledger out of focus was diagnosed.
	studies    int
	studiedIn  map[*store.Ledger]int
	inferences map[*store.Ledger]*inference

	feeds    []*feedState
	saved    coverage.Saved
	records  span.Interval            // from the first record of any service to the last, live or saved
	dropped  map[call.Target]span.Set // minutes of which a call came too late to count
	earlier  map[earlierKey][]level.Incident
	people   *privacy.People
	aliases  map[string]string // Options.Aliases, also under masked names
	tools    map[string]string // Options.Tools, and those of aliases
	input    Input
	heardECS bool // some record was ECS's, so saved data is not an export of other services alone
	warnings []string
	// otherRegions are those whose records Options.Regions dropped.
	otherRegions []string

	// A long run has no IDs before idsFrom, no seconds before secondsFrom and nothing before minutesFrom.
	idsFrom, secondsFrom, minutesFrom int64
	firstExpiry                       time.Time
}

// analysis is what has been worked out from one series, kept for as long as it holds.
type analysis struct {
	outlook   forecast.Cache
	fits      fit.Cache
	diagnoses diagnosis.Cache
	past      pastCache
	headroom  headroomCache
}

// analyses are those of one ledger, so boards that are made in parallel share none.
type analyses map[*store.Series]*analysis

func (a analyses) of(s *store.Series) *analysis {
	if a[s] == nil {
		a[s] = new(analysis)
	}
	return a[s]
}

func (m *Mirror) analysesOf(l *store.Ledger) analyses {
	if m.store.Find(l.Target) != l {
		return analyses{}
	}
	if m.analyses[l] == nil {
		m.analyses[l] = analyses{}
	}
	return m.analyses[l]
}

// leadIn is the seconds kept before Options.Window.
const leadIn = 60

// New returns an empty Mirror.
func New(o Options) *Mirror {
	if o.Each == nil {
		o.Each = inTurn
	}
	m := &Mirror{options: o, keep: span.Forever, store: store.New(o.Rules), analyses: map[*store.Ledger]analyses{}, studiedIn: map[*store.Ledger]int{}}
	m.register, m.dropped, m.aliases = dedupe.New(m.store), map[call.Target]span.Set{}, map[string]string{}
	m.trackers, m.taskSessions = map[call.Target]*launch.Tracker{}, launch.NewSessions()
	m.inferences, m.store.Chosen = map[*store.Ledger]*inference{}, o.Only
	var others *privacy.People
	if o.PeopleOf != nil {
		others = o.PeopleOf.people
	}
	m.people = privacy.NewPeople(o.Privacy.rule.Key, others)
	for _, name := range slices.Sorted(maps.Keys(o.Aliases)) {
		for _, recorded := range m.people.RecordedNames(name) {
			m.aliases[recorded] = o.Aliases[name]
		}
	}
	maps.Copy(m.aliases, o.Aliases)
	m.tools = map[string]string{}
	maps.Copy(m.tools, o.Tools)
	if !o.Window.From.IsZero() {
		m.keep.From = o.Window.From.Unix() - leadIn
	}
	if !o.Window.To.IsZero() {
		m.keep.To = o.Window.To.Unix()
	}
	return m
}

func inTurn(n int, work func(int)) {
	for i := range n {
		work(i)
	}
}

// preparedCalls is how many calls have their IDs looked for at once: few enough to stay in the processor's cache.
const preparedCalls = 128

// Add counts a batch, and returns it less the calls that said nothing new. Calls that are
// too old to count are still returned if their feed cannot deliver them again.
func (m *Mirror) Add(b Batch) Batch {
	if m.options.Privacy.rule.Level == privacy.Redact {
		b.Feed.Profile = m.options.Privacy.Profile(b.Feed.Profile)
	}
	m.NotePeople(b.Calls)
	m.noteFeed(b)
	m.noteInput(b)
	if b.Quotas != nil && m.wants(b.Feed.Target) {
		m.store.SetQuotas(m.store.LedgerOf(call.Target(b.Feed.Target)), maps.Clone(b.Quotas))
	}
	for _, t := range b.Owns {
		if m.wants(t) {
			m.store.LedgerOf(call.Target(t)).Own(b.Covered.interval())
			m.register.Unsettle()
		}
	}
	m.addKnownChanges(b)
	m.addUsage(b)
	m.addEarlier(b.Earlier)

	calls, copied := b.Calls, false
	for i := range calls {
		if i%preparedCalls == 0 {
			next := calls[i:min(len(calls), i+preparedCalls)]
			m.register.Prepare(len(next), func(j int) (string, string) { return next[j].EventID, next[j].RequestID })
		}
		if c := &calls[i]; b.Feed.Name == "" && m.wants(c.Target) && span.Forever.Holds(c.Time.Unix()) {
			m.saved.Call(call.Target(c.Target), c.Time.Unix(), !b.Partial, c.Outcome == Throttled)
		}
		lost := b.Feed.Shows&NoLookBack != 0 && calls[i].Time.Unix() < max(m.keep.From, m.idsFrom)
		switch news := m.addCall(&calls[i]) || lost; {
		case news && copied:
			b.Calls = append(b.Calls, calls[i])
		case !news && !copied:
			b.Calls, copied = slices.Clone(calls[:i]), true
		}
	}
	return b
}

func (m *Mirror) noteInput(b Batch) {
	m.input.Records += b.Input.Records
	m.input.Duplicates += b.Input.Duplicates
	m.input.Malformed += b.Input.Malformed
	for _, w := range b.Warnings {
		m.warnings = insertSorted(m.warnings, w)
	}
}

// insertSorted adds to a bounded set. It is sorted so that files read in parallel give the same report every time.
func insertSorted(set []string, text string) []string {
	const most = 100
	if i, found := slices.BinarySearch(set, text); !found && len(set) < most {
		return slices.Insert(set, i, text)
	}
	return set
}
