package conn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"

	"github.com/headroom/headroom/aws/internal/conn/fault"
)

// renewalAdvice is a sentence, less its full stop, on how to get new credentials of the kind that a profile has.
func renewalAdvice(origins []sdk.CredentialSource, profile string) string {
	from := func(sources ...sdk.CredentialSource) bool {
		return slices.ContainsFunc(origins, func(s sdk.CredentialSource) bool { return slices.Contains(sources, s) })
	}
	flag := ""
	if profile != "" {
		flag = " --profile " + fault.ShellWord(profile)
	}
	switch {
	case from(sdk.CredentialSourceProfileLogin, sdk.CredentialSourceLogin):
		return "Sign in again with `aws login" + flag + "`"
	case from(sdk.CredentialSourceProfileSSO, sdk.CredentialSourceProfileSSOLegacy):
		return "Sign in again with `aws sso login" + flag + "`"
	case from(sdk.CredentialSourceProfileProcess):
		return "Run the profile's credential_process yourself to renew them"
	case from(sdk.CredentialSourceEnvVars):
		return "Renew AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, and start headroom again"
	case from(sdk.CredentialSourceSTSAssumeRole, sdk.CredentialSourceSTSAssumeRoleWebID):
		return "Check that the role can still be assumed, with `aws sts get-caller-identity" + flag + "`"
	case from(sdk.CredentialSourceProfile):
		return "Renew them in the credentials file, for instance with `aws configure" + flag + "`"
	}
	return "Check them with `aws sts get-caller-identity" + flag + "`"
}

// explainMissing says why no credentials could be had.
func explainMissing(err error, region, renewal string) string {
	if noCode, ok := errors.AsType[noCodeError](err); ok {
		return noCode.Error()
	}
	if errors.As(err, new(*processcreds.ProviderError)) {
		// The error may quote what the process printed.
		return "the profile's credential_process failed or gave no answer in a minute. Run it yourself to see why"
	}
	switch api, answered := errors.AsType[smithy.APIError](err); {
	case answered && strings.Contains(api.ErrorMessage(), "MultiFactorAuthentication"):
		return "AWS did not accept the MFA code. Each code works once, so wait for the next. If that fails too, check the profile's mfa_serial"
	case answered && seemsDisabled(region, api.ErrorCode()):
		return disabledAdvice(region, api.ErrorCode())
	}
	// The instance role is the last resort of the SDK's chain, so its failure means that nothing was set.
	if strings.Contains(err.Error(), "IMDS") {
		return "no AWS credentials found. Pass --profile, set AWS_PROFILE, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	}
	return fmt.Sprintf("cannot get AWS credentials (%v). %s", fault.RootCause(err), renewal)
}

// blameSetting rewrites a rejection that new credentials would probably not end, and reports whether it was one.
func blameSetting(f *fault.Fault, region string) bool {
	switch {
	case f.Skewed:
		f.Text = fmt.Sprintf("this machine's clock is too far from AWS's, so AWS did not accept the request (%s). Set the clock", f.Code)
	case seemsDisabled(region, f.Code):
		f.Text = disabledAdvice(region, f.Code)
	default:
		return false
	}
	return true
}

func seemsDisabled(region, code string) bool {
	return IsOptIn(region) && fault.IsUnknownKey(code)
}

func disabledAdvice(region, code string) string {
	return fmt.Sprintf("AWS does not know the credentials in %[1]s (%[2]s), so that Region is probably not enabled for the account. "+
		"Leave it out of --region, or enable it with `aws account enable-region --region-name %[1]s`", region, code)
}
