package conn

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
)

const (
	commercial = "aws"
	// anyRegion serves calls that any Region can answer or redirect, when the user has set none.
	anyRegion = "us-east-1"
)

// partitions are those of the SDK's partitions.json but the commercial one, by how their Regions' names begin.
var partitions = map[string]string{
	"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc",
	"us-iso-": "aws-iso", "us-isob-": "aws-iso-b", "eu-isoe-": "aws-iso-e", "us-isof-": "aws-iso-f",
}

// alwaysEnabled are the commercial Regions from before March 2019. An account must opt in to any other.
var alwaysEnabled = strings.Fields(`us-east-1 us-east-2 us-west-1 us-west-2 ca-central-1 sa-east-1 eu-central-1 eu-north-1
	eu-west-1 eu-west-2 eu-west-3 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 ap-southeast-2`)

// PartitionOf returns the partition of a Region, as ARNs name it.
func PartitionOf(region string) string {
	for prefix, partition := range partitions {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return commercial
}

func isOptIn(region string) bool {
	return region != "" && PartitionOf(region) == commercial && !slices.Contains(alwaysEnabled, region)
}

// signInRegion chooses where to assume roles and ask for the account: if it can, where no account has to opt in.
func signInRegion(regions []string) string {
	return regions[max(0, slices.IndexFunc(regions, func(region string) bool { return !isOptIn(region) }))]
}

// DefaultRegion returns the Region that the environment or the profile names, or "". It makes no network call.
func DefaultRegion(ctx context.Context, profile string) string {
	env, err := config.NewEnvConfig()
	if err != nil || env.Region != "" {
		return env.Region
	}
	shared, _ := config.LoadSharedConfigProfile(ctx, cmp.Or(profile, env.SharedConfigProfile, "default"),
		func(o *config.LoadSharedConfigOptions) {
			o.ConfigFiles = []string{cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename())}
			o.CredentialsFiles = []string{cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename())}
		})
	return shared.Region
}
