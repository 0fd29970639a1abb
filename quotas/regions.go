package quotas

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// regionShape is an area, perhaps a partition, a direction and a number: eu-west-1, us-gov-west-1, eusc-de-east-1.
var regionShape = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+){1,2}-[1-9]\d?$`)

// IsRegion reports whether text has the form of a Region's name. It need not be a known one, since AWS adds Regions.
func IsRegion(text string) bool { return regionShape.MatchString(text) }

// fullRateRegions have the launch limits in the catalogue; all others have reducedLaunchLimit.
var fullRateRegions = []string{
	"us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1",
	"eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3",
	"ap-northeast-1", "ap-northeast-2", "ap-south-1", "ap-southeast-1", "ap-southeast-2",
}

// otherRegions are the rest of those in the AWS SDK's table of partitions.
var otherRegions = []string{
	"af-south-1", "ap-east-1", "ap-east-2", "ap-northeast-3", "ap-south-2",
	"ap-southeast-3", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7",
	"ca-west-1", "eu-central-2", "eu-south-1", "eu-south-2", "il-central-1",
	"me-central-1", "me-south-1", "me-west-1", "mx-central-1", "sa-west-1",
	"cn-north-1", "cn-northwest-1", "eusc-de-east-1", "us-gov-east-1", "us-gov-west-1",
	"us-iso-east-1", "us-iso-west-1", "us-isob-east-1", "us-isob-west-1", "us-isof-east-1", "us-isof-south-1", "eu-isoe-west-1",
}

// KnownRegions returns the Regions that this version knows, in every partition. AWS adds more.
func KnownRegions() []string { return slices.Concat(fullRateRegions, otherRegions) }

// RegionIn returns the Region that a label names, or "".
func RegionIn(label string) string {
	for _, word := range strings.FieldsFunc(label, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		for _, known := range KnownRegions() {
			if strings.Contains("-"+word+"-", "-"+known+"-") {
				return known
			}
		}
		// A new Region will begin with two letters, unlike a name such as web-api-1.
		if IsRegion(word) && word[2] == '-' {
			return strings.Clone(word)
		}
	}
	return ""
}
