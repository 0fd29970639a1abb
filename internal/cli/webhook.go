package cli

import (
	"cmp"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/webhook"
	"github.com/headroom/headroom/internal/words"
)

// webhookVariable keeps the URL out of the list of processes, where a flag shows.
const webhookVariable = "HEADROOM_WEBHOOK"

// webhookFlag is --webhook. Only a command that has it can send anything, whatever the config file says.
type webhookFlag struct {
	typed  string
	to     *url.URL        // nil if there is no webhook
	sender *webhook.Sender // nil if there is none, or before start
}

func (f *webhookFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.typed, "webhook", "", "post each alert as JSON to `URL`, such as a Slack incoming webhook; "+
		"set "+webhookVariable+" instead to keep the URL out of ps")
}

// apply takes the flag, or else the variable, or else the config file's key.
func (f *webhookFlag) apply(set *pflag.FlagSet, c *config.Config) (err error) {
	from := webhookVariable
	c.Webhook = cmp.Or(strings.TrimSpace(os.Getenv(webhookVariable)), c.Webhook)
	if set.Changed("webhook") {
		from, c.Webhook = "--webhook", strings.TrimSpace(f.typed)
		if c.Webhook == "" { // as from a shell variable that is not set, which must not pass for alerts that work
			return usagef("--webhook is empty. Give a URL, or %q for none", config.NoWebhook)
		}
	}
	if f.to, err = config.ParseWebhook(c.Webhook); err != nil {
		return usagef("%s: %w", from, err)
	}
	return nil
}

// start makes the process's one sender, whose failures stand in the console and are told to log, if there is one.
// Call stop after the last event.
func (f *webhookFlag) start(env environment, log func(line string)) (stop func()) {
	if f.to == nil {
		return func() {}
	}
	f.sender = webhook.New(f.to, webhook.Options{Client: env.network, Log: log})
	env.stderr.stand(func() string { return f.sender.Status().Notice(time.Now()) })
	return func() {
		f.sender.Close()
		if dropped := f.sender.Status().Dropped; dropped > 0 && log == nil {
			env.stderr.warn("The webhook did not get " + words.Count(dropped, "message") + " of this run.")
		}
	}
}

// metrics are none without a webhook.
func (f *webhookFlag) metrics() []prometheus.Collector {
	if f.sender == nil {
		return nil
	}
	return []prometheus.Collector{f.sender}
}

// warnIfUnused is for a run that prints one report. A URL from elsewhere is there for other runs, and needs no word.
func (f *webhookFlag) warnIfUnused(stderr *messages) {
	if f.typed != "" && f.to != nil {
		stderr.warn("With no terminal, watch prints one report and sends nothing to the webhook. Use `headroom serve --webhook URL` instead.")
	}
}
