// Trial serves the fake AWS endpoints on loopback with traffic in them, for trying the console by hand:
//
//	go run ./internal/dev/awstest/trial > trial.env &
//	. ./trial.env && go run . --source cloudtrail --source logs:trail-group
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
)

func main() {
	port := flag.Int("port", 0, "loopback port; any free one by default")
	sweep := flag.Int("sweep", 130, "calls in the sweep that comes every five minutes; those past 110 are throttled")
	delay := flag.Duration("delay", 20*time.Second, "longest delivery delay of a record")
	deny := flag.String("deny", "", "operations to deny, such as LookupEvents,ListServiceQuotas")
	busy := flag.String("regions", awstest.Region, "Regions that have the steady calls; the sweep is in the first")
	disabled := flag.String("disabled", "af-south-1,ap-east-1,me-south-1", "Regions that are not enabled")
	blocked := flag.String("blocked", "", "Regions that a service control policy denies")
	silent := flag.String("silent", "", "Regions that never answer")
	flag.Parse()

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	fake := awstest.New()
	for operation := range strings.SplitSeq(*deny, ",") {
		fake.Fail(operation, awstest.Always, awstest.Denial)
	}
	for region := range strings.SplitSeq(*disabled, ",") {
		fake.DisableRegion(region)
	}
	for region := range strings.SplitSeq(*blocked, ",") {
		fake.FailRegion(region, awstest.Forbidden)
	}
	for region := range strings.SplitSeq(*silent, ",") {
		fake.FailRegion(region, awstest.Hang)
	}
	fake.SetQuota("fargate", "L-3032A538", 4000, true)
	go play(fake, strings.Split(*busy, ","), *sweep, *delay)
	for _, variable := range awstest.Environment("http://" + listener.Addr().String()) {
		fmt.Println("export", variable)
	}
	fmt.Printf("# sources: logs:%s s3://%s sqs:%s\n", awstest.LogGroup, awstest.S3Bucket, awstest.QueueURL)
	log.Fatal(http.Serve(listener, fake))
}

// play gives every service the same calls, from half an hour ago onward.
func play(fake *awstest.Server, regions []string, sweep int, delay time.Duration) {
	var file []awstest.Record
	counts := map[string]int{}
	for now := time.Now().Add(-30 * time.Minute).Truncate(time.Minute); ; now = now.Add(time.Second) {
		time.Sleep(time.Until(now))
		if now.Second() == 0 && len(file) > 0 {
			fake.Deliver("AWSLogs/", now, file...)
			for action, calls := range counts {
				fake.SetCallCount(action, now.Add(-time.Minute), calls)
			}
			fake.SetVCPUs(now.Add(-time.Minute), 120)
			file, counts = nil, map[string]int{}
		}
		for _, r := range callsAt(now, regions, sweep) {
			r.Delay = delay/2 + rand.N(delay/2+1)
			fake.Log(r)
			if rand.N(50) == 0 {
				fake.Log(r) // CloudTrail sometimes repeats a record
			}
			fake.PutLog(r.JSON(), now.Add(r.Delay), now.Add(r.Delay))
			fake.Send(r.Event())
			file = append(file, r)
			if r.Region == awstest.Region {
				counts[r.Action]++
			}
		}
	}
}

func callsAt(now time.Time, regions []string, sweep int) []awstest.Record {
	var calls []awstest.Record
	if now.Unix()%3 == 0 {
		for _, region := range regions {
			calls = append(calls, awstest.Series(awstest.Record{Time: now, Action: "DescribeTasks", Role: "airflow", Region: region}, 1, 0)...)
		}
	}
	if now.Unix()%300 == 0 {
		for i, r := range awstest.Series(awstest.Record{Time: now, Action: "DescribeServices", Role: "discovery", Region: regions[0]}, sweep, 0) {
			if i >= 110 {
				r.ErrorCode = "ThrottlingException"
			}
			calls = append(calls, r)
		}
	}
	return calls
}
