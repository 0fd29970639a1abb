package aws

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/cloudtrail"
	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/servicequotas"
	"github.com/headroom/headroom/internal/lists"
)

// findAccounts names the accounts that STS did not, so that an account's totals and calls meet in one row.
// What keeps STS from answering may stop other services too, so it asks them all at once.
func (c Config) findAccounts(ctx context.Context, sessions []*conn.Session) {
	unnamed := slices.DeleteFunc(slices.Clone(sessions), func(s *conn.Session) bool { return s.KnownAccount() != "" || s.Err != nil })
	if len(unnamed) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, conn.ProbeTimeout+time.Duration(len(unnamed))*conn.UrgentGap)
	defer cancel()
	learn := func(s *conn.Session, account string) {
		if s.Learn(account); !slices.ContainsFunc(unnamed, func(s *conn.Session) bool { return s.KnownAccount() == "" }) {
			cancel()
		}
	}
	var asking sync.WaitGroup
	var ofSource string
	if len(lists.Distinct(c.Profiles)) <= 1 { // otherwise nothing says which profile a source belongs to
		asking.Go(func() { ofSource = c.withWindow().accountOfSources(ctx, unnamed[0]) })
	}
	for _, s := range unnamed {
		asking.Go(func() { learn(s, servicequotas.Account(ctx, s)) })
	}
	var shared conn.Budget // any of them may prove to be the same account
	for _, s := range unnamed {
		if s.KnownAccount() == "" && s.Region != "" {
			if event, _ := cloudtrail.NewestEvent(ctx, s, &shared); event != nil {
				learn(s, event.Target.Account)
			}
		}
	}
	asking.Wait()
	for _, s := range sessions {
		*s.Lookups = shared
	}
	unnamed[0].Assume(ofSource)
}

// accountOfSources returns the account that a named source belongs to, if any shows it.
func (c Config) accountOfSources(ctx context.Context, s *conn.Session) string {
	for _, src := range c.sources() {
		if account := src.resource().Account; account != "" {
			return account
		}
		if find := src.kind().accounts; find != nil {
			if accounts := lists.Distinct(find(ctx, c.sideJob(src, s))); len(accounts) == 1 && accounts[0] != "" {
				return accounts[0]
			}
		}
	}
	return ""
}
