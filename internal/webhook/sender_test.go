package webhook

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/ui/alert"
)

// answer is how a fake server deals with one try.
type answer struct {
	after      time.Duration
	status     int
	retryAfter string
}

var (
	accepted = answer{status: http.StatusOK}
	down     = answer{status: http.StatusServiceUnavailable}
	silent   = answer{after: 24 * time.Hour}
)

// rig is a sender with a fake server, on a simulated clock.
type rig struct {
	*Sender
	start  time.Time
	answer func(try int, at time.Duration) answer

	mu                   sync.Mutex
	times                []time.Duration // of each try
	texts, ended, logged []string
}

func simulate(t *testing.T, server func(try int, at time.Duration) answer, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{start: time.Now(), answer: server}
		r.Sender = New(&url.URL{Scheme: "http", Host: "127.0.0.1:1"}, Options{Client: r, Log: func(line string) { r.add(&r.logged, line) }})
		defer r.Close()
		test(t, r)
	})
}

// inTurn gives each try its answer, and the last answer to all the rest.
func inTurn(answers ...answer) func(int, time.Duration) answer {
	return func(try int, _ time.Duration) answer { return answers[min(try, len(answers)-1)] }
}

func downFor(outage time.Duration) func(int, time.Duration) answer {
	return func(_ int, at time.Duration) answer {
		if at < outage {
			return down
		}
		return accepted
	}
}

func (r *rig) add(list *[]string, item string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

func (r *rig) Do(request *http.Request) (*http.Response, error) {
	var b body
	if err := json.NewDecoder(request.Body).Decode(&b); err != nil {
		return nil, err
	}
	a := r.answer(len(r.times), time.Since(r.start))
	r.times, r.texts = append(r.times, time.Since(r.start)), append(r.texts, b.Text)
	select {
	case <-request.Context().Done():
		return nil, request.Context().Err()
	case <-time.After(a.after):
	}
	return &http.Response{StatusCode: a.status, Header: http.Header{"Retry-After": {a.retryAfter}}, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func (r *rig) send(names ...string) {
	for _, name := range names {
		r.Send(alert.Event{Headline: name, Lines: []string{name}}, func(delivered bool) { r.add(&r.ended, fmt.Sprint(name, " ", delivered)) })
	}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func want[T comparable](t *testing.T, what string, got []T, wanted ...T) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, wanted)
	}
}

func TestSendsOneMessageASecond(t *testing.T) {
	simulate(t, inTurn(accepted), func(t *testing.T, r *rig) {
		r.send("a", "b", "c")
		pass(time.Minute)
		want(t, "tries", r.times, 0, time.Second, 2*time.Second)
		want(t, "ended", r.ended, "a true", "b true", "c true")
		want(t, "log", r.logged)
	})
}

func TestOutageKeepsOrderAndIsToldOnce(t *testing.T) {
	simulate(t, downFor(4*time.Minute), func(t *testing.T, r *rig) {
		notice := func() []string { return []string{r.Status().Notice(time.Now())} }
		r.send("throttled")
		pass(time.Minute)
		r.send("recovered")
		want(t, "notice", notice(), "The webhook is failing: it answered 503 Service Unavailable. Retrying 2 messages.")
		r.mu.Lock() // the sender is still trying
		want(t, "ended early", r.ended)
		r.mu.Unlock()

		pass(3*time.Minute + longestBackoff + pace)
		want(t, "ended", r.ended, "throttled true", "recovered true")
		want(t, "order", slices.Compact(r.texts), "throttled", "recovered")
		want(t, "log", r.logged, "The webhook is failing: it answered 503 Service Unavailable. Retrying.", "The webhook works again.")
		want(t, "notice", notice(), "The webhook works again.")
		pass(mendedFor)
		want(t, "notice", notice(), "")

		gaps := map[time.Duration]bool{}
		for i := 1; i < len(r.times)-1; i++ {
			gap, most := r.times[i]-r.times[i-1], min(time.Second<<i, longestBackoff)
			if gap < most/2 || gap > most || gaps[gap] {
				t.Errorf("try %d came %s after the last, want a new time from %s to %s", i, gap, most/2, most)
			}
			gaps[gap] = true
		}
	})
}

func TestRetryAfter(t *testing.T) {
	for header, wait := range map[string]time.Duration{
		"90": 90 * time.Second, "2.5": 2500 * time.Millisecond, "Sat, 01 Jan 2000 00:03:00 GMT": 3 * time.Minute, "99999999999999999999": longestRetryAfter,
		"soon": 0, "-5": 0, "NaN": 0, "0": 0,
	} {
		simulate(t, inTurn(answer{status: http.StatusTooManyRequests, retryAfter: header}, accepted), func(t *testing.T, r *rig) {
			r.send("a")
			pass(time.Hour)
			if len(r.times) != 2 || r.times[1] < max(wait, pace) || r.times[1] > max(wait, 2*pace) {
				t.Errorf("Retry-After %s: tried at %v", header, r.times)
			}
		})
	}
}

func TestRejectedMessageIsTriedOnceAndBlocksNothing(t *testing.T) {
	for status, tries := range map[int]int{302: 1, 400: 1, 403: 1, 404: 1, 410: 1, 413: 1, 408: 2, 429: 2, 500: 2, 502: 2} {
		simulate(t, inTurn(answer{status: status}, accepted), func(t *testing.T, r *rig) {
			r.send("a", "b")
			pass(5 * time.Second)
			want(t, fmt.Sprint("after ", status), r.ended, fmt.Sprint("a ", tries > 1), "b true")
			if len(r.times) != tries+1 {
				t.Errorf("after %d: tried %v", status, r.texts)
			}
		})
	}
}

func TestSlowServerGetsMoreTime(t *testing.T) {
	simulate(t, inTurn(answer{after: 20 * time.Second, status: http.StatusOK}), func(t *testing.T, r *rig) {
		r.send("a", "b")
		pass(2 * time.Minute)
		want(t, "tries", r.texts, "a", "a", "b")
		want(t, "log", r.logged, "The webhook is failing: it did not answer within 15s. Retrying 2 messages.", "The webhook works again.")
	})
}

func TestFullQueueDropsTheOldestThatWaits(t *testing.T) {
	simulate(t, inTurn(silent, accepted), func(t *testing.T, r *rig) {
		r.send("first")
		pass(0)
		kept := []string{"first true"}
		for i := range queueSize + 1 {
			r.send(fmt.Sprint(i))
			kept = append(kept, fmt.Sprint(i, " true"))
		}
		pass(0)
		if waited, status := time.Since(r.start), r.Status(); waited != 0 || status.Waiting != queueSize+1 || status.Dropped != 1 {
			t.Errorf("after %s: %+v", waited, status)
		}
		pass(4 * time.Minute)
		want(t, "ended", r.ended, slices.Concat([]string{"0 false"}, slices.Delete(kept, 1, 2))...)
	})
}

func TestOldMessagesAreGivenUpOrSayTheyAreLate(t *testing.T) {
	simulate(t, downFor(70*time.Minute), func(t *testing.T, r *rig) {
		r.send("a")
		pass(50 * time.Minute)
		r.send("b")
		pass(20*time.Minute + longestBackoff)
		want(t, "ended", r.ended, "a false", "b true")
		want(t, "last text", r.texts[len(r.texts)-1:], "b (sent 20m late)")
		want(t, "log", r.logged[1:], "A message was not sent to the webhook, because it has waited for an hour: a", "The webhook works again. Gave up on 1 message.")
	})
}

func TestClose(t *testing.T) {
	for name, c := range map[string]struct {
		answers []answer
		takes   time.Duration
		ended   []string
	}{
		"flushes":                {[]answer{accepted}, 0, []string{"a true", "b true", "c true"}},
		"cuts a backoff short":   {[]answer{down, accepted}, 0, []string{"a true", "b true", "c true"}},
		"skips no message":       {[]answer{down, down, accepted}, 0, []string{"a false", "b false", "c false"}},
		"keeps to Retry-After":   {[]answer{{status: 429, retryAfter: "60"}, accepted}, 0, []string{"a false", "b false", "c false"}},
		"leaves a silent server": {[]answer{accepted, silent}, flushFor, []string{"a true", "b false", "c false"}},
	} {
		simulate(t, inTurn(c.answers...), func(t *testing.T, r *rig) {
			r.send("a", "b", "c")
			pass(0)
			r.Close()
			want(t, name, r.ended, c.ended...)
			if took := time.Since(r.start); took != c.takes {
				t.Errorf("%s: took %s", name, took)
			}
			r.send("late")
			pass(0)
			want(t, name+", then one more", r.ended[len(c.ended):], "late false")
		})
	}
}

func TestIDFollowsTheURL(t *testing.T) {
	id := func(path string) string {
		s := New(&url.URL{Scheme: "http", Host: "127.0.0.1:1", Path: path}, Options{})
		defer s.Close()
		return s.ID()
	}
	if a, again, b := id("/a"), id("/a"), id("/b"); a != again || a == b {
		t.Errorf("got %s, %s and %s", a, again, b)
	}
}
