package awstest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/quotas"
)

// steady returns calls like r at random times, so many a second on average, from r.Time on.
func steady(r Record, perSecond float64, length time.Duration, random *rand.Rand) (records []Record) {
	for at := random.ExpFloat64() / perSecond; at < length.Seconds(); at += random.ExpFloat64() / perSecond {
		call := r.filled()
		call.Time = r.Time.Add(time.Duration(at * float64(time.Second)))
		records = append(records, call)
	}
	return records
}

// BusyAccount returns 40 calls a second that throttle nothing, most of them the container agent's.
func BusyAccount(from time.Time, length time.Duration, random *rand.Rand) (records []Record) {
	for _, caller := range []struct {
		role, action string
		perSecond    float64
	}{
		{"ecsInstanceRole", "SubmitTaskStateChange", 15}, {"ecsInstanceRole", "SubmitContainerStateChange", 8},
		{"ecsInstanceRole", "SubmitAttachmentStateChanges", 2}, {"airflow", "DescribeTasks", 6}, {"airflow", "ListTasks", 1},
		{"dashboard", "DescribeServices", 4}, {"dashboard", "DescribeTaskDefinition", 2}, {"dashboard", "DescribeClusters", 0.5},
		{"worker", "UpdateTaskProtection", 1}, {"inventory", "ListTagsForResource", 0.45}, {"deployer", "UpdateService", 0.05},
	} {
		records = append(records, steady(Record{Time: from, Role: caller.role, Action: caller.action}, caller.perSecond, length, random)...)
	}
	return records
}

// crowdedAccount returns more calls than look-ups can keep up with, and no throttle: a BusyAccount, and 50 calls
// a second more from 40 roles, over eight buckets. Each record comes from 5 to 40 s late.
func crowdedAccount(from time.Time, length time.Duration, random *rand.Rand) []Record {
	const roles = 40
	actions := []string{
		"DescribeTasks", "ListTasks", "ListServices", "DescribeTaskDefinition", "ListClusters",
		"ListTaskDefinitions", "ListTagsForResource", "GetTaskProtection", "DescribeCapacityProviders", "DiscoverPollEndpoint",
	}
	records := BusyAccount(from, length, random)
	for i := range roles {
		caller := Record{Time: from, Role: fmt.Sprint("team-", i), Action: actions[i%len(actions)]}
		records = append(records, steady(caller, 1.25, length, random)...)
	}
	for i := range records {
		records[i].Delay = time.Duration(5+random.IntN(35)) * time.Second
	}
	return records
}

// quietAccount returns a call every two seconds.
func quietAccount(from time.Time, length time.Duration, random *rand.Rand) []Record {
	return steady(Record{Time: from, Role: "dashboard", Action: "DescribeServices"}, 0.5, length, random)
}

// Accounts make the ordinary calls among which an incident is hidden.
var Accounts = map[string]func(from time.Time, length time.Duration, random *rand.Rand) []Record{
	"quiet": quietAccount, "busy": BusyAccount, "crowded": crowdedAccount,
}

// ScaleOut returns what a service's tasks leave in the event history as they start, one every so often:
// a network interface each, and three reads of parameters, of which SSM refuses the last.
func ScaleOut(from time.Time, tasks int, every time.Duration) (records []Record) {
	for _, r := range Series(Record{Time: from}, tasks, every) {
		id := strings.ReplaceAll(r.ID, "-", "")
		read := Record{Time: r.Time.Add(20 * time.Second), Service: "ssm", Action: "GetParameters", Role: Culprit, Session: id}
		refused := read
		refused.ErrorCode = Throttle.Code
		records = append(records, read, read, refused, Record{
			Time: r.Time, Service: "ec2", Action: "CreateNetworkInterface", InvokedBy: "ecs.amazonaws.com", Role: "AWSServiceRoleForECS", Session: "ecs-eni-provisioning",
			Request: map[string]string{"clientToken": id + id, "description": "arn:aws:ecs:us-east-1:111122223333:attachment/" + r.ID},
		})
	}
	return records
}

// Culprit is the role behind each of Incidents.
const Culprit = "culprit"

// Incidents make calls in the half hour before a time. A storm is a steady overload that is still going on.
var Incidents = map[string]func(now time.Time, random *rand.Rand) []Record{
	"none": func(time.Time, *rand.Rand) []Record { return nil },
	"burst": func(now time.Time, _ *rand.Rand) []Record {
		return Series(Record{Time: now.Add(-1037 * time.Second), Action: "RegisterTaskDefinition", Role: Culprit}, 60, 50*time.Millisecond)
	},
	"sweep": func(now time.Time, _ *rand.Rand) (calls []Record) {
		for back := 200 * time.Second; back < 30*time.Minute; back += 5 * time.Minute {
			calls = append(calls, Series(Record{Time: now.Add(-back), Action: "DescribeTaskDefinition", Role: Culprit}, 160, 12*time.Millisecond)...)
		}
		return calls
	},
	"overload": func(now time.Time, random *rand.Rand) []Record {
		return steady(Record{Time: now.Add(-1100 * time.Second), Action: "DescribeServices", Role: Culprit}, 30, 7*time.Minute, random)
	},
	"scale-out": func(now time.Time, _ *rand.Rand) []Record {
		return ScaleOut(now.Add(-8*time.Minute), 600, 48*time.Millisecond)
	},
	"storm": func(now time.Time, random *rand.Rand) []Record {
		return steady(Record{Time: now.Add(-4 * time.Minute), Action: "DescribeServices", Role: Culprit}, 30, 20*time.Minute, random)
	},
}

// HideIncident gives CloudTrail and CloudWatch the last half hour of one of Accounts, with one of Incidents in it,
// and so much of the time to come. It returns the records.
func (s *Server) HideIncident(account, incident string, ahead time.Duration) []Record {
	const past = 31 * time.Minute
	now, random := s.Now(), rand.New(rand.NewPCG(1, 2))
	records := Metered(append(Accounts[account](now.Add(-past), past+ahead, random), Incidents[incident](now, random)...))
	s.Log(records...)
	s.Count(records...)
	return records
}

// GrowSweep gives CloudTrail and CloudWatch so many past days of an hourly sweep of Service read, which grows by the day
// and will soon be throttled.
func (s *Server) GrowSweep(days int) {
	const last, growth = 110, 4
	for hours := 1; hours <= 24*days; hours++ {
		first := Record{Time: s.Now().Add(-time.Duration(hours) * time.Hour), Action: "DescribeServices", Role: Culprit}
		calls := max(1, last-growth*hours/24)
		records := Series(first, calls, time.Second/time.Duration(calls))
		s.Log(records...)
		s.Count(records...)
	}
}

// Metered puts ECS calls in order of time, and gives those that the default buckets refuse their error.
func Metered(records []Record) []Record {
	type bucket struct {
		quotas.Limit
		spent float64
		at    time.Time
	}
	buckets := map[string]*bucket{}
	for _, b := range (quotas.Rules{}).Buckets(Account, Region, nil) {
		shared := &bucket{Limit: b.Limit}
		for _, action := range b.Actions {
			buckets[action] = shared
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	for i, r := range records {
		b := buckets[r.Action]
		if b == nil || r.source() != "ecs" {
			continue
		}
		b.spent, b.at = max(0, b.spent-r.Time.Sub(b.at).Seconds()*b.Refill), r.Time
		if b.spent+1 > b.Capacity {
			records[i].ErrorCode = Throttle.Code
		} else {
			b.spent++
		}
	}
	return records
}
