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
	flag.Parse()

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
	if err != nil {
		log.Fatal(err)
	}
	fake := awstest.New()
	for operation := range strings.SplitSeq(*deny, ",") {
		fake.Fail(operation, awstest.Always, awstest.Denial)
	}
	fake.SetQuota("fargate", "L-3032A538", 4000, true)
	go play(fake, *sweep, *delay)
	for _, variable := range awstest.Environment("http://" + listener.Addr().String()) {
		fmt.Println("export", variable)
	}
	fmt.Printf("# sources: logs:%s s3://%s sqs:%s\n", awstest.LogGroup, awstest.S3Bucket, awstest.QueueURL)
	log.Fatal(http.Serve(listener, fake))
}

// play gives every service the same calls, from half an hour ago onward.
func play(fake *awstest.Server, sweep int, delay time.Duration) {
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
		for _, r := range callsAt(now, sweep) {
			r.Delay = delay/2 + rand.N(delay/2+1)
			fake.Log(r)
			if rand.N(50) == 0 {
				fake.Log(r) // CloudTrail sometimes repeats a record
			}
			fake.PutLog(r.JSON(), now.Add(r.Delay), now.Add(r.Delay))
			fake.Send(r.Event())
			file = append(file, r)
			counts[r.Action]++
		}
	}
}

func callsAt(now time.Time, sweep int) []awstest.Record {
	var calls []awstest.Record
	if now.Unix()%3 == 0 {
		calls = awstest.Series(awstest.Record{Time: now, Action: "DescribeTasks", Role: "airflow"}, 1, 0)
	}
	if now.Unix()%300 == 0 {
		for i, r := range awstest.Series(awstest.Record{Time: now, Action: "DescribeServices", Role: "discovery"}, sweep, 0) {
			if i >= 110 {
				r.ErrorCode = "ThrottlingException"
			}
			calls = append(calls, r)
		}
	}
	return calls
}
