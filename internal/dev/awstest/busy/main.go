// Busy serves the fake AWS endpoints on loopback with an account, by default of 40 calls a second, and an incident hidden in it:
//
//	go run ./internal/dev/awstest/busy -hide sweep > busy.env &
//	. ./busy.env && go run .
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
)

func main() {
	account := flag.String("account", "busy", "the ordinary calls: quiet, busy or crowded")
	hide := flag.String("hide", "burst", "the incident: burst, sweep, overload, storm, scale-out or none")
	totals := flag.Bool("totals", true, "allow CloudWatch")
	days := flag.Int("days", 0, "add so many past days of a sweep that grows")
	group := flag.String("group", "", "also put the records in this log group, such as "+awstest.LogGroup)
	flag.Parse()
	if awstest.Incidents[*hide] == nil || awstest.Accounts[*account] == nil {
		flag.Usage()
		os.Exit(2)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fake := awstest.New()
	for _, r := range fake.HideIncident(*account, *hide, 30*time.Minute) {
		if *group != "" {
			fake.PutLogIn(*group, r.JSON(), r.Time, r.Time.Add(r.Delay))
		}
	}
	fake.GrowSweep(*days)
	if !*totals {
		for _, operation := range []string{"ListMetrics", "GetMetricStatistics", "GetMetricData"} {
			fake.Fail(operation, awstest.Always, awstest.Denial)
		}
	}
	for _, variable := range awstest.Environment("http://" + listener.Addr().String()) {
		fmt.Println("export", variable)
	}
	go logLookups(fake)
	log.Fatal(http.Serve(listener, fake))
}

// logLookups shows on standard error what each look-up asked for.
func logLookups(fake *awstest.Server) {
	shown := 0
	for range time.Tick(time.Second) {
		for _, l := range fake.Lookups()[shown:] {
			shown++
			log.Printf("look-up %d: %s from %s to %s", shown, l.Value, l.From.Format(time.TimeOnly), l.To.Format(time.TimeOnly))
		}
	}
}
