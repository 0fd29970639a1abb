package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

type jobOptions struct {
	model.Job
	calls []string
}

func jobFlags(set *pflag.FlagSet, o *options) {
	set.IntVar(&o.job.Tasks, "tasks", 0, "launch `N` Fargate tasks with RunTask")
	set.IntVar(&o.job.PerCall, "per-call", 10, "start `K` tasks in each RunTask, from 1 to 10")
	set.BoolVar(&o.job.Spot, "spot", false, "launch the tasks on Fargate Spot")
	set.IntVar(&o.job.Pods, "pods", 0, "launch `N` EKS pods on Fargate")
	set.StringSliceVar(&o.job.calls, "calls", nil, "make API calls, as `ACTION=N[,...]`")
}

func planCommand() command {
	return command{
		name:     "plan",
		operands: "[INPUT...]",
		summary:  "Work out how long a job takes without being throttled",
		about: `With INPUT or --source the job runs on top of that traffic. Otherwise the buckets start full,
and no credentials are needed.
` + inputHelp,
		examples: []example{
			{"headroom plan --tasks 1000 --region us-east-1", "a batch of Fargate tasks"},
			{"headroom plan --calls DescribeClusters=50,ListClusters=50", "a sweep of API calls"},
			{"headroom plan --tasks 400 --per-call 1 --source cloudtrail", "on top of present traffic"},
		},
		formats: []string{"text", "json"},
		flags:   []flagGroup{jobFlags, accountFlag, trafficFlags, generalFlags},
		run:     runPlan,
	}
}

func runPlan(ctx context.Context, inv *invocation, inputs []string) error {
	empty := inv.newMirror(nil, model.Span{})
	job, err := inv.job.check(empty.IdleBoard(model.Target{}))
	if err != nil {
		return err
	}
	var boards []model.Board
	label := "none; the buckets start full"
	if len(inputs) > 0 || inv.given("source") {
		t, s, err := inv.readTraffic(ctx, inputs)
		if err != nil {
			return err
		}
		inv.warn(s)
		boards = slices.DeleteFunc(slices.Clone(s.Boards), func(b model.Board) bool {
			return inv.account != "" && b.Target.Account != inv.exportPrivacy().Text(inv.account)
		})
		if len(boards) > 0 {
			label = strings.TrimSpace(fmt.Sprintf("%s %s to %s", t.label, words.Stamp(s.Window.From), words.Stamp(s.Window.To)))
		} else {
			inv.tell("warning: the window has no ECS traffic for this account and Region, so the plan assumes none")
		}
	}
	if len(boards) == 0 {
		for _, target := range inv.offlineTargets(ctx) {
			board := empty.IdleBoard(target)
			board.Target.Account = inv.exportPrivacy().Text(target.Account)
			boards = append(boards, board)
		}
	}
	target, plan, err := slowestPlan(boards, job)
	if err != nil {
		return err
	}
	if inv.format == "json" {
		return report.PlanJSON(inv.stdout, target, plan)
	}
	return report.PlanText(inv.stdout, target, plan, inv.page(label))
}

// check builds the job and tries it on an idle board, so that a mistake shows before any data is read.
func (o jobOptions) check(idle model.Board) (model.Job, error) {
	job := o.Job
	if job.PerCall == 0 {
		return job, usagef("--per-call must be from 1 to 10")
	}
	var actions []string
	for _, b := range idle.Buckets {
		actions = append(actions, b.Actions...)
	}
	job.Calls = map[string]int{}
	for _, entry := range o.calls {
		name, count, _ := strings.Cut(entry, "=")
		n, err := strconv.ParseUint(strings.TrimSpace(count), 10, 31)
		if err != nil {
			return job, usagef("--calls %q is not ACTION=N, such as DescribeTasks=500", entry)
		}
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(actions, func(action string) bool { return strings.EqualFold(action, name) })
		if i < 0 {
			return job, usagef("--calls: action %q is in no known bucket%s; `headroom quotas` lists them", name, suggest.Hint(name, actions))
		}
		job.Calls[actions[i]] += int(n)
	}
	if job.Tasks == 0 && job.Pods == 0 && len(job.Calls) == 0 {
		return job, usagef("plan needs a job: --tasks N, --pods N or --calls ACTION=N")
	}
	if _, err := idle.Plan(job); err != nil {
		return job, usageError{err}
	}
	return job, nil
}

func slowestPlan(boards []model.Board, job model.Job) (target model.Target, slowest model.Plan, err error) {
	for i, board := range boards {
		plan, err := board.Plan(job)
		if err != nil {
			return target, plan, err
		}
		if i == 0 || (slowest.Seconds.Known() && (!plan.Seconds.Known() || plan.Seconds.Value > slowest.Seconds.Value)) {
			target, slowest = board.Target, plan
		}
	}
	if len(boards) > 1 {
		slowest.Notes = append(slowest.Notes,
			fmt.Sprintf("This is the slowest of %d accounts and Regions; --account and --region choose one.", len(boards)))
	}
	return target, slowest, nil
}
