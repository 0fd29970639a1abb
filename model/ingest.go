package model

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"
)

// maxCount is far above any real second's calls, and keeps a bad count from exhausting memory.
const maxCount = 1_000_000

// addCall counts one record, and reports whether it said anything new.
func (m *Mirror) addCall(c *Call) bool {
	sec := c.Time.Unix()
	switch {
	case !forever.holds(sec) || c.Count > maxCount:
		m.input.Malformed++
		return false
	case !m.wants(c.Target):
		m.otherRegions = insertSorted(m.otherRegions, c.Target.Region)
		return false
	}
	m.records = m.records.join(interval{sec, sec + 1})
	if c.Kind == TaskEvent {
		return m.addTaskEvent(c)
	}
	if !m.keep.holds(sec) {
		return false
	}
	if sec < m.idsFrom {
		m.input.TooLate += max(1, c.Count)
		return false
	}
	e := entry{trait: m.traitOf(m.profileOf(c)), at: stampOf(c.Time, c.Precise), hasEventID: c.EventID != ""}
	e.session = m.sessions.note(c.Session)
	if c.Outcome == Throttled && c.RequestID != "" {
		m.samples.note(e.trait.series, sec, c.RequestID)
	}
	if c.Count > 0 || (c.EventID == "" && c.RequestID == "" && len(c.Launch.Tasks) == 0) {
		e.post(max(1, c.Count))
		return true
	}
	i, repeat, changed := m.register.file(e, c.EventID, c.RequestID)
	if repeat {
		m.input.Duplicates++
	}
	if changed && e.trait.launch.named && m.register.entry(i).trait == e.trait {
		m.claimTasks(i, c.Launch.Tasks)
	}
	return changed
}

func (m *Mirror) wants(t Target) bool {
	return len(m.regions) == 0 || t.Region == "" || slices.Contains(m.regions, t.Region)
}

// addTaskEvent counts a task at its creation, whichever of its events comes first.
func (m *Mirror) addTaskEvent(c *Call) bool {
	if l := m.ledgerOf(c.Target); !l.seesLaunches {
		l.seesLaunches = true
		l.series[launchSeries].invalidate()
	}
	if c.EventID != "" && c.Time.Unix() >= m.idsFrom {
		event := m.traitOf(profile{target: c.Target, kind: ServiceEvent})
		e := entry{trait: event, at: stampOf(c.Time, false), hasEventID: true}
		if _, repeat, _ := m.register.file(e, c.EventID, ""); repeat {
			m.input.Duplicates++
			return false
		}
	}
	if sec := c.Created.Unix(); !m.keep.holds(sec) || sec < m.idsFrom || c.Launch.OnDemand+c.Launch.Spot == 0 {
		return true
	}
	p := m.profileOf(c)
	p.outcome = Succeeded
	e := entry{trait: m.traitOf(p), at: stampOf(c.Created, c.Precise)}
	if c.Count > 0 || len(c.Launch.Tasks) == 0 {
		e.post(max(1, c.Count))
		return true
	}
	key := m.register.key(taskID, c.Launch.Tasks[0].ARN)
	switch owner, known := m.register.byID.get(key); {
	case !known:
		m.register.byID.set(key, m.register.insert(e))
	case m.register.entry(owner).trait.kind == TaskEvent:
		m.register.improve(owner, e)
	}
	return true
}

// claimTasks makes each task count once: in the earliest RunTask that names it, which knows
// its caller, rather than in its events or in a repeat of the request.
func (m *Mirror) claimTasks(call uint32, tasks []Task) {
	r := &m.register
	for _, task := range tasks {
		key := r.key(taskID, task.ARN)
		owner, known := r.byID.get(key)
		switch {
		case !known || owner == call:
		case r.entry(owner).trait.kind == TaskEvent:
			r.absorb(owner)
		case r.entry(owner).at <= r.entry(call).at:
			m.dropTask(call, task)
			continue
		default:
			m.dropTask(owner, task)
		}
		r.byID.set(key, call)
	}
}

func (m *Mirror) dropTask(call uint32, task Task) {
	e := *m.register.entry(call)
	p := e.trait.profile
	tasks := &p.launch.onDemand
	if task.Spot {
		tasks = &p.launch.spot
	}
	if *tasks > 0 {
		*tasks--
		e.trait = m.traitOf(p)
		m.register.replace(call, e)
	}
}

func (m *Mirror) profileOf(c *Call) profile {
	small := func(n int) uint16 { return uint16(max(0, min(math.MaxUint16, n))) }
	p := profile{
		target: c.Target, caller: c.Caller, action: c.Action, cluster: c.Cluster, other: c.Other,
		items: small(c.Items), kind: c.Kind, outcome: c.Outcome, counted: c.Count > 0, sessionOnly: c.SessionOnly,
	}
	if p.isRunTask() || c.Kind == TaskEvent {
		l := c.Launch
		p.launch = launchShape{l.Known, l.Fargate, len(l.Tasks) > 0, small(l.OnDemand), small(l.Spot)}
	}
	if len(m.aliases) > 0 {
		for _, name := range [...]string{c.Caller.Name(), c.Caller.Principal} {
			if alias, ok := m.aliases[name]; ok {
				p.caller = Caller{Principal: alias}
				break
			}
		}
	}
	return p
}

// maxCached bounds the tables that only save memory or name things.
const maxCached = 100_000

func (m *Mirror) traitOf(p profile) *trait {
	if t := m.traits[p]; t != nil {
		return t
	}
	m.serial++
	t := &trait{profile: p, serial: m.serial, home: m.ledgerOf(p.target)}
	where, mapped := m.layout.byAction[p.action]
	switch {
	case p.kind == TaskEvent:
		t.series = t.home.series[launchSeries]
	case p.kind == APICall && mapped:
		t.series = t.home.series[where.series]
		t.cost[where.lane] = 1
	}
	if t.series == t.home.series[launchSeries] {
		t.cost[onDemandLane] += p.launch.onDemand
		t.cost[spotLane] += p.launch.spot
		if p.launch.fargate && p.kind == APICall {
			t.cost[runTaskLane] = 1
		}
	}
	t.aside = p.other != "" || p.unclearLaunch() || p.unnamedLaunch() || (p.kind == APICall && !mapped)
	if len(m.traits) >= maxCached {
		clear(m.traits)
	}
	m.traits[p] = t
	return t
}

// sessionNames names the session hashes in tallies. Sessions are still counted once their names are forgotten.
type sessionNames struct{ recent, older map[uint32]string }

func (s *sessionNames) note(name string) uint32 {
	if name == "" {
		return 0
	}
	h := fnv.New32a()
	h.Write([]byte(name))
	hash := max(1, h.Sum32())
	if _, ok := s.recent[hash]; !ok {
		if s.recent == nil || len(s.recent) >= maxCached/2 {
			s.recent, s.older = map[uint32]string{}, s.recent
		}
		s.recent[hash] = name
	}
	return hash
}

func (s *sessionNames) name(hash uint32) string {
	for _, names := range [...]map[uint32]string{s.recent, s.older} {
		if name, ok := names[hash]; ok {
			return name
		}
	}
	return "(name not kept)"
}

// requestSamples keeps a few IDs of throttled calls from each minute, for AWS Support.
type requestSamples map[sampleKey][]sample

type sampleKey struct {
	series *series
	minute int64
}

type sample struct {
	second int64
	id     string
}

const samplesPerMinute = 3

// note keeps the lowest IDs, which does not depend on the order of arrival.
func (r requestSamples) note(s *series, sec int64, id string) {
	key := sampleKey{s, minuteOf(sec)}
	kept := r[key]
	i, found := slices.BinarySearchFunc(kept, id, func(s sample, id string) int { return strings.Compare(s.id, id) })
	if !found && i < samplesPerMinute {
		kept = slices.Insert(kept, i, sample{sec, strings.Clone(id)})
		r[key] = kept[:min(len(kept), samplesPerMinute)]
	}
}

func (r requestSamples) within(s *series, iv interval, most int) (ids []string) {
	for minute := minuteOf(iv.from); minute*60 < iv.to && len(ids) < most; minute++ {
		for _, kept := range r[sampleKey{s, minute}] {
			if iv.holds(kept.second) && len(ids) < most {
				ids = append(ids, kept.id)
			}
		}
	}
	return ids
}
