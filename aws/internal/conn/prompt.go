package conn

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/internal/prompt"
)

const (
	// answerTime is how long the user has to type a code: what the SDK gives a credential_process.
	answerTime = processcreds.DefaultTimeout
	// exchangeTime is how long STS then has to exchange the code for credentials.
	exchangeTime = 10 * time.Second
	// After credentials that did not work, the user is left alone for firstRest, and then twice as long each time.
	firstRest, longestRest = time.Minute, 16 * time.Minute
)

// terminal is standard input and error, for which all profiles take turns.
type terminal struct {
	lend func(ctx context.Context, use func() error) error
	turn chan struct{}
}

func newTerminal(lend func(ctx context.Context, use func() error) error) *terminal {
	t := &terminal{lend: lend, turn: make(chan struct{}, 1)}
	if t.lend == nil {
		t.lend = func(_ context.Context, use func() error) error { return use() }
	}
	return t
}

func (t *terminal) hold(ctx context.Context, use func() error) error {
	t.turn <- struct{}{}
	defer func() { <-t.turn }()
	return t.lend(ctx, use)
}

func askCode(profile string, mask func(string) string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerTime)
	defer cancel()
	question := "MFA code for AWS profile " + profile + ": "
	if mask != nil {
		question = mask(question)
	}
	if code := prompt.Ask(ctx, question); code != "" {
		return code, nil
	}
	return "", noCodeError{profile}
}

// noCodeError says that nobody typed the MFA code of a profile.
type noCodeError struct{ profile string }

func (e noCodeError) Error() string {
	return fmt.Sprintf("AWS profile %q needs an MFA code and none was typed. With no terminal, %s", e.profile, withoutPrompt(e.profile))
}

func withoutPrompt(profile string) string {
	return fmt.Sprintf("set the variables that `aws configure export-credentials --profile %s --format env` prints, and run headroom without the profile",
		fault.ShellWord(profile))
}

var errRejected = errors.New("AWS did not accept the last ones")

// prompter keeps credentials that may take the user's help to get. However many requests need
// new ones, the user is asked once, and not again soon if that did not help.
type prompter struct {
	terminal *terminal

	mu        sync.Mutex
	held      sdk.Credentials
	err       error         // why none are held
	fruitless int           // times that the user was asked since a request last succeeded
	askedAt   time.Time     // when the last of those ended
	asking    chan struct{} // closed when the present one ends
}

func (p *prompter) credentials(ctx context.Context, get func(context.Context) (sdk.Credentials, error)) (sdk.Credentials, error) {
	p.mu.Lock()
	resting := p.fruitless > 0 && time.Since(p.askedAt) < min(firstRest<<min(p.fruitless-1, 8), longestRest)
	if usable := p.err == nil && p.held.HasKeys() && !p.held.Expired(); p.asking == nil && !usable && !resting {
		p.asking = make(chan struct{})
		go p.ask(context.WithoutCancel(ctx), get) // for every request that waits, so it does not end with this one
	}
	asking := p.asking
	p.mu.Unlock()
	if asking != nil {
		select {
		case <-asking:
		case <-ctx.Done():
			return sdk.Credentials{}, ctx.Err()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held, p.err
}

func (p *prompter) ask(ctx context.Context, get func(context.Context) (sdk.Credentials, error)) {
	var fresh sdk.Credentials
	err := p.terminal.hold(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, answerTime+exchangeTime)
		defer cancel()
		fresh, err = get(ctx)
		return err
	})
	// If they have already expired by this machine's clock, AWS must judge them, or each request would ask again.
	fresh.CanExpire = fresh.CanExpire && !fresh.Expired()
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.asking)
	p.held, p.err, p.asking, p.askedAt = fresh, err, nil, time.Now()
	p.fruitless++
}

// worked notes that AWS took the credentials.
func (p *prompter) worked() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		p.fruitless = 0
	}
}

// discard notes that AWS rejected them.
func (p *prompter) discard() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		p.err = errRejected
	}
}
