package history

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	hourSeconds     = 3600
	hourLayout      = "2006-01-02T15"
	hourSuffix      = ".jsonl.gz"
	incidentsSuffix = ".incidents"
	markerPrefix    = "source-"
)

// place is where a block goes.
type place struct {
	target model.Target
	hour   span.Interval
}

var folderName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// storable reports whether a target names one account and Region. Both come from records, so neither is trusted as a path.
func storable(t model.Target) bool {
	return folderName.MatchString(t.Account) && folderName.MatchString(t.Region)
}

func hourOf(second int64) span.Interval {
	from := second - second%hourSeconds
	return span.Interval{From: from, To: from + hourSeconds}
}

// hourIn returns the hour that a file holds, if it is such a file.
func hourIn(name string) (span.Interval, bool) {
	at, err := time.Parse(hourLayout, name[:min(len(name), len(hourLayout))])
	return hourOf(at.Unix()), err == nil && strings.HasSuffix(name, hourSuffix)
}

// dayIn returns the day whose incidents a file lists, if it is such a file.
func dayIn(name string) (span.Interval, bool) {
	date, listed := strings.CutSuffix(name, incidentsSuffix)
	at, err := time.Parse(time.DateOnly, date)
	return span.Interval{From: at.Unix(), To: at.AddDate(0, 0, 1).Unix()}, listed && err == nil
}

func markerFile(key uint64) string { return fmt.Sprintf("%s%016x", markerPrefix, key) }

func fingerprint(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

func moment(second int64) time.Time { return time.Unix(second, 0).UTC() }

func spanOf(iv span.Interval) model.Span { return model.Span{From: moment(iv.From), To: moment(iv.To)} }

// intervalOf returns the whole seconds inside a span.
func intervalOf(s model.Span) span.Interval {
	return span.Interval{From: s.From.Add(time.Second - 1).Unix(), To: s.To.Unix()}
}
