package conn

import (
	"context"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
)

// stsTries is how often STS is asked in a row, since there are other ways to name an account.
const stsTries = 3

// stsTimeout bounds all of those tries.
const stsTimeout = 4 * time.Second

// askSTS makes one request for the caller's account.
func askSTS(ctx context.Context, cfg sdk.Config) (string, error) {
	out, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", err
	}
	return sdk.ToString(out.Account), nil
}

// callerAccount returns "" if STS does not answer.
func callerAccount(ctx context.Context, cfg sdk.Config) string {
	ctx, cancel := context.WithTimeout(ctx, stsTimeout)
	defer cancel()
	for failures := 1; ; failures++ {
		account, err := askSTS(ctx, cfg)
		if err == nil {
			return account
		}
		if f := fault.Classify(err, "", ""); !f.Passes() || failures == stsTries || times.Sleep(ctx, f.Backoff(failures)) != nil {
			return ""
		}
	}
}
