package source

import (
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Peers is what the readers of one run know of each other, and tell each other. It is safe for concurrent use.
type Peers struct {
	Sessions []*conn.Session
	Beside   Beside
	// Sightings go from the readers of calls to CloudWatch's.
	Sightings Sightings

	mu      sync.Mutex
	totals  map[*conn.Session]*Totals
	quotas  map[*conn.Session]quotas.Values
	counted map[model.Target]time.Time
}

// Beside says which sources the run has.
type Beside struct {
	Several, CloudTrail, CloudWatch bool
	Newest                          bool // one that delivers calls one by one up to the present
}

// NewPeers returns those of a run that has learned nothing yet.
func NewPeers(sessions []*conn.Session, beside Beside) *Peers {
	p := &Peers{
		Sessions: sessions, Beside: beside,
		totals: map[*conn.Session]*Totals{}, quotas: map[*conn.Session]quotas.Values{}, counted: map[model.Target]time.Time{},
	}
	for _, s := range sessions {
		p.totals[s] = new(Totals)
	}
	return p
}

// Targets returns the accounts and Regions that were signed in to.
func (p *Peers) Targets() (targets []model.Target) {
	for _, s := range p.Sessions {
		targets = append(targets, s.Target())
	}
	return targets
}

// Totals returns where CloudWatch's totals for one of the run's sessions are posted.
func (p *Peers) Totals(s *conn.Session) *Totals { return p.totals[s] }

// Quotas returns what Service Quotas last said to a session, or nil. The caller must not change it.
func (p *Peers) Quotas(s *conn.Session) quotas.Values {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.quotas[s]
}

// SetQuotas keeps what Service Quotas has said. The caller must not change it afterwards.
func (p *Peers) SetQuotas(s *conn.Session, values quotas.Values) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.quotas[s] = values
}

// Counted returns how far Athena has counted an account and Region, or the zero time.
// Look-ups before that would be spent on calls that the model drops.
func (p *Peers) Counted(target model.Target) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counted[target]
}

// SetCounted notes that Athena has counted an account and Region up to a time.
func (p *Peers) SetCounted(target model.Target, end time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counted[target] = end
}
