package conn

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
)

const commercial = "aws"

// partitions are those of the SDK's partitions.json but the commercial one, each with how its Regions' names begin and its first Region.
var partitions = map[string]struct{ prefix, home string }{
	"aws-cn": {"cn-", "cn-north-1"}, "aws-us-gov": {"us-gov-", "us-gov-west-1"}, "aws-eusc": {"eusc-", "eusc-de-east-1"},
	"aws-iso": {"us-iso-", "us-iso-east-1"}, "aws-iso-b": {"us-isob-", "us-isob-east-1"},
	"aws-iso-e": {"eu-isoe-", "eu-isoe-west-1"}, "aws-iso-f": {"us-isof-", "us-isof-south-1"},
}

// alwaysEnabled are the commercial Regions from before March 2019. An account must opt in to any other.
var alwaysEnabled = strings.Fields(`us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 sa-east-1 eu-central-1 eu-north-1
	eu-west-1 eu-west-2 eu-west-3 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 ap-southeast-2`)

// PartitionOf returns the partition of a Region, as ARNs name it.
func PartitionOf(region string) string {
	for name, partition := range partitions {
		if strings.HasPrefix(region, partition.prefix) {
			return name
		}
	}
	return commercial
}

// IsOptIn reports whether an account must enable a Region before it can use it.
func IsOptIn(region string) bool {
	return region != "" && PartitionOf(region) == commercial && !slices.Contains(alwaysEnabled, region)
}

// signInRegion chooses where to assume roles and ask for the account: if it can, where no account has to opt in.
func signInRegion(regions []string) string {
	return regions[max(0, slices.IndexFunc(regions, func(region string) bool { return !IsOptIn(region) }))]
}

// homeRegion serves the calls that any Region of a partition can answer or redirect, when the user has set none.
func homeRegion(partition string) string { return cmp.Or(partitions[partition].home, "us-east-1") }

// DefaultRegion returns the Region that the environment or the profile names, or "". It makes no network call.
func DefaultRegion(ctx context.Context, profile string) string {
	region, _ := locate(ctx, profile)
	return region
}

// locate returns the Region that the environment or the profile names, or else any partition that the profile's other settings show.
func locate(ctx context.Context, profile string) (region, partition string) {
	env, err := config.NewEnvConfig()
	if err != nil || env.Region != "" {
		return env.Region, ""
	}
	shared, _ := config.LoadSharedConfigProfile(ctx, cmp.Or(profile, env.SharedConfigProfile, "default"),
		func(o *config.LoadSharedConfigOptions) {
			o.ConfigFiles = []string{cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename())}
			o.CredentialsFiles = []string{cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename())}
		})
	if shared.Region != "" {
		return shared.Region, ""
	}
	if named, err := arn.Parse(cmp.Or(shared.RoleARN, shared.LoginSession, shared.MFASerial, env.RoleARN)); err == nil {
		return "", named.Partition
	}
	if shared.SSOSession != nil {
		shared.SSORegion = shared.SSOSession.SSORegion
	}
	if shared.SSORegion != "" {
		return "", PartitionOf(shared.SSORegion)
	}
	return "", ""
}

// handedOrigins are where the SDK finds credentials that another program got. It gets its own from a Region's STS.
var handedOrigins = []sdk.CredentialSource{sdk.CredentialSourceEnvVars, sdk.CredentialSourceProfile, sdk.CredentialSourceProcess}

// MayHaveGlobalToken reports whether the credentials could be from STS's global endpoint, whose tokens are
// by default not valid in opt-in Regions. Such a Region then answers as if it were not enabled.
func (s *Session) MayHaveGlobalToken(ctx context.Context) bool {
	if !s.login.handed {
		return false
	}
	credentials, err := s.login.Retrieve(ctx)
	return err == nil && credentials.SessionToken != ""
}
