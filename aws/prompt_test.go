package aws_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// typing puts lines on standard input, and discards what is written to standard error.
func typing(t *testing.T, lines string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell command, and only a console can be read with a timeout")
	}
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if _, failed := write.WriteString(lines); errors.Join(err, failed, write.Close()) != nil {
		t.Fatal(err, failed)
	}
	stdin, stderr := os.Stdin, os.Stderr
	os.Stdin, os.Stderr = read, discard
	t.Cleanup(func() {
		os.Stdin, os.Stderr = stdin, stderr
		read.Close()
		discard.Close()
	})
}

// keyHelper is a profile whose credential_process prints the access key that it is typed.
const keyHelper = `[default]
credential_process = read key && printf '{"Version":1,"AccessKeyId":"%s","SecretAccessKey":"secret"}' "$key"
`

// slowUser returns a Config whose user takes most of a minute to answer each prompt, and the count of prompts.
func slowUser(w *sourcetest.World) (aws.Config, *atomic.Int32) {
	c, prompts := w.Config(), new(atomic.Int32)
	c.Regions = []string{awstest.Region, "af-south-1"}
	w.DisableRegion("af-south-1") // its rejections must not pass for an expiry
	c.Terminal = func(_ context.Context, use func() error) error {
		prompts.Add(1)
		time.Sleep(50 * time.Second)
		return use()
	}
	return c, prompts
}

func TestAHelperIsRunOnceForEachRenewal(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		useConfig(t, keyHelper)
		typing(t, awstest.AccessKey+"\nSECOND\n")
		w.SetKey("SECOND", awstest.Account)
		c, prompts := slowUser(w)
		w.Follow(c)
		time.Sleep(time.Minute)
		w.SetKey(awstest.AccessKey, "")
		w.Log(sourcetest.Calls(3, time.Second, 0)...)
		time.Sleep(3 * time.Minute)
		if w.Feed("cloudtrail").WantCalls(t, 3); prompts.Load() != 2 {
			t.Errorf("%d prompts for one sign-in and one renewal", prompts.Load())
		}

		w.SetKey("SECOND", "") // and nobody is there to type
		time.Sleep(30 * time.Minute)
		if w.Feed("cloudtrail").WantStatus(t, model.Stale, ""); prompts.Load() > 7 {
			t.Errorf("%d prompts in half an hour", prompts.Load()-2)
		}
	})
}

func TestAnMFACodeIsAskedForOnce(t *testing.T) {
	profile := fmt.Sprintf("[default]\nrole_arn = arn:aws:iam::%s:role/r\nmfa_serial = device\nsource_profile = user\n"+
		"[profile user]\naws_access_key_id = %s\naws_secret_access_key = secret\n", awstest.Account, awstest.AccessKey)
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		useConfig(t, profile)
		typing(t, awstest.MFACode+"\n")
		w.Log(sourcetest.Calls(3, time.Second, 0)...)
		c, prompts := slowUser(w)
		w.Follow(c)
		time.Sleep(20 * time.Minute)
		if w.Feed("cloudtrail").WantCalls(t, 3); prompts.Load() != 1 || len(w.Requests("AssumeRole")) != 1 {
			t.Errorf("%d prompts and %d roles assumed", prompts.Load(), len(w.Requests("AssumeRole")))
		}
		for _, r := range w.Requests("AssumeRole") {
			if "http://"+r.Host != os.Getenv("AWS_ENDPOINT_URL") {
				t.Errorf("the role was assumed at %s", r.Host)
			}
		}

		_, err := aws.Feeds(t.Context(), c)
		sourcetest.WantError(t, err, "none was typed")

		typing(t, "000000\n")
		_, err = aws.Feeds(t.Context(), c)
		sourcetest.WantError(t, err, "did not accept the MFA code")
	})
}

func TestMFACodesAreReadALineEachInTheOrderOfTheProfiles(t *testing.T) {
	const codes = "000000\n" + awstest.MFACode + "\n111111\n"
	for name, give := range map[string]func(*testing.T){
		"pipe": func(t *testing.T) { typing(t, codes) },
		"file": func(t *testing.T) {
			typing(t, "")
			path := filepath.Join(t.TempDir(), "codes")
			err := os.WriteFile(path, []byte(codes), 0o600)
			file, failed := os.Open(path)
			if errors.Join(err, failed) != nil {
				t.Fatal(err, failed)
			}
			os.Stdin = file
			t.Cleanup(func() { file.Close() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				c, settings := w.Config(), withKey("user", awstest.AccessKey)
				c.Profiles, c.Terminal = []string{"a", "b", "c"}, func(_ context.Context, use func() error) error { return use() }
				for _, profile := range c.Profiles {
					settings += withRole(profile) + "mfa_serial = device\n"
				}
				useConfig(t, settings)
				give(t)
				if _, err := aws.SignIn(t.Context(), c); err != nil {
					t.Fatal(err)
				}
				var got []string
				for _, r := range w.Requests("AssumeRole") {
					form, _ := url.ParseQuery(r.Body)
					got = append(got, filepath.Base(form.Get("RoleArn")), form.Get("TokenCode"))
				}
				if want := []string{"a", "000000", "b", awstest.MFACode, "c", "111111"}; !slices.Equal(got, want) {
					t.Errorf("got %q", got)
				}
			})
		})
	}
}
