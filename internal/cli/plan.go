package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/calllist"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// presentTraffic is the live window of a plan: as much as is replayed, so that nobody waits for more.
const presentTraffic = "10m"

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
	set.IntVar(&o.job.Services, "services", 0, "have the scheduler start Fargate tasks for `N` services")
	set.IntVar(&o.job.TasksEach, "tasks-each", 0, "start `M` tasks for each of those services")
	set.IntVar(&o.job.MaxPercent, "max-percent", 0, "make that a deploy, with up to `P` percent of a service's tasks running")
	set.Float64Var(&o.job.VCPU, "vcpu", 0, "give each task `V` vCPUs, such as 0.25 or 2")
	set.Var((*durationValue)(&o.job.Duration), "duration", "run each task for this `DURATION`")
	set.Float64Var(&o.job.VCPUQuota, "vcpu-quota", 0, "take the Fargate quota to be `Q` vCPUs")
	set.Var((*durationValue)(&o.job.Poll), "poll", "describe each running task once in this `DURATION`")
	set.IntVar(&o.job.Containers, "containers", 0, "create `C` log streams for each task")
	set.IntVar(&o.job.Parameters, "parameters", 0, "read `K` SSM parameters for each task")
	set.Float64Var(&o.job.Traffic, "traffic", 0, "multiply the traffic in INPUT or --source by `X`")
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
			{"headroom plan --services 200 --tasks-each 30 --max-percent 200", "a deploy of many services"},
			{"headroom plan --tasks 1000 --vcpu 2 --duration 10m --vcpu-quota 500", "in waves, within a vCPU quota"},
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
	onTraffic := len(inputs) > 0 || inv.given("source")
	job, idle, err := inv.checkJob(empty.IdleBoard(model.Target{}), onTraffic)
	if err != nil {
		return err
	}
	var boards []model.Board
	label := "none; the buckets start full"
	if onTraffic {
		for _, d := range idle.Draws { // live sources need read no other bucket
			if !d.Other {
				inv.only = append(inv.only, d.Bucket.ID)
			}
		}
		if len(inputs) == 0 && inv.since == "" && inv.until == "" {
			inv.since = presentTraffic
		}
		t, s, err := inv.readTraffic(ctx, inputs)
		if err != nil {
			return err
		}
		inv.warn(s)
		boards = slices.DeleteFunc(slices.Clone(s.Boards), func(b model.Board) bool {
			return inv.account != "" && b.Target.Account != inv.exportPrivacy().Text(inv.account)
		})
		if len(boards) > 0 {
			label = strings.TrimSpace(t.label + " " + words.Calendar{Zone: inv.zone}.Between(s.Window.From, s.Window.To))
		}
	}
	if len(boards) == 0 { // so the account and Region are only what the user says
		if err := cmp.Or(inv.checkAccount(), inv.checkDefaultRegions(ctx)); err != nil {
			return err
		}
		if onTraffic {
			inv.tell("warning: the window has no ECS traffic for this account and Region, so the plan assumes none")
		}
	}
	board, plan, err := slowestPlan(slices.Concat(boards, inv.idleBoards(ctx, empty, boards)), job)
	if err != nil {
		return err
	}
	if onTraffic && !hasRegion(boards, board.Target.Region) {
		plan.Notes = slices.Insert(plan.Notes, 0, "The data has no ECS traffic for this account and Region, so the buckets are taken to start full.")
	}
	if inv.format == "json" {
		return report.PlanJSON(inv.stdout, board.Target, plan)
	}
	return report.PlanText(inv.stdout, named(board), plan, inv.page(label))
}

func hasRegion(boards []model.Board, region string) bool {
	return slices.ContainsFunc(boards, func(b model.Board) bool { return b.Target.Region == region })
}

// idleBoards stands in for each Region that is to be planned for and has no traffic, since its limits may be the lowest.
func (inv *invocation) idleBoards(ctx context.Context, empty *model.Mirror, busy []model.Board) (boards []model.Board) {
	if len(busy) > 0 && len(inv.Regions) == 0 {
		return nil
	}
	for _, target := range inv.offlineTargets(ctx) {
		if !hasRegion(busy, target.Region) {
			board, names := empty.IdleBoard(target), inv.bareBoard(target, "")
			board.Target, board.Alias = names.Target, names.Alias
			boards = append(boards, board)
		}
	}
	return boards
}

// checkJob builds the job and plans it on an idle board, so that a mistake shows before any data is read.
func (inv *invocation) checkJob(idle model.Board, onTraffic bool) (job model.Job, plan model.Plan, err error) {
	job = inv.job.Job
	// The model takes 0 for a figure that was not given.
	for _, figure := range []struct {
		flag string
		zero bool
	}{
		{"per-call", job.PerCall == 0}, {"services", job.Services == 0}, {"tasks-each", job.TasksEach == 0}, {"max-percent", job.MaxPercent == 0},
		{"vcpu", job.VCPU == 0}, {"duration", job.Duration == 0}, {"vcpu-quota", job.VCPUQuota == 0}, {"poll", job.Poll == 0}, {"traffic", job.Traffic == 0},
	} {
		if figure.zero && inv.given(figure.flag) {
			return job, plan, usagef("--%s must be above 0", figure.flag)
		}
	}
	if job.Calls, err = calllist.Parse(strings.Join(inv.job.calls, ","), &idle); err != nil {
		return job, plan, usagef("--calls: %v", err)
	}
	plan, err = idle.Plan(job)
	if mistake, ok := errors.AsType[*model.JobError](err); ok {
		return job, plan, usagef("%s", mistake.Text(func(field string) string { return "--" + field }))
	}
	if job.Traffic != 0 && !onTraffic {
		return job, plan, usagef("--traffic needs traffic to multiply: give INPUT or --source")
	}
	return job, plan, err
}

func slowestPlan(boards []model.Board, job model.Job) (where model.Board, slowest model.Plan, err error) {
	for i, board := range boards {
		plan, err := board.Plan(job)
		if err != nil {
			return where, plan, err
		}
		if i == 0 || (slowest.Seconds.Known() && (!plan.Seconds.Known() || plan.Seconds.Value > slowest.Seconds.Value)) {
			where, slowest = board, plan
		}
	}
	if len(boards) > 1 {
		slowest.Notes = append(slowest.Notes,
			fmt.Sprintf("This is the slowest of %d accounts and Regions; --account and --region choose one.", len(boards)))
	}
	return where, slowest, nil
}
