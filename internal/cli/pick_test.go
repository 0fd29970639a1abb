package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/screen"
)

const otherAccount = "444455556666"

// useProfiles gives the fake a second account, and the user some profiles.
func useProfiles(t *testing.T, fake *awstest.Server) {
	fake.SetKey("OTHER", otherAccount)
	fake.SetKey("STALE", "")
	keyed := func(name, key string) string {
		return fmt.Sprintf("[profile %s]\naws_access_key_id = %s\naws_secret_access_key = hush\n", name, key)
	}
	settings := keyed("shop", "OTHER") + "region = us-west-2\n" + keyed("user", awstest.AccessKey) + keyed("stale", "STALE") +
		"[profile role]\nsource_profile = user\nrole_arn = arn:aws:iam::" + awstest.Account + ":role/r\n" +
		"[profile mfa]\nsource_profile = user\nrole_arn = arn:aws:iam::" + awstest.Account + ":role/r\nmfa_serial = device\n" +
		"[profile orphan]\nsource_profile = gone\nrole_arn = arn:aws:iam::" + awstest.Account + ":role/r\n" +
		"[profile out]\nlogin_session = arn:aws:iam::" + otherAccount + ":user/ana\n"
	t.Setenv("HOME", t.TempDir())
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "config"))
	if err := os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
}

// picks drives the picker of a live console that has no terminal.
type picks struct {
	*placePicker
	t *testing.T
}

// watch runs the watch command's runs for as long as use does.
func (s simulation) watch(use func(picks), args ...string) error {
	useProfiles(s.t, s.Server)
	var o watchOptions
	cmd, env := &cobra.Command{}, environment{stdout: io.Discard, stderr: &messages{out: io.Discard}, network: s.Server}
	cmd.SetContext(s.t.Context())
	o.traffic.add(cmd)
	parseErr := cmd.ParseFlags(args)
	settings, request, err := o.traffic.load(cmd, env)
	sources, sourcesErr := o.traffic.liveSources(cmd, env, settings, request)
	if err := errors.Join(parseErr, err, sourcesErr); err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = closeOutputs(cmd.Flags()) }()
	o.alerts = newAlerts(env.stderr, settings, nil, "")
	return withPlaces(cmd.Context(), env, settings, sources, o.open, func(p *placePicker) error { use(picks{p, s.t}); return nil })
}

func (s simulation) mustWatch(use func(picks), args ...string) {
	s.t.Helper()
	if err := s.watch(use, args...); err != nil {
		s.t.Fatal(err)
	}
}

func (p picks) choice(typed string) screen.Choice {
	p.t.Helper()
	choices := p.Menu(typed).Choices
	i := slices.IndexFunc(choices, func(c screen.Choice) bool { return c.Name == typed || c.Typed == typed })
	if i < 0 {
		p.t.Fatalf("no %q in\n%s", typed, p.text())
	}
	return choices[i]
}

// pick switches, and lets the new run read.
func (p picks) pick(typed string) {
	p.t.Helper()
	ctx, cancel := context.WithCancel(p.t.Context())
	err := p.choice(typed).Open(ctx)
	if cancel(); err != nil {
		p.t.Fatalf("%s: %v", typed, err)
	}
	time.Sleep(time.Minute)
}

func (p picks) text() string {
	menu := p.Menu("")
	rows := lists.Map(menu.Choices, func(c screen.Choice) string {
		return strings.Join(strings.Fields(fmt.Sprint(c.Name, " ", map[bool]string{true: "*"}[c.Current], " ", c.Status.Word, " ", c.About)), " ")
	})
	return strings.Join(slices.Concat([]string{menu.Problem}, menu.Notes, rows), "\n") + "\n"
}

func (p picks) snapshot() *model.Snapshot { return p.Current().Engine.Snapshot(p.Current().View) }

func (p picks) wantShown(want string) {
	p.t.Helper()
	shown := lists.Map(p.snapshot().Boards, func(b model.Board) string { return b.Target.Account + " " + b.Target.Region })
	if slices.Sort(shown); strings.Join(shown, ", ") != want {
		p.t.Fatalf("it shows %q, want %s", shown, want)
	}
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q in its place in\n%s", part, text)
		}
	}
}

func (s simulation) lookupsIn(region string) int {
	return len(slices.DeleteFunc(s.Requests("LookupEvents"), func(r awstest.Request) bool { return r.Region != region }))
}

// troubleElsewhere leaves the default Region idle.
func (s simulation) troubleElsewhere() {
	call := awstest.Record{Time: time.Now().Add(-10 * time.Minute), Action: "DescribeServices", Region: "us-west-2"}
	s.Log(awstest.Series(call, 30, time.Second)...)
	call.Region, call.ErrorCode = "eu-west-1", "ThrottlingException"
	s.Log(awstest.Series(call, 7, time.Second)...)
	s.FailRegion("sa-east-1", awstest.Forbidden)
	s.DisableRegion("af-south-1")
}

func TestThePickerFindsTheTroubleAndAsksADeniedRegionOnce(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.troubleElsewhere()
		s.FailRegion("eu-west-3", awstest.Hang)
		s.mustWatch(func(p picks) {
			if time.Sleep(time.Minute); len(s.RegionsAsked()) != 1 {
				t.Fatalf("before the picker opened it asked %v", s.RegionsAsked())
			}
			p.Opened()
			time.Sleep(time.Second)
			wantInOrder(t, p.text(), "2 with ECS in use", "1 unchecked, 1 yet to answer", "\neu-west-1 throttled 7+ throttled", "\nus-west-2 in use 30 calls",
				"\nus-east-1 * idle", "\nall ", "\n(no profile) *", "\nshop us-west-2\n", "\nsa-east-1 unchecked denied by", "\neu-west-3 checking\n")
			if text := p.text(); strings.Contains(text, "af-south-1") || strings.Contains(text, "hush") || len(s.Requests("AssumeRole")) > 0 {
				t.Errorf("after %d sign-ins it offers\n%s", len(s.Requests("AssumeRole")), text)
			}
			for range 3 {
				time.Sleep(5 * time.Minute)
				p.Opened()
			}
			s.HealRegion("eu-west-3")
			p.pick("shop")
			p.pick(startChoice)
			p.Opened()
			p.pick("all")
			p.wantShown(awstest.Account + " eu-west-1, " + awstest.Account + " us-west-2")
			if denied, idle := s.lookupsIn("sa-east-1"), s.lookupsIn("ca-central-1"); denied != 1 || idle < 4 {
				t.Errorf("%d look-ups were denied, and %d went to an idle Region", denied, idle)
			}
		})
	})
}

func TestPickingAllAtOnceAsksADeniedRegionOnce(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.troubleElsewhere()
		s.mustWatch(func(p picks) {
			p.Opened()
			if p.pick("all"); s.lookupsIn("sa-east-1") != 1 || !p.choice("all").Current {
				t.Errorf("after %d denied look-ups it offers\n%s", s.lookupsIn("sa-east-1"), p.text())
			}
		})
	})
}

func TestARegionCanBePickedBeforeAnyAnswers(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.troubleElsewhere()
		s.mustWatch(func(p picks) {
			p.pick("eu-west-1")
			p.wantShown(awstest.Account + " eu-west-1")
			before, asked := p.Current(), s.lookupsIn(awstest.Region)
			if p.pick("eu-west-1"); p.Current() != before || p.snapshot().State != model.StateThrottled || s.lookupsIn(awstest.Region) != asked {
				t.Errorf("it restarted, is not throttled, or still reads the old Region: %s", p.snapshot().Verdict)
			}
			p.pick("shop eu-north-1")
			p.wantShown(otherAccount + " eu-north-1")
			p.pick("eu-north-9")
			if n := len(s.Requests("AssumeRole")); n != 1 || p.Current().Profile != "shop" {
				t.Errorf("it assumed the role %d times, and names profile %q", n, p.Current().Profile)
			}
		}, "--profile", "role", "--region", awstest.Region)
	})
}

func TestAFailedSwitchLeavesTheRunGoing(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.DisableRegion("af-south-1")
		s.mustWatch(func(p picks) {
			before := p.Current()
			for typed, want := range map[string]string{
				"stale": "aws configure --profile stale", "out": "aws login --profile out", "orphan": `profile "gone", which does not exist`, "af-south-1": "not enabled",
			} {
				if err := p.choice(typed).Open(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s: got %v", typed, err)
				}
			}
			s.Fail("GetCallerIdentity", 1, awstest.Hang)
			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if err := p.choice("shop").Open(impatient); err == nil {
				t.Error("a switch that was given up went on")
			}
			s.Log(awstest.Record{Time: time.Now(), Action: "ListTasks", ErrorCode: "ThrottlingException"})
			if time.Sleep(10 * time.Minute); p.Current() != before || p.snapshot().State != model.StateThrottled {
				t.Errorf("the run no longer reads: %s", p.snapshot().Verdict)
			}
			s.SetKey("STALE", otherAccount)
			p.pick("stale")
			p.wantShown(otherAccount + " " + awstest.Region)
		})
	})
}

func TestAQueueIsReadOnlyWhereItWasNamedAndLosesNothing(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		recording := filepath.Join(t.TempDir(), "night.jsonl")
		send := func() {
			for _, r := range awstest.Series(awstest.Record{Time: time.Now().Add(-5 * time.Second), Action: "UpdateService"}, 3, time.Second) {
				s.Send(r.Event())
			}
		}
		s.troubleElsewhere()
		s.mustWatch(func(p picks) {
			send()
			time.Sleep(time.Minute)
			wantInOrder(t, p.text(), "New messages wait in the queue")
			p.pick("eu-west-1")
			send()
			time.Sleep(time.Minute)
			if notices := strings.Join(p.Current().Notices(), "\n"); len(s.Queued()) != 3 || strings.Contains(notices, "consumes") || !strings.Contains(notices, "does not read the sqs source") {
				t.Errorf("elsewhere the queue holds %d, and the notices are %q", len(s.Queued()), notices)
			}
			p.pick(startChoice)
			if got := p.snapshot().Input.Records; got != 6 || len(s.Queued()) != 0 {
				t.Errorf("back at the start it has %d records, and the queue %d", got, len(s.Queued()))
			}
		}, "--source", "sqs:"+awstest.QueueURL, "--record", recording)
		out, _ := s.want(0, "report", recording)
		if wantInOrder(t, out, "throttled 7 calls", "16 records, 3 duplicates"); strings.Contains(out, "damaged") {
			t.Error(out)
		}
	})
}

func TestWithNoRegionSetNothingIsShownUntilOneIsPicked(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.troubleElsewhere()
		t.Setenv("AWS_REGION", "")
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		s.mustWatch(func(p picks) {
			p.Opened()
			time.Sleep(time.Minute)
			wantInOrder(t, p.text(), "no AWS credentials found", "No Region is set", "\nrole "+awstest.Account+"\n", "\neu-west-1 unchecked\n")
			if p.pick("role"); p.Current().Engine != nil {
				t.Fatal("a profile with no Region is on screen")
			}
			p.Opened()
			time.Sleep(time.Minute)
			wantInOrder(t, p.text(), "Regions of role: 2 with ECS in use", "\neu-west-1 throttled", "\nrole * ")
			p.pick("eu-west-1")
			if feeds := p.snapshot().Feeds; !slices.ContainsFunc(feeds, func(f model.Feed) bool { return strings.HasPrefix(f.Name, "logs:") }) {
				t.Errorf("the source that was named is not among %+v", feeds)
			}
		}, "--source", "logs:"+awstest.LogGroup)
	})
}

func TestRedactMasksEveryProfileInThePicker(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.mustWatch(func(p picks) {
			err := p.choice("stale").Open(t.Context())
			p.pick("shop")
			shown := p.Current().Profile + p.Current().View.Privacy.Text(p.text()+err.Error())
			for _, secret := range []string{"shop", "stale", "orphan", awstest.Account, otherAccount} {
				if strings.Contains(shown, secret) {
					t.Errorf("%s is in\n%s", secret, shown)
				}
			}
		}, "--redact")
	})
}

func TestManySwitchesLeaveNothingBehind(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.troubleElsewhere()
		s.mustWatch(func(p picks) {
			var engines []weak.Pointer[history.Engine]
			var goroutines []int
			for range 6 {
				for _, typed := range []string{"shop", "user eu-west-1", startChoice} {
					subject := p.Current()
					engines = append(engines, weak.Make(subject.Engine.(*history.Engine)))
					go func() { _, _ = subject.Trend(t.Context(), func(float64) {}) }()
					synctest.Wait()
					p.pick(typed)
				}
				goroutines = append(goroutines, runtime.NumGoroutine())
			}
			runtime.GC()
			kept := slices.DeleteFunc(engines, func(e weak.Pointer[history.Engine]) bool { return e.Value() == nil })
			if grown := goroutines[5] - goroutines[0]; len(kept) > 0 || grown >= 5 {
				t.Errorf("%d old runs are still held, and the goroutines went %v", len(kept), goroutines)
			}
		})
	})
}
