// Package csmfeed listens to the SDKs' client-side monitoring.
package csmfeed

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	defaultCSMPort = "31000"
	// localAccount stands for the account when no credentials name it. Datagrams never do.
	localAccount = "local"
	csmFlush     = 100 * time.Millisecond
	csmHeartbeat = time.Second
	// csmBuffer holds some thousands of datagrams while a batch is being counted.
	csmBuffer = 8 << 20
)

func csmPort(j link.Job) string { return cmp.Or(j.Name, defaultCSMPort) }

func csmCaveat(port string) string {
	settings := "AWS_CSM_ENABLED=true"
	if port != defaultCSMPort {
		settings += " and AWS_CSM_PORT=" + port
	}
	return "Client-side monitoring sees only clients on this machine that opted in with " + settings + "."
}

func listenCSM(j link.Job) (*net.UDPConn, error) {
	address := net.JoinHostPort("127.0.0.1", csmPort(j))
	conn, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, fault.Refusal("cannot listen on UDP %s (%v): stop what uses it, or choose a port with csm:PORT", address, fault.RootCause(err))
	}
	return conn.(*net.UDPConn), nil
}

// Prepare names the account that calls go to, and tells the user which clients are seen.
func Prepare(j link.Job, l *link.Link) {
	account := cmp.Or(l.Session.KnownAccount(), localAccount)
	l.Update(func(f *model.Feed) { f.Target.Account, f.Detail = account, csmCaveat(csmPort(j)) })
	if !l.Follow { // a one-off command shows its warnings only once it has listened
		j.Notify("%s", csmCaveat(csmPort(j)))
	}
}

// Probe checks that the port is free.
func Probe(_ context.Context, j link.Job, _ *link.Link) (link.Finding, error) {
	conn, err := listenCSM(j)
	if err != nil {
		return link.Finding{}, err
	}
	return link.Finding{Detail: csmCaveat(csmPort(j))}, conn.Close()
}

// Read is the csm feed: the datagrams that SDKs send about each request.
func Read(ctx context.Context, j link.Job, l *link.Link) error {
	var conn *net.UDPConn
	if err := l.Persist(ctx, func() (err error) {
		conn, err = listenCSM(j)
		return err
	}); err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetReadBuffer(csmBuffer) // the system's default serves, with less room for a burst
	l.Update(func(f *model.Feed) { f.Detail = csmCaveat(strconv.Itoa(conn.LocalAddr().(*net.UDPAddr).Port)) })
	started := l.Session.Now()
	in := listener{conn: conn, datagram: make([]byte, 64<<10), lastTurn: time.Now(), decoder: decoder{
		accounts: accounts{own: ownEndpoints(ctx, l.Session.In("")), signedIn: l.Current().Target.Account}, region: l.Session.Region, seed: maphash.MakeSeed(),
	}}
	for sent := (time.Time{}); ; {
		batch, err := in.gather(l.Session.ClockOffset())
		if err != nil {
			return fault.Refusal("cannot read datagrams: %v", fault.RootCause(err))
		}
		now := l.Session.Now()
		if len(batch.Calls) > 0 || batch.Input.Malformed > 0 || now.Sub(sent) >= csmHeartbeat || ctx.Err() != nil {
			sent, batch.Covered = now, times.Between(started, now)
			l.Update(func(f *model.Feed) { f.Health, f.Progress, f.Watermark = model.Live, 1, now })
			if err := l.Send(batch); err != nil {
				return err
			}
		}
		switch {
		case ctx.Err() != nil && l.Follow:
			return ctx.Err()
		case ctx.Err() != nil:
			return nil // a one-off read listens for as long as it is given
		}
	}
}

// listener reads datagrams in turns.
type listener struct {
	conn     net.Conn
	datagram []byte
	decoder  decoder
	lastTurn time.Time // when it began
}

// gather returns the calls that arrive before the next flush.
func (in *listener) gather(offset time.Duration) (batch model.Batch, err error) {
	// A datagram may have waited since the last turn, which is long ago if the process was suspended.
	since := in.lastTurn
	in.lastTurn = time.Now()
	if err := in.conn.SetReadDeadline(in.lastTurn.Add(csmFlush)); err != nil {
		return batch, err
	}
	for {
		n, err := in.conn.Read(in.datagram)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return batch, nil
		}
		if err != nil {
			return batch, err
		}
		delivery.Merge(&batch, in.decoder.decode(in.datagram[:n], model.Span{From: since, To: time.Now()}, offset))
	}
}

// Valid reports whether name is a port.
func Valid(name string) bool {
	port, err := strconv.ParseUint(name, 10, 16)
	return err == nil && port > 0
}
