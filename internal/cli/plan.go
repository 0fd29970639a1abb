package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/calllist"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// presentTraffic is the live window of a plan: as much as is replayed, so that nobody waits for more.
const presentTraffic = "10m"

type planOptions struct {
	format  formatFlag
	job     jobFlags
	account accountFlag
	traffic trafficFlags
}

func newPlanCommand(env environment) *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan [INPUT...]",
		Short: "Work out how fast a job can run without being throttled",
		Long: `Describe the job with the flags from --tasks to --parameters. With INPUT or --source, the job runs
on top of that traffic. Otherwise every bucket starts full, and plan needs no credentials.

` + inputHelp,
		Example: examples(
			"Plan a batch of Fargate tasks", "headroom plan --tasks 1000 --region us-east-1",
			"Plan a deploy of many services", "headroom plan --services 200 --tasks-each 30 --max-percent 200",
			"Plan a batch that must run in waves to fit a vCPU quota", "headroom plan --tasks 1000 --vcpu 2 --duration 10m --vcpu-quota 500",
			"Plan a script's API calls", "headroom plan --calls DescribeClusters=50,ListClusters=50",
			"Plan on top of the account's current traffic", "headroom plan --tasks 400 --per-call 1 --source cloudtrail",
		),
		ValidArgsFunction: completeFiles,
		RunE:              func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	o.format.add(cmd, func(f report.Format) bool { return f.Plan != nil })
	o.job.add(cmd)
	o.account.add(cmd, "plan for the account with this `ID` or alias")
	o.traffic.add(cmd)
	hideFlags(cmd, "ascii", "horizon")
	return cmd
}

func (o *planOptions) run(cmd *cobra.Command, env environment) error {
	s, request, err := o.traffic.load(cmd, env)
	if err != nil {
		return err
	}
	account, err := o.account.id(s.config.Aliases)
	if err != nil {
		return err
	}
	empty := model.New(request.Mirror)
	onTraffic := cmd.Flags().NArg() > 0 || cmd.Flags().Changed("source")
	job, idle, err := o.job.check(cmd.Flags(), empty.IdleBoard(model.Target{}), onTraffic)
	if err != nil {
		return err
	}
	if !onTraffic && cmd.Flags().Changed("region") {
		if s.config.Regions, err = resolveRegions(cmd.Context(), env, s, o.traffic.timeout, &o.traffic.general.debug); err != nil {
			return err
		}
	}
	var boards []model.Board
	var status error
	label := "none; the buckets start full"
	if onTraffic {
		r, err := o.readTraffic(cmd, env, s, request, idle)
		if err != nil {
			return err
		}
		defer r.close()
		status, boards = r.status(), slices.DeleteFunc(slices.Clone(r.snapshot.Boards), func(b model.Board) bool {
			return account != "" && b.Target.Account != s.masks.export().Text(account)
		})
		if len(boards) > 0 {
			label = strings.TrimSpace(r.label + " " + words.Calendar{Zone: s.zone}.Between(r.snapshot.Window.From, r.snapshot.Window.To))
		}
	}
	if len(boards) == 0 { // so the account and Region are only what the user says
		if err := cmp.Or(checkAccount(account, s.config.Aliases), checkDefaultRegions(cmd.Context(), s.config)); err != nil {
			return err
		}
		if onTraffic {
			env.stderr.warn("The data has no ECS calls for this account and Region, so the plan assumes no other traffic.")
		}
	}
	var idleBoards []model.Board
	if len(boards) == 0 || len(aws.NamedRegions(s.config.Regions)) > 0 {
		idleBoards = boardsWithoutTraffic(s, empty, offlineTargets(cmd.Context(), env.stderr, s.config, account), boards)
	}
	board, plan, err := slowestPlan(slices.Concat(boards, idleBoards), job)
	if err != nil {
		return err
	}
	if onTraffic && !hasRegion(boards, board.Target.Region) {
		plan.Notes = slices.Insert(plan.Notes, 0, "The data has no ECS calls for this account and Region, so the plan starts with full buckets.")
	}
	return cmp.Or(o.format.chosen.Plan(env.stdout, report.Plan{Board: &board, Plan: plan}, s.page(env.stdout, label)), status)
}

// readTraffic reads the buckets that a plan draws on, and no others.
func (o *planOptions) readTraffic(cmd *cobra.Command, env environment, s settings, request engine.Request, plan model.Plan) (*reading, error) {
	for _, d := range plan.Draws {
		if !d.Other {
			request.Mirror.Only = append(request.Mirror.Only, d.Bucket.ID)
		}
	}
	if cmd.Flags().NArg() == 0 && o.traffic.window == (windowFlags{}) {
		request.Window.Since.Text = presentTraffic
	}
	r, err := o.traffic.read(cmd, env, s, request)
	if err == nil {
		tellCaveats(env.stderr, r.snapshot)
	}
	return r, err
}

func hasRegion(boards []model.Board, region string) bool {
	return slices.ContainsFunc(boards, func(b model.Board) bool { return b.Target.Region == region })
}

// boardsWithoutTraffic stands in for each Region that is to be planned for and has no traffic, since its limits may be the lowest.
func boardsWithoutTraffic(s settings, empty *model.Mirror, targets []model.Target, busy []model.Board) (boards []model.Board) {
	for _, target := range targets {
		if !hasRegion(busy, target.Region) {
			board, names := empty.IdleBoard(target), s.bareBoard(target, "")
			board.Target, board.Alias = names.Target, names.Alias
			boards = append(boards, board)
		}
	}
	return boards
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
			fmt.Sprintf("This is the slowest of %d accounts and Regions. Pass --account or --region to plan for another.", len(boards)))
	}
	return where, slowest, nil
}

type jobFlags struct {
	job   model.Job
	calls []string
}

func (f *jobFlags) add(cmd *cobra.Command) {
	set, job := cmd.Flags(), &f.job
	set.IntVar(&job.Tasks, "tasks", 0, "the job launches `N` Fargate tasks with RunTask")
	set.IntVar(&job.PerCall, "per-call", 10, "each RunTask starts `K` tasks, from 1 to 10")
	set.BoolVar(&job.Spot, "spot", false, "the tasks run on Fargate Spot")
	set.BoolVar(&job.EC2, "ec2", false, "the tasks run on EC2 or external instances, not on Fargate")
	set.IntVar(&job.Pods, "pods", 0, "the job launches `N` EKS pods on Fargate")
	set.Var((*listValue)(&f.calls), "calls", "the job makes these API calls: `ACTION=N[,...]`")
	set.IntVar(&job.Services, "services", 0, "the ECS scheduler starts Fargate tasks for `N` services")
	set.IntVar(&job.TasksEach, "tasks-each", 0, "each of those services starts `M` tasks")
	set.IntVar(&job.MaxPercent, "max-percent", 0, "those services are being deployed, with a maximumPercent of `P`")
	set.Float64Var(&job.VCPU, "vcpu", 0, "each task has `V` vCPUs, such as 0.25 or 2")
	set.Var((*durationValue)(&job.Duration), "duration", "each task runs for this `DURATION`")
	set.Float64Var(&job.VCPUQuota, "vcpu-quota", 0, "the account's Fargate quota is `Q` vCPUs")
	set.Var((*durationValue)(&job.Poll), "poll", "the job describes each running task once every `DURATION`")
	set.IntVar(&job.Containers, "containers", 0, "each task has `C` containers, which create a log stream each")
	set.IntVar(&job.Parameters, "parameters", 0, "each task reads `K` SSM parameters")
	set.Float64Var(&job.Traffic, "traffic", 0, "assume `X` times the traffic in INPUT or --source")
	completeFlag(cmd, "calls", completeList(bucketActions, "="))
}

// check builds the job and plans it on an idle board, so that a mistake shows before any data is read.
func (f *jobFlags) check(set *pflag.FlagSet, idle model.Board, onTraffic bool) (job model.Job, plan model.Plan, err error) {
	// The model takes 0 for a figure that was not given.
	for _, name := range []string{"per-call", "services", "tasks-each", "max-percent", "vcpu", "duration", "vcpu-quota", "poll", "traffic"} {
		if flag := set.Lookup(name); flag.Changed && strings.TrimPrefix(flag.Value.String(), "-") == "0" {
			return job, plan, usagef("--%s must be above 0", name)
		}
	}
	job = f.job
	if job.Calls, err = calllist.Parse(strings.Join(f.calls, ","), &idle); err != nil {
		return job, plan, usagef("--calls: %v", err)
	}
	plan, err = idle.Plan(job)
	if mistake, ok := errors.AsType[*model.JobError](err); ok {
		return job, plan, usagef("%s", mistake.Text(func(field string) string { return "--" + field }))
	}
	if job.Traffic != 0 && !onTraffic {
		return job, plan, usagef("--traffic has no traffic to multiply. Give an INPUT or a --source")
	}
	return job, plan, err
}
