package conn

import (
	"context"

	"github.com/headroom/headroom/aws/internal/conn/fault"
)

// KnownAccount is empty until something has named the account.
func (s *Session) KnownAccount() string { return s.login.knownAccount() }

// Learn takes the account from any answer that names it, unless it is known.
func (s *Session) Learn(account string) { s.login.learn(account) }

// Identify asks STS for the account while that is not known, at most once a minute.
func (s *Session) Identify(ctx context.Context) { s.login.identify(ctx) }

// AskAccount asks STS once for the account, unless that is known. Its error is that of [Session.Attempt].
func (s *Session) AskAccount(ctx context.Context) error {
	if s.KnownAccount() != "" {
		return nil
	}
	return s.TryCredentials(ctx)
}

// TryCredentials asks STS once for the account, which needs no permission. Its error is that of [Session.Attempt].
func (s *Session) TryCredentials(ctx context.Context) error {
	return s.Attempt(ctx, stsTimeout, Request{Action: "sts:GetCallerIdentity", Send: func(ctx context.Context) error {
		account, err := askSTS(ctx, s.In(""))
		if err == nil {
			s.Learn(account)
		}
		return err
	}})
}

// AwaitCredentials returns once the profile has credentials, which may take the user's help, or says why it has none.
func (s *Session) AwaitCredentials(ctx context.Context) error {
	if s.login.prompts == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, loginTimeout)
		defer cancel()
	}
	if _, err := s.login.Retrieve(ctx); err != nil {
		return fault.Classify(err, "", s.login.renewal)
	}
	return nil
}

// Assume takes an account for the login's own if nothing better has named it, and its credentials were not rejected.
func (s *Session) Assume(account string) {
	l := s.login
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.account == "" && account != "" && !l.rejected {
		l.account, l.assumed = account, true
	}
}

// assumption is the warning that goes with an assumed account, or empty.
func (s *Session) assumption() string {
	l := s.login
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.assumed {
		return ""
	}
	return "STS did not say which account the credentials belong to. headroom assumes the source's account, " + l.account + "."
}
