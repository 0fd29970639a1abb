// Package csm listens to the SDKs' client-side monitoring.
package csm

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	defaultPort = "31000"
	flushEvery  = 100 * time.Millisecond
	heartbeat   = time.Second
	// readBuffer holds some thousands of datagrams while a batch is being counted.
	readBuffer = 8 << 20
)

func portOf(j source.Job) string { return cmp.Or(j.Name, defaultPort) }

func caveat(port string) string {
	settings := "AWS_CSM_ENABLED=true"
	if port != defaultPort {
		settings += " and AWS_CSM_PORT=" + port
	}
	return "Client-side monitoring shows only the clients on this machine that run with " + settings + "."
}

func listen(j source.Job) (*net.UDPConn, error) {
	address := net.JoinHostPort("127.0.0.1", portOf(j))
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, fault.Refusal("cannot listen on UDP %s (%v). Stop the program that uses this port, or choose another with --source csm:PORT", address, fault.RootCause(err))
	}
	return socket.(*net.UDPConn), nil
}

// Prepare names the account that calls go to, and tells the user which clients are seen.
func Prepare(j source.Job, f *model.Feed) {
	f.Target.Account, f.Detail = cmp.Or(j.Session.KnownAccount(), localAccount), caveat(portOf(j))
	if !j.Follow { // a one-off command shows its warnings only once it has listened
		j.Notify("%s", caveat(portOf(j)))
	}
}

// Probe checks that the port is free.
func Probe(_ context.Context, j source.Job) (source.Finding, error) {
	socket, err := listen(j)
	if err != nil {
		return source.Finding{}, err
	}
	return source.Finding{Detail: caveat(portOf(j))}, socket.Close()
}

// Read sends the calls in the datagrams that SDKs send about each request, until ctx ends.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	var socket *net.UDPConn
	if err := j.Retrier(sender).Persist(ctx, func() (err error) {
		socket, err = listen(j)
		return err
	}); err != nil {
		return err
	}
	defer socket.Close()
	_ = socket.SetReadBuffer(readBuffer) // the system's default serves, with less room for a burst
	status.Update(func(f *model.Feed) { f.Detail = caveat(strconv.Itoa(socket.LocalAddr().(*net.UDPAddr).Port)) })
	started := j.Session.Now()
	in := listener{socket: socket, datagram: make([]byte, 64<<10), lastTurn: time.Now(), decoder: decoder{
		accounts: accounts{own: ownEndpoints(ctx, j.Session.In("")), signedIn: status.Current().Target.Account}, region: j.Session.Region, seed: maphash.MakeSeed(),
	}}
	for sent := (time.Time{}); ; {
		batch, err := in.gather(j.Session.ClockOffset())
		if err != nil {
			return fault.Refusal("cannot read the clients' reports from the UDP port: %v", fault.RootCause(err))
		}
		now := j.Session.Now()
		if len(batch.Calls) > 0 || batch.Input.Malformed > 0 || now.Sub(sent) >= heartbeat || ctx.Err() != nil {
			sent, batch.Covered = now, times.Between(started, now)
			status.Update(func(f *model.Feed) { f.Health, f.Progress, f.Watermark = model.Live, 1, now })
			if err := sender.Send(batch); err != nil {
				return err
			}
		}
		switch {
		case ctx.Err() != nil && j.Follow:
			return ctx.Err()
		case ctx.Err() != nil:
			return nil // a one-off read listens for as long as it is given
		}
	}
}

// listener reads datagrams in turns.
type listener struct {
	socket   net.Conn
	datagram []byte
	decoder  decoder
	lastTurn time.Time // when it began
}

// gather returns the calls that arrive before the next flush.
func (in *listener) gather(offset time.Duration) (batch model.Batch, err error) {
	// A datagram may have waited since the last turn, which is long ago if the process was suspended.
	since := in.lastTurn
	in.lastTurn = time.Now()
	if err := in.socket.SetReadDeadline(in.lastTurn.Add(flushEvery)); err != nil {
		return batch, err
	}
	for {
		n, err := in.socket.Read(in.datagram)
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
