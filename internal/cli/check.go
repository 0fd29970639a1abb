package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Exit statuses of check, as monitoring plugins have them.
const (
	checkOK = iota
	checkAtRisk
	checkThrottled
	checkUnknown
)

var checkStates = [...]string{checkOK: "ok", checkAtRisk: "at-risk", checkThrottled: "throttled", checkUnknown: "unknown"}

// waitStep is how often --wait judges afresh.
const waitStep = time.Second

type gateOptions struct {
	minHeadroom float64
	wait        time.Duration
}

func gateFlags(set *pflag.FlagSet, o *options) {
	set.Float64Var(&o.gate.minHeadroom, "min-headroom", 0, "call a bucket at risk if it would not hold `X` times its traffic")
	set.Var((*durationValue)(&o.gate.wait), "wait", "keep reading for up to `DURATION`, until the state is ok")
}

func checkCommand() command {
	return command{
		name:     "check",
		operands: "[INPUT...]",
		summary:  "Print one line and exit 0 ok, 1 at risk, 2 throttled or 3 unknown",
		about: inputHelp + `
With no INPUT it reads the live sources. Any error gives 3, and missing or damaged data never gives 0.`,
		examples: []example{
			{"headroom check --since 10m && ./deploy.sh", "deploy only when there is room"},
			{"headroom check --bucket service-modify --min-headroom 2 --wait 20m && ./deploy.sh", "hold a job until its bucket has room"},
			{"headroom check night.jsonl", "did anything throttle in a recording?"},
		},
		formats: []string{"text", "json"},
		flags:   []flagGroup{bucketFlag, gateFlags, trafficFlags, generalFlags},
		run:     runCheck,
		fail:    failCheck,
	}
}

func runCheck(ctx context.Context, inv *invocation, inputs []string) error {
	if x := inv.gate.minHeadroom; inv.given("min-headroom") && (!(x > 0) || math.IsInf(x, 0)) {
		return usagef("--min-headroom must be a number above 0, such as 1.5")
	}
	if inv.gate.wait > 0 && len(inputs) == 0 && inv.until == "" {
		return inv.awaitOK(ctx)
	}
	if inv.gate.wait > 0 {
		inv.tell("--wait has nothing to wait for, since saved data and a window with an end do not change")
	}
	inv.routine = true
	t, s, err := inv.readTraffic(ctx, inputs)
	if err != nil {
		return err
	}
	inv.warn(s)
	return inv.printAnswer(inv.gate.judge(s, t.cutShort), s)
}

// awaitOK tails the live sources until they show the state to be ok, or --wait has passed. However short
// that is, they have --timeout to sign in and load.
func (inv *invocation) awaitOK(ctx context.Context) error {
	config, deadline, err := inv.signInToRead(ctx)
	if err != nil {
		return err
	}
	began := time.Now()
	// The feeds run without this deadline, which they would take for that of a one-off read.
	timed, cancel := context.WithTimeout(ctx, max(inv.gate.wait, time.Until(deadline)))
	defer cancel()
	stopProgress := inv.stderr.showProgress(connecting)
	run, err := inv.prepare(timed, config, true)
	if stopProgress(); err != nil {
		return err
	}
	// A window that was given by its length moves with the clock, so that a throttle can pass out of it.
	age := time.Duration(math.MaxInt64)
	if _, err := parseDuration(strings.TrimSpace(inv.since)); err == nil || inv.since == "" {
		age = run.now().Sub(run.view.Window.From)
	}
	var meter loadMeter
	var s *model.Snapshot
	var last answer
	err = follow(ctx, run.Loop, tap(run.feeds, meter.count), func(ctx context.Context) error {
		defer inv.stderr.showProgress(func() (float64, string) {
			return time.Since(began).Seconds() / inv.gate.wait.Seconds(), "Waiting for the state to be ok; Ctrl+C stops"
		})()
		for tick := time.Tick(waitStep); ; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-tick:
			}
			// Calls may be read whole for the buckets that matter long before the rest, but limits and totals bear on all.
			early := meter.loading(len(run.feeds), func(f model.Feed) bool { return f.Shows&model.ShowsCalls == 0 })
			loading := meter.loading(len(run.feeds), func(model.Feed) bool { return true })
			s = run.Snapshot(run.trailingView(age))
			if last = inv.gate.judge(s, ""); last.status == checkOK && early {
				last = inv.gate.judge(s, fmt.Sprintf("--timeout (%s) ran out while limits or totals were still being read.", (*durationValue)(&inv.timeout)))
			}
			if last.status == checkOK || (time.Since(began) >= inv.gate.wait && (!loading || time.Now().After(deadline))) {
				return nil
			}
		}
	})
	if err != nil {
		return err
	}
	inv.warn(s)
	return inv.printAnswer(last, s)
}

// answer is what check says.
type answer struct {
	status  int
	verdict string
	board   *model.Board // that it is about, if any
}

// judge lets a throttle that was seen stand whatever else is missing; good news needs whole data.
func (g gateOptions) judge(s *model.Snapshot, cutShort string) answer {
	var worst *model.Board
	if len(s.Boards) > 0 {
		worst = &s.Boards[0]
	}
	short, isShort := g.shortOfHeadroom(s)
	switch {
	case s.State == model.StateThrottled:
		return answer{checkThrottled, s.Verdict, worst}
	case cutShort != "":
		return answer{checkUnknown, cutShort, worst}
	case s.State == model.StateAtRisk:
		return answer{checkAtRisk, s.Verdict, worst}
	case isShort && (short.status == checkAtRisk || s.State != model.StateUnknown):
		return short
	case s.State == model.StateUnknown:
		return answer{checkUnknown, s.Verdict, worst}
	case s.Input.Malformed > 0:
		return answer{checkUnknown, fmt.Sprintf("The input is incomplete (%d unreadable); the rest shows no throttle.", s.Input.Malformed), worst}
	}
	return answer{checkOK, s.Verdict, worst}
}

// headroomStatus is what --min-headroom alone makes of a bucket.
func (g gateOptions) headroomStatus(b model.Bucket) int {
	switch {
	case b.Headroom.Known() && b.Headroom.Value < g.minHeadroom:
		return checkAtRisk
	case g.minHeadroom > 0 && b.Demand > 0 && (!b.Headroom.Known() || len(b.Gaps) > 0):
		return checkUnknown
	}
	return checkOK
}

// shownHeadroom rounds down, so that too little never reads as enough.
func shownHeadroom(times float64) float64 { return math.Floor(100*times+1e-9) / 100 }

// shortOfHeadroom finds the bucket that is furthest under --min-headroom, or else one with traffic that was not all read.
func (g gateOptions) shortOfHeadroom(s *model.Snapshot) (short answer, found bool) {
	least := g.minHeadroom
	for i, board := range s.Boards {
		if board.Excluded {
			continue
		}
		for _, b := range board.Buckets {
			switch status := g.headroomStatus(b); {
			case status == checkAtRisk && b.Headroom.Value < least:
				least, found = b.Headroom.Value, true
				short = answer{checkAtRisk, fmt.Sprintf("%s would hold %g times its traffic, and --min-headroom asks for %g.",
					b.Name, shownHeadroom(least), g.minHeadroom), &s.Boards[i]}
			case status == checkUnknown && !found:
				found = true
				short = answer{checkUnknown, fmt.Sprintf("The headroom of %s is not known, since its calls were not all read one by one.", b.Name), &s.Boards[i]}
			}
		}
	}
	return short, found
}

// checkJSON is the output of --format json. Scripts depend on its fields.
type checkJSON struct {
	Schema   int           `json:"schema"`
	State    string        `json:"state"`
	Status   int           `json:"status"`
	Verdict  string        `json:"verdict"`
	Account  *string       `json:"account"`
	Alias    *string       `json:"alias"`
	Region   *string       `json:"region"`
	From     *time.Time    `json:"from"`
	To       *time.Time    `json:"to"`
	AsOf     *time.Time    `json:"as_of"`
	Buckets  []checkBucket `json:"buckets"`
	Warnings []string      `json:"warnings"`
}

type checkBucket struct {
	Account  *string   `json:"account"`
	Region   *string   `json:"region"`
	ID       quotas.ID `json:"id"`
	State    string    `json:"state"`
	Headroom *float64  `json:"headroom"`
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// printAnswer writes one line in either format, and sets the exit status.
func (inv *invocation) printAnswer(a answer, s *model.Snapshot) error {
	inv.status = a.status
	if inv.format != "json" {
		line := checkStates[a.status] + ": " + a.verdict
		if s.Moment != "" && (a.verdict != s.Verdict || s.State != model.StateIdle) { // an idle verdict says it already
			line += " " + s.Moment
		}
		if a.board != nil && placeOf(*a.board) != "" {
			line += " [" + placeOf(*a.board) + "]"
		}
		_, err := fmt.Fprintln(inv.stdout, line)
		return err
	}
	out := checkJSON{
		Schema: 1, State: checkStates[a.status], Status: a.status, Verdict: a.verdict, From: orNull(s.Window.From.UTC()), To: orNull(s.Window.To.UTC()),
		AsOf: orNull(s.AsOf.UTC()), Buckets: []checkBucket{}, Warnings: append([]string{}, s.Warnings...),
	}
	if a.board != nil {
		out.Account, out.Alias, out.Region = orNull(a.board.Target.Account), orNull(a.board.Alias), orNull(a.board.Target.Region)
	}
	for _, board := range s.Boards {
		for _, b := range board.Buckets {
			row := checkBucket{Account: orNull(board.Target.Account), Region: orNull(board.Target.Region), ID: b.ID, State: b.State.String()}
			if b.Headroom.Known() {
				row.Headroom = new(shownHeadroom(b.Headroom.Value))
			}
			if status := inv.gate.headroomStatus(b); status != checkOK && b.State != model.StateThrottled && b.State != model.StateAtRisk {
				row.State = checkStates[status]
			}
			if b.State != model.StateIdle || len(inv.only) > 0 {
				out.Buckets = append(out.Buckets, row)
			}
		}
	}
	return json.NewEncoder(inv.stdout).Encode(out)
}

// failCheck keeps the one line on standard output, where a monitor looks for it.
func failCheck(inv *invocation, err error) int {
	if !isTerminal(inv.stdout) {
		inv.tell(err.Error())
	}
	reason := inv.exportPrivacy().Text(strings.NewReplacer(".\n", ". ", "\n", "; ").Replace(err.Error()))
	_ = inv.printAnswer(answer{status: checkUnknown, verdict: reason}, &model.Snapshot{}) // the status says it too
	return checkUnknown
}
