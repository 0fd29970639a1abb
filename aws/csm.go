package aws

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/headroom/headroom/aws/trail"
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

func csmPort(source Source) string { return cmp.Or(source.Name, defaultCSMPort) }

func csmCaveat(source Source) string {
	settings := "AWS_CSM_ENABLED=true"
	if port := csmPort(source); port != defaultCSMPort {
		settings += " and AWS_CSM_PORT=" + port
	}
	return "Client-side monitoring sees only clients on this machine that opted in with " + settings + "."
}

func listenCSM(source Source) (*net.UDPConn, error) {
	address := net.JoinHostPort("127.0.0.1", csmPort(source))
	conn, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, refusal("cannot listen on UDP %s (%v): stop what uses it, or choose a port with csm:PORT", address, rootCause(err))
	}
	return conn.(*net.UDPConn), nil
}

// readCSM is the csm feed: the datagrams that SDKs send about each request. They carry
// credentials, so nothing but the decoded call leaves this function, not even in an error.
func readCSM(ctx context.Context, l *link, source Source) error {
	var conn *net.UDPConn
	if err := l.persist(ctx, func() (err error) {
		conn, err = listenCSM(source)
		return err
	}); err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetReadBuffer(csmBuffer) // the system's default serves, with less room for a burst
	started, account := time.Now(), l.status.Target.Account
	datagram := make([]byte, 64<<10)
	for sent := (time.Time{}); ; {
		batch, err := gather(conn, datagram)
		if err != nil {
			return refusal("cannot read datagrams: %v", rootCause(err))
		}
		now := time.Now()
		if len(batch.Calls) > 0 || batch.Input.Malformed > 0 || now.Sub(sent) >= csmHeartbeat || ctx.Err() != nil {
			for i := range batch.Calls {
				batch.Calls[i].Target = model.Target{Account: account, Region: cmp.Or(batch.Calls[i].Target.Region, l.session.region)}
			}
			sent, batch.Covered = now, between(started, now)
			l.update(func(f *model.Feed) { f.Health, f.Progress, f.Watermark = model.Live, 1, now })
			if err := l.send(batch); err != nil {
				return err
			}
		}
		switch {
		case ctx.Err() != nil && l.follow:
			return ctx.Err()
		case ctx.Err() != nil:
			return nil // a one-off read listens for as long as it is given
		}
	}
}

// gather returns the calls that arrive before the next flush.
func gather(conn *net.UDPConn, datagram []byte) (batch model.Batch, err error) {
	if err := conn.SetReadDeadline(time.Now().Add(csmFlush)); err != nil {
		return batch, err
	}
	for {
		n, err := conn.Read(datagram)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return batch, nil
		}
		if err != nil {
			return batch, err
		}
		merge(&batch, trail.Decode(datagram[:n]))
	}
}
