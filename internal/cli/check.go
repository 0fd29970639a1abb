package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Exit statuses of check, as monitoring plugins have them.
const (
	checkOK = iota
	checkAtRisk
	checkThrottled
	checkUnknown
)

func checkCommand() command {
	return command{
		name:     "check",
		operands: "[INPUT...]",
		summary:  "Print one line and exit 0 ok, 1 at risk, 2 throttled or 3 unknown",
		about: inputHelp + `
With no INPUT it reads the live sources. Any error gives 3, and missing or damaged data never gives 0.`,
		examples: []example{
			{"headroom check --since 10m && ./deploy.sh", "deploy only when there is room"},
			{"headroom check night.jsonl", "did anything throttle in a recording?"},
		},
		flags: []flagGroup{trafficFlags, generalFlags},
		run:   runCheck,
		fail:  failCheck,
	}
}

func runCheck(ctx context.Context, inv *invocation, inputs []string) error {
	t, s, err := inv.readTraffic(ctx, inputs)
	if err != nil {
		return err
	}
	inv.warn(s)
	var line string
	inv.status, line = judge(s, t.cutShort)
	if len(s.Boards) > 0 {
		target := s.Boards[0].Target
		if where := words.Place(target.Account, target.Region); where != "" {
			line += " [" + where + "]"
		}
	}
	_, err = fmt.Fprintln(inv.stdout, line)
	return err
}

// judge lets a throttle that was seen stand whatever else is missing; good news needs whole data.
func judge(s *model.Snapshot, cutShort string) (status int, line string) {
	switch {
	case s.State == model.StateThrottled:
		return checkThrottled, "throttled: " + s.Verdict
	case cutShort != "":
		return checkUnknown, "unknown: " + cutShort
	case s.State == model.StateAtRisk:
		return checkAtRisk, "at-risk: " + s.Verdict
	case s.State == model.StateUnknown:
		return checkUnknown, "unknown: " + s.Verdict
	case s.Input.Malformed > 0:
		return checkUnknown, fmt.Sprintf("unknown: The input is incomplete (%d unreadable); the rest shows no throttle.", s.Input.Malformed)
	}
	return checkOK, "ok: " + s.Verdict
}

// failCheck keeps the one line on standard output, where a monitor looks for it.
func failCheck(inv *invocation, err error) int {
	if !isTerminal(inv.stdout) {
		inv.tell(err.Error())
	}
	fmt.Fprintln(inv.stdout, "unknown: "+inv.exportPrivacy().Text(strings.ReplaceAll(err.Error(), "\n", "; ")))
	return checkUnknown
}
