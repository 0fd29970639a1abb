package cli

import (
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/config"
)

const (
	defaultTimeout = 2 * time.Minute
	defaultHorizon = 10 * time.Minute
	longestHorizon = 24 * time.Hour
)

// options are the values of all flags. A command has those of the groups that it lists.
type options struct {
	config.Settings
	help       bool
	format     string
	configFile string
	debugFile  string
	recordFile string
	account    string

	since, until     string
	split            string
	zone             *time.Location // of --tz; never nil once the flags are settled
	timeout, horizon time.Duration

	buckets       []string
	noHistory     bool
	limits        []string
	eksOnly       bool
	podsPerSecond float64

	demo    demoOptions
	job     jobOptions
	gate    gateOptions
	find    string
	applied bool
	listen  string
}

// flagGroup defines flags that commands share. A `WORD` in a usage text names the flag's value.
type flagGroup func(*pflag.FlagSet, *options)

func generalFlags(set *pflag.FlagSet, o *options) {
	set.BoolVar(&o.Redact, "redact", false, "mask account IDs, profiles, people and addresses")
	set.BoolVar(&o.ASCII, "ascii", false, "draw with ASCII only")
	set.StringVar(&o.TZ, "tz", "", "show and read times in `ZONE`, such as Europe/Berlin or local; UTC by default")
	set.StringVar(&o.configFile, "config", "", "read settings from `FILE`, not from the usual place")
	set.StringVar(&o.debugFile, "debug", "", "append a log of AWS calls, without secrets, to `FILE`")
}

func targetFlags(set *pflag.FlagSet, o *options) {
	set.StringArrayVar(&o.Profiles, "profile", nil, "use the AWS profile `NAME`; repeatable")
	set.StringSliceVar(&o.Regions, "region", nil, "use the Region `NAME`; repeatable; filters saved data")
}

func accountFlag(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.account, "account", "", "the account meant, by `ID` or alias, where limits or traffic differ by account")
}

func sourceFlag(set *pflag.FlagSet, o *options) {
	set.StringArrayVar(&o.Sources, "source", nil, "read `SOURCE` live; repeatable: cloudtrail, cloudwatch (these two by default), "+
		"logs:GROUP, sqs:QUEUE_URL, s3://BUCKET/PREFIX, athena:DATABASE.TABLE, csm[:PORT]")
}

func athenaFlags(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.AthenaWorkgroup, "athena-workgroup", "", "run Athena queries in workgroup `NAME`")
	set.StringVar(&o.AthenaOutput, "athena-output", "", "have Athena put results at this s3:// `URL`")
	set.BoolVar(&o.ScanAll, "scan-all", false, "allow an Athena query that no partition narrows, which scans the whole table")
}

func recordFlag(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.recordFile, "record", "", "append what live sources deliver to `FILE`, for replay and report")
}

func historyFlag(set *pflag.FlagSet, o *options) {
	set.BoolVar(&o.noHistory, "no-history", false, "neither read nor write the history of earlier runs, nor its secret for masks")
}

func bucketFlag(set *pflag.FlagSet, o *options) {
	set.StringSliceVar(&o.buckets, "bucket", nil, "judge only the bucket `ID`, and read it first; repeatable")
}

func sinceFlag(set *pflag.FlagSet, o *options) {
	set.StringVar(&o.since, "since", "", "start at `TIME`: 90m, 2d, 14:05, a date or RFC 3339; in --tz unless it has an offset")
}

func windowFlags(set *pflag.FlagSet, o *options) {
	sinceFlag(set, o)
	set.StringVar(&o.until, "until", "", "end just before `TIME`")
}

func timeoutFlag(set *pflag.FlagSet, o *options) {
	o.timeout = defaultTimeout
	set.Var((*durationValue)(&o.timeout), "timeout", "give live sources this `DURATION` to answer a one-off command")
}

func horizonFlag(set *pflag.FlagSet, o *options) {
	o.horizon = defaultHorizon
	set.Var((*durationValue)(&o.horizon), "horizon", "forecast this `DURATION` past the window's end")
}

func limitFlags(set *pflag.FlagSet, o *options) {
	set.StringSliceVar(&o.limits, "quota", nil, "override a limit, as `ID=BURST/REFILL`; repeatable")
	set.BoolVar(&o.eksOnly, "eks-only", false, "only EKS pods run on Fargate here, so on-demand launches have 20/20")
	set.Float64Var(&o.podsPerSecond, "pods-per-second", 0, "allow for `N` EKS pods launched each second, which no source shows")
}

func consoleFlags(set *pflag.FlagSet, o *options) {
	set.BoolVar(&o.Mouse, "mouse", false, "take clicks and the wheel")
	set.BoolVar(&o.Bell, "bell", false, "ring when a bucket turns at risk")
}

// trafficFlags are those of a command that reads either saved data or the live sources.
func trafficFlags(set *pflag.FlagSet, o *options) {
	for _, group := range []flagGroup{
		targetFlags, sourceFlag, athenaFlags, windowFlags, timeoutFlag, horizonFlag, recordFlag, historyFlag, limitFlags,
	} {
		group(set, o)
	}
}

// durationValue is a flag that also takes days.
type durationValue time.Duration

func (d *durationValue) Type() string { return "duration" }

func (d *durationValue) String() string {
	if *d == 0 {
		return "0"
	}
	return strings.Replace(time.Duration(*d).String(), "m0s", "m", 1)
}

func (d *durationValue) Set(text string) error {
	parsed, err := parseDuration(text)
	*d = durationValue(parsed)
	return err
}
