package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/quotas"
)

var (
	// regionWord matches the words that a new Region may well have in the place of one that is spelled almost the same.
	regionWord = regexp.MustCompile(`^((north|south)(east|west)?|east|west|central|iso[a-z]?|eusc)$`)
	// zoneOfRegion is an Availability Zone, a Local Zone or a Wavelength Zone.
	zoneOfRegion = regexp.MustCompile(`^([a-z-]+-\d+)([a-z]|-[a-z].*)$`)
	// regionInSource finds the Region in an ARN or in a queue's URL.
	regionInSource  = regexp.MustCompile(`^[^/]*?:arn:aws[\w-]*:\w+:([^:]+):|://sqs\.([^./]+)\.amazonaws\.com`)
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)
)

// ParseRegion returns a Region's name as AWS spells it, from text in any letter case.
func ParseRegion(text string) (string, error) {
	if region := strings.ToLower(strings.TrimSpace(text)); CheckRegion(region) == nil {
		return region, nil
	}
	return "", CheckRegion(text)
}

// ParseRegionOrAll is [ParseRegion] for a Region to read, which may also be "all".
func ParseRegionOrAll(text string) (string, error) {
	if strings.EqualFold(strings.TrimSpace(text), aws.AllRegions) {
		return aws.AllRegions, nil
	}
	return ParseRegion(text)
}

// CheckRegion refuses what is not a Region's name, letter for letter, and suggests the one that was meant.
// A well-formed name that is no slip for a known one passes, since AWS adds Regions.
func CheckRegion(text string) error {
	known, lower := quotas.KnownRegions(), strings.ToLower(strings.TrimSpace(text))
	slip := slices.IndexFunc(known, func(region string) bool { return isSlipFor(lower, region) })
	var meant string
	switch zone := zoneOfRegion.FindStringSubmatch(lower); {
	case slices.Contains(known, text), slip < 0 && quotas.IsRegion(text):
		return nil
	case slip >= 0:
		meant = known[slip]
	case zone != nil && CheckRegion(zone[1]) == nil:
		meant = zone[1]
	default:
		meant = suggest.Nearest(lower, known)
	}
	return fmt.Errorf("%q is not a Region%s", text, cmp.Or(suggest.Meant(meant), ", such as us-east-1"))
}

// isSlipFor reports whether text differs from a Region only in its hyphens, or by a slip in one word.
func isSlipFor(text, region string) bool {
	if notAlphanumeric.ReplaceAllString(text, "") == strings.ReplaceAll(region, "-", "") {
		return true
	}
	typed, words := strings.Split(text, "-"), strings.Split(region, "-")
	if len(typed) != len(words) {
		return false
	}
	for i, word := range words[:len(words)-1] {
		if typed[i] != word {
			return isSlipForWord(typed[i], word) && slices.Equal(typed[i+1:], words[i+1:])
		}
	}
	return false
}

func isSlipForWord(typed, word string) bool {
	switch {
	case typed == "" || regionWord.MatchString(typed):
		return false
	case len(typed) == 2 && len(word) == 2: // an area, of which any letter may differ in a new one
		return typed[0] == word[1] && typed[1] == word[0]
	case len(typed) == len(word) && typed[1:] == word[1:]: // another word, as "test" is beside "west"
		return false
	}
	return suggest.IsSlip(typed, word)
}

// CheckSourceRegion refuses a source whose ARN or URL has a malformed Region.
func CheckSourceRegion(source string) error {
	if found := regionInSource.FindStringSubmatch(source); found != nil {
		if err := CheckRegion(found[1] + found[2]); err != nil {
			return fmt.Errorf("source %q: %w", source, err)
		}
	}
	return nil
}
