package s3

import (
	"regexp"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
)

var (
	// trailPath matches as much as a key has of ACCOUNT/CloudTrail/REGION/YYYY/MM/DD/.
	trailPath = regexp.MustCompile(`(?:^|/)(\d{12})/CloudTrail/(?:([a-z]+(?:-[a-z]+)+-\d+)/(\d{4}/(?:\d\d/){0,2})?)?`)
	// accountFolder matches the folder of a service in an account's logs.
	accountFolder = regexp.MustCompile(`(?:^|/)AWSLogs/(?:[^/]+/)*?(\d{12})/(?:([^/]+)/)?`)
	// otherLogs matches a trail's other files, and the Hive-style folders of other services.
	otherLogs = regexp.MustCompile(`(?:^|/|_)CloudTrail-(?:Digest|Insight|NetworkActivity|Aggregated)[/_]|(?:^|/)AWSLogs/aws-account-id=`)
	fileStamp = regexp.MustCompile(`_CloudTrail_[^_]+_(\d{8}T\d{4}Z)_[^/]*$`)
)

// place is what a key or folder says of the records in it.
type place struct {
	model.Target
	days    model.Span // when they were delivered; zero above the folders of dates
	foreign bool       // it holds digests or another service's logs
	// atRegion says that it is the folder of a Region, and holds those of years.
	atRegion bool
}

func placeOf(key string) (p place) {
	if m := accountFolder.FindStringSubmatch(key); m != nil {
		p.Account, p.foreign = m[1], m[2] != "" && m[2] != "CloudTrail"
	}
	p.foreign = p.foreign || otherLogs.MatchString(key)
	m := trailPath.FindStringSubmatch(key)
	if m == nil {
		return p
	}
	p.Account, p.Region = m[1], m[2]
	p.atRegion = m[2] != "" && m[3] == "" && strings.HasSuffix(key, m[0])
	if from, err := time.Parse("2006/01/02/"[:len(m[3])], m[3]); err == nil && m[3] != "" {
		step := [][3]int{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}[strings.Count(m[3], "/")-1]
		p.days = model.Span{From: from, To: from.AddDate(step[0], step[1], step[2])}
	}
	return p
}
