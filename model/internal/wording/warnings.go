package wording

import (
	"fmt"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// Quoted is a sentence from a feed or a reader.
type Quoted string

func (q Quoted) say(p Style) Text { return plain(p.Privacy.Text(string(q))) }

// FeedStatus is what is wrong with a feed, or its standing caveat.
type FeedStatus struct {
	Name     string
	Profile  string // set if only that tells it from other feeds
	Trouble  FeedTrouble
	Progress float64
	Detail   string
}

// FeedTrouble is what keeps a feed from showing all that it should.
type FeedTrouble uint8

// Troubles. The zero value is none.
const (
	FeedWorks FeedTrouble = iota
	FeedLoading
	FeedBehind
	FeedStale
	FeedDenied
)

func (f FeedStatus) say(p Style) Text {
	name, detail := p.Privacy.Text(f.Name), p.Privacy.Text(f.Detail)
	if f.Trouble == FeedWorks {
		return fill("The {} source: {}", name, detail)
	}
	phrase := map[FeedTrouble]string{
		FeedLoading: "is still loading (" + words.Percent(f.Progress) + ")",
		FeedBehind:  "cannot keep up", FeedStale: "has stopped delivering data", FeedDenied: "was denied access",
	}[f.Trouble]
	if f.Profile != "" {
		phrase = "of profile " + p.Privacy.Text(f.Profile) + " " + phrase
	}
	if detail == "" {
		return fill("The {} source {}.", name, phrase)
	}
	return fill("The {} source {}. {}", name, phrase, detail)
}

// SilentSince is a feed that has stopped sending, and when it last did.
type SilentSince int64

func (s SilentSince) say(p Style) Text {
	return fill("It has not answered since {}.", p.clock(int64(s)))
}

// Gap is time that was not read.
type Gap struct{ Span span.Interval }

func (g Gap) say(p Style) Text {
	return fill("The calls from {} to {} were not read, so the figures miss any throttles in that gap.", p.stamp(g.Span.From), p.stamp(g.Span.To))
}

// MoreGaps counts the gaps that are not named.
type MoreGaps int

func (n MoreGaps) say(Style) Text {
	return fill("The data has {}.", words.Count(int(n), "more gap"))
}

// CannotLookBack is the time from which clients' own reports are shown.
type CannotLookBack int64

func (c CannotLookBack) say(p Style) Text {
	return fill("Client-side monitoring cannot look back, so it shows nothing before {}.", p.clock(int64(c)))
}

// OnlyTotals is a board with no calls.
type OnlyTotals struct{}

func (OnlyTotals) say(Style) Text {
	return plain("Only CloudWatch's totals by minute are known. They do not show bursts, throttles, callers or launches. Add CloudTrail's records to see those.")
}

// LowShare is the share of CloudWatch's count that the feeds show.
type LowShare float64

func (s LowShare) say(Style) Text {
	return fill("The sources show only {} of the calls that CloudWatch counted, so the buckets may be emptier than they look.", words.Percent(float64(s)))
}

// OnlyEvents is saved data with ECS's events and no API call.
type OnlyEvents struct{}

func (OnlyEvents) say(Style) Text {
	return plain("The data has ECS's events but no API calls, so it cannot show a throttled call. Add CloudTrail's records for the same time.")
}

// UnclearLaunches counts RunTask calls whose records do not show what they launched.
type UnclearLaunches int

func (n UnclearLaunches) say(Style) Text {
	return fill("The data does not show what {} launched, so the Fargate figures are uncertain.", words.Count(int(n), "RunTask call"))
}

// UnnamedLaunches counts RunTask calls whose tasks cannot be matched with task events.
type UnnamedLaunches int

func (n UnnamedLaunches) say(Style) Text {
	return fill("Some tasks may be counted twice: {} had no response in the data, so their tasks cannot be matched with ECS's task events.", words.Count(int(n), "RunTask call"))
}

// DoubtfulDefault is a bucket in use whose limit AWS states in two ways.
type DoubtfulDefault struct{ Bucket quotas.Bucket }

func (d DoubtfulDefault) say(Style) Text {
	return fill("The limit of {} is assumed to be a {}, but AWS's pages disagree on this default. Confirm it in Service Quotas.",
		d.Bucket.Name, burstAndRefill(d.Bucket.Limit))
}

// About is a finding that needs its bucket named.
type About struct {
	Bucket  quotas.Bucket
	Finding Finding
}

func (a About) say(p Style) Text { return fill("{}: {}", a.Bucket.Name, a.Finding.say(p)) }

// UnheardOf is an account and Region that was asked for, and that no source shows.
type UnheardOf struct{}

func (UnheardOf) say(Style) Text {
	return fill("No source shows any call here. If ECS is in use here, add a source that covers it. To confirm that it is not, add --source cloudwatch.")
}

// Malformed counts the records and files that could not be read.
type Malformed int

func (n Malformed) say(Style) Text {
	return fill("This report is incomplete: {} of the records or files could not be read.", int(n))
}

// TooLate counts the calls that were dropped.
type TooLate int

func (n TooLate) say(Style) Text {
	return fill("{} arrived too late to be checked for duplicates, and went uncounted.", words.Count(int(n), "call"))
}

// InputEnds is the end of saved data that stops well before the window does.
type InputEnds int64

func (e InputEnds) say(p Style) Text {
	return fill("The input ends at {}. Nothing is known of the time after that.", p.stamp(int64(e)))
}

// LoneRecord is the time of a record that lies far from the rest.
type LoneRecord int64

func (l LoneRecord) say(p Style) Text {
	return fill("A lone record at {} is far in time from all the others. Check where it came from, or leave it out with --since or --until.", p.stamp(int64(l)))
}

// EndsEarly is the end of one account and Region's saved data, where that of others goes on.
type EndsEarly int64

func (e EndsEarly) say(p Style) Text {
	return fill("The records for this account and Region end at {}, so its state is as of then.", p.stamp(int64(e)))
}

// Unread is the buckets that are unknown for want of calls, on a board where others were read.
type Unread []string

func (u Unread) say(Style) Text {
	const named = 4
	return fill("Not all calls were read for these buckets, so their state is unknown: {}.", firstFew(u, named, "other bucket"))
}

// KindOf returns a key that warnings share if they differ only in their times and figures.
func KindOf(f Finding) string {
	if status, ok := f.(FeedStatus); ok {
		return fmt.Sprintf("%T %d %t", f, status.Trouble, status.Detail != "") // advice is news
	}
	return fmt.Sprintf("%T", f)
}

// Excluded is a board that only clients' own reports show, and that has no say in the overall state.
type Excluded struct{ OtherEndpoint, Throttled bool }

func (s Excluded) say(Style) Text {
	switch {
	case s.OtherEndpoint && s.Throttled:
		return plain("Clients were throttled at this endpoint. It is not the account's ECS endpoint, so the overall state leaves it out.")
	case s.OtherEndpoint:
		return plain("Clients called this endpoint. It is not the account's ECS endpoint, so the overall state leaves it out.")
	}
	return plain("Only clients with client-side monitoring turned on are seen here, and they show no trouble. The overall state leaves it out.")
}
