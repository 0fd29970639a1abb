// Package words writes counts, shares and times the same way in every sentence and view.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/quotas"
)

// Count returns a phrase such as "1 call" or "3 launches".
func Count(n int, noun string) string {
	switch {
	case n != 1 && strings.HasSuffix(noun, "ch"):
		noun += "es"
	case n != 1:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Unit is what one token of a bucket pays for.
func Unit(id quotas.ID) string {
	if id.CountsTasks() {
		return "task"
	}
	return "call"
}

// SharedBy says what draws on a bucket.
func SharedBy(b quotas.Bucket) string {
	switch {
	case b.ID == quotas.FargateRunTask:
		return "RunTask calls that launch on Fargate"
	case b.ID == quotas.FargateOnDemand:
		return "on-demand tasks from RunTask and services, and EKS pods"
	case b.ID == quotas.FargateSpot:
		return "Spot tasks from RunTask and services"
	case len(b.Actions) == 0:
		return "no action"
	}
	return strings.Join(b.Actions, ", ")
}

// Place names an account and Region, leaving out what is not known.
func Place(account, region string) string { return strings.TrimSpace(account + " " + region) }

// Percent writes a share from 0 to 1, and never rounds something down to nothing.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Clock returns the time of day in UTC.
func Clock(t time.Time) string { return t.UTC().Format(time.TimeOnly) }

// Stamp returns a time in UTC, in a form that --since takes.
func Stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
