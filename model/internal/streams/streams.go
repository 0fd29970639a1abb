// Package streams splits a series' calls into one stream for each caller and cost, has each learned, and keeps what was
// learned in brief.
package streams

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/store"
)

// Stream is one caller's like calls over a stretch, with a value for every second.
type Stream struct {
	Caller              call.Caller
	Pooled              bool // many small callers as one; the fields after Throttled are then empty
	Cost                bucket.Cost
	Admitted, Throttled []float64

	Action           string      // the commonest
	Client           call.Client // likewise
	Items, MostItems int         // resources named by a call of that action, on average and at most; 0 if not known
	Clusters         int
	Sessions         int // counted up to mostSessions
	// Reads are the admitted calls whose records show what they named, and Resources how many of them differ.
	// The store keeps these by minute, so a last minute that the stretch cuts short is left out.
	Reads, Resources int

	manyClients bool
	byAction    map[string]int // calls
	cells       []learn.Cell
	readings    []learn.Reading
}

// Who names a stream in a sentence.
type Who struct {
	Caller call.Caller
	Action string
	Pooled bool
}

// Who returns the stream's caller and action.
func (s *Stream) Who() Who { return Who{s.Caller, s.Action, s.Pooled} }

// Attempts returns all the calls in each second.
func (s *Stream) Attempts() []float64 {
	calls := slices.Clone(s.Admitted)
	for i, n := range s.Throttled {
		calls[i] += n
	}
	return calls
}

// maxStreams bounds the callers that are studied one by one, and mostSessions the sessions that are told apart.
const maxStreams, mostSessions = 50, 32

type streamKey struct {
	callerKey uint64
	cost      bucket.Cost
}

// census is a first look at a stream, to choose those worth a value for every second.
type census struct {
	streamKey
	calls, peak   int
	second, sofar int64
	throttled     bool
	classes       []*classCount
	sessions      []uint32
	lately        []uint32 // the sessions of the latest minute, until one has had more than replicas could
	stream        *Stream
	bySession     bool
	crowd         bool // it stands for many callers
}

type classCount struct {
	*call.Class
	calls  int
	census *census
}

// classIndex finds the count of a class. In a crowd, the classes with next to no calls share one for each cost,
// since they would be pooled anyway and telling them apart is most of the work.
type classIndex struct {
	series *store.Series
	own    map[*call.Class]*classCount
	shared map[bucket.Cost]*classCount
}

const crowdedClasses, nextToNoCalls = 5000, 2

func (x classIndex) inCrowd(class *call.Class) bool {
	return x.series.Classes > crowdedClasses && class.Calls <= nextToNoCalls && class.Outcome != call.Throttled
}

func (x classIndex) of(class *call.Class) *classCount {
	if x.inCrowd(class) {
		return x.shared[x.series.CostOf(class)]
	}
	return x.own[class]
}

// streamsOf splits the calls in iv by caller and cost, busiest first.
func streamsOf(s *store.Series, iv span.Interval, gaps span.Set) []*Stream {
	all, byClass := takeCensus(s, iv)
	streams := chooseStreams(all, int(iv.Seconds()), int(gaps.Missing(iv).Seconds()))
	for _, c := range all {
		c.bySession = !c.stream.Pooled && len(c.sessions) > 1 && len(c.sessions) <= learn.MostReplicas && c.peak >= learn.FewestInJob
	}
	var class *classCount
	for sec, t := range s.Tallies(iv) {
		if class == nil || class.Class != t.Class {
			class = byClass.of(t.Class)
		}
		to, throttled := class.census.stream, t.Class.Outcome == call.Throttled
		if throttled {
			to.Throttled[sec-iv.From] += float64(t.Count)
		} else {
			to.Admitted[sec-iv.From] += float64(t.Count)
		}
		if class.census.bySession {
			to.cells = append(to.cells, learn.Cell{Second: int(sec - iv.From), Session: t.Session, Calls: int(t.Count), Throttled: throttled})
		}
	}
	countResources(s, iv, byClass)
	return streams
}

func takeCensus(s *store.Series, iv span.Interval) (all []*census, byClass classIndex) {
	s.Revision() // settles the costs that are inferred
	byKey, byClass := map[streamKey]*census{}, classIndex{s, map[*call.Class]*classCount{}, map[bucket.Cost]*classCount{}}
	var class *classCount
	for sec, t := range s.Tallies(iv) {
		if class == nil || class.Class != t.Class {
			class = byClass.of(t.Class)
		}
		switch {
		case class != nil:
		case byClass.inCrowd(t.Class):
			class = &classCount{Class: t.Class, census: &census{streamKey: streamKey{cost: s.CostOf(t.Class)}, crowd: true}}
			byClass.shared[class.census.cost], class.census.classes, all = class, []*classCount{class}, append(all, class.census)
		default:
			key := streamKey{t.Class.CallerKey, s.CostOf(t.Class)}
			if byKey[key] == nil {
				byKey[key] = &census{streamKey: key}
				all = append(all, byKey[key])
			}
			class = &classCount{Class: t.Class, census: byKey[key]}
			byClass.own[t.Class], class.census.classes = class, append(class.census.classes, class)
			class.census.throttled = class.census.throttled || t.Class.Outcome == call.Throttled
		}
		c := class.census
		if c.second != sec {
			if !c.manyClients() && span.MinuteOf(sec) != span.MinuteOf(c.second) {
				c.lately = c.lately[:0]
			}
			c.second, c.sofar = sec, 0
		}
		c.sofar += int64(t.Count)
		c.calls, class.calls, c.peak = c.calls+int(t.Count), class.calls+int(t.Count), max(c.peak, int(c.sofar))
		if len(c.sessions) < mostSessions && !slices.Contains(c.sessions, t.Session) {
			c.sessions = append(c.sessions, t.Session)
		}
		if len(c.sessions) > 1 && !c.manyClients() && !slices.Contains(c.lately, t.Session) {
			c.lately = append(c.lately, t.Session)
		}
	}
	return all, byClass
}

func chooseStreams(all []*census, seconds, read int) (streams []*Stream) {
	busiest := stats.First(all, maxStreams, func(a, b *census) int {
		if a.calls != b.calls {
			return b.calls - a.calls
		}
		return cmp.Or(a.caller().Compare(b.caller()), slices.Compare(a.cost[:], b.cost[:]))
	})
	// The rest are pooled by cost, so nothing else about their order matters.
	rest := slices.DeleteFunc(slices.Clone(all), func(c *census) bool { return slices.Contains(busiest, c) })
	slices.SortFunc(rest, func(a, b *census) int { return slices.Compare(a.cost[:], b.cost[:]) })
	pools := map[bucket.Cost]*Stream{}
	for rank, c := range append(busiest, rest...) {
		// A trickle with no bursts adds only to the background, unless there is little else.
		pooled := c.crowd || rank >= maxStreams || (rank >= 3 && c.peak <= 2 && c.calls < read/4)
		if c.stream = pools[c.cost]; pooled && c.stream != nil {
			continue
		}
		c.stream = &Stream{Cost: c.cost, Pooled: pooled, Admitted: make([]float64, seconds), Throttled: make([]float64, seconds)}
		// A new page that is read before it is written costs two faults, and these are added to.
		clear(c.stream.Admitted)
		clear(c.stream.Throttled)
		streams = append(streams, c.stream)
		if pooled {
			pools[c.cost] = c.stream
		} else {
			c.describe(c.stream)
		}
	}
	return streams
}

func (c *census) caller() call.Caller { return c.classes[0].Caller }

func (c *census) manyClients() bool { return len(c.lately) > learn.MostReplicas }

// describe fills in what the census's classes say of its stream.
func (c *census) describe(s *Stream) {
	actions, clients, clusters := map[string]int{}, map[call.Client]int{}, map[string]bool{}
	for _, class := range c.classes {
		actions[class.Action] += class.calls
		clients[class.Client] += class.calls
		clusters[class.Cluster] = true
	}
	delete(clusters, "")
	s.Caller, s.Sessions, s.Clusters, s.Client = c.caller(), len(c.sessions), len(clusters), CommonestClient(clients)
	s.manyClients, s.byAction = c.manyClients(), actions
	s.Action = slices.MaxFunc(slices.Sorted(maps.Keys(actions)), func(a, b string) int { return actions[a] - actions[b] })
	named, items := 0, 0
	for _, class := range c.classes {
		if class.Action == s.Action && class.Items > 0 {
			named, items, s.MostItems = named+class.calls, items+class.calls*int(class.Items), max(s.MostItems, int(class.Items))
		}
	}
	s.Items = items / max(1, named)
}

// CommonestClient returns the client that made most calls. There must be one.
func CommonestClient(calls map[call.Client]int) call.Client {
	return slices.MaxFunc(slices.Collect(maps.Keys(calls)), func(a, b call.Client) int {
		return cmp.Or(calls[a]-calls[b], strings.Compare(a.SDK, b.SDK), strings.Compare(a.RetryMode, b.RetryMode),
			order.TrueFirst(b.Waiter, a.Waiter), order.TrueFirst(b.Lambda, a.Lambda), order.TrueFirst(b.Terraform, a.Terraform))
	})
}

// resourceSet has a bit for each resource. It is far larger than the calls of most streams, so it is reused.
type resourceSet [1 << 16 / 64]uint64

var resourceSets = sync.Pool{New: func() any { return new(resourceSet) }}

func countResources(s *store.Series, iv span.Interval, byClass classIndex) {
	named := map[*Stream]*resourceSet{}
	var class *classCount
	var set *resourceSet
	for r := range s.Readings(span.New(iv.From, span.MinuteOf(iv.To)*60)) {
		if class == nil || class.Class != r.Class {
			if class = byClass.of(r.Class); class == nil || class.census.stream.Pooled {
				class = nil
				continue
			}
			if set = named[class.census.stream]; set == nil {
				set = resourceSets.Get().(*resourceSet)
				named[class.census.stream] = set
			}
		}
		to := class.census.stream
		if word, mask := &set[r.Resource/64], uint64(1)<<(r.Resource%64); *word&mask == 0 {
			*word |= mask
			to.Resources++
		}
		if to.Reads += r.Count; class.census.throttled || to.Client.Waiter {
			to.readings = append(to.readings, learn.Reading{Second: int(r.Minute*60 - iv.From), Resource: r.Resource, Calls: r.Count})
		}
	}
	for _, set := range named {
		clear(set[:])
		resourceSets.Put(set)
	}
}
