package trail

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// sample returns the path of a file from a real account. Such files are not part of the project.
func sample(t *testing.T, name string) string {
	t.Helper()
	dir := os.Getenv("HEADROOM_SAMPLES")
	if dir == "" {
		t.Skip("HEADROOM_SAMPLES is not set")
	}
	return filepath.Join(dir, name)
}

func TestSamples(t *testing.T) {
	type demand = map[quotas.ID]int
	for name, want := range map[string]struct {
		records int
		demand  demand
	}{
		"runtask-stoptask-eni.json":                  {4, demand{"cluster-resource-modify": 2, "fargate-run-task": 1, "fargate-on-demand": 1}},
		"runtask-starttask-rejected.json":            {2, demand{"cluster-resource-modify": 2}},
		"createcluster-cloudformation.json":          {1, demand{"cluster-modify": 1}},
		"putclustercapacityproviders-terraform.json": {1, demand{"cluster-modify": 1}},
		"govcloud-record.json":                       {1, demand{"setting-modify": 1}},
		"logs-subscription.json":                     {67, demand{"cluster-read": 1, "tag-read": 1}},
		"deploy-success.jsonl":                       {33, demand{"fargate-spot": 2}},
		"deploy-failure-then-success.jsonl":          {92, demand{"fargate-on-demand": 2, "fargate-spot": 7}},
		"deploy-healthcheck-failure.jsonl":           {63, demand{"fargate-on-demand": 1, "fargate-spot": 5}},
		"logs-insights.csv":                          {36, demand{"fargate-on-demand": 1, "fargate-spot": 2}},
		"csm-datagrams.jsonl":                        {15, demand{"cluster-read": 3, "cluster-resource-read": 8, "service-read": 4}},
		"task-with-bom.json":                         {1, demand{"fargate-on-demand": 1}},
		"task-without-arn.json":                      {records: 1},
		"task-in-sns.json":                           {records: 1},
		"service-actions.json":                       {records: 5},
		"s3-delivery.json.gz":                        {records: 28},
		"lookup-events.json":                         {records: 1},
		"console-history.json":                       {records: 30},
		"console-history.csv":                        {records: 232},
		"digest.json":                                {},
		"insights-events.json":                       {},
		"filter-log-events.json":                     {},
	} {
		mirror := model.New(model.Options{})
		var read received
		err := ReadFiles(t.Context(), []string{sample(t, name)}, Options{}, func(b model.Batch) error {
			mirror.Add(b)
			return read.add(b)
		})
		got := demand{}
		for second := range mirror.Seconds(model.View{}) {
			got[second.Bucket] += second.Demand
		}
		if err != nil || read.Input != (model.Input{Records: want.records}) || !maps.Equal(got, want.demand) {
			t.Errorf("%s: got %+v, %v, %v; want %+v", name, read.Input, got, err, want)
		}
	}
}

func TestSampleWithoutEventSource(t *testing.T) {
	err := ReadFiles(t.Context(), []string{sample(t, "console-history-2020.csv")}, Options{}, new(received).add)
	if err == nil || !strings.Contains(err.Error(), "no event source column") {
		t.Errorf("got %v", err)
	}
}

func TestSampleAthenaStruct(t *testing.T) {
	cell, err := os.ReadFile(sample(t, "athena-useridentity-cell.txt"))
	if err != nil {
		t.Fatal(err)
	}
	got := readText(t, csvFile(',', "useridentity,eventtime,eventsource,eventname", [][]string{{string(cell), "2026-03-14T09:00:00Z", ecsSource, "ListTasks"}}))
	if c := got.Calls[0]; c.Caller.Name() != "SpaceLift-Administrator-Access" || c.Target.Account != "999900000003" {
		t.Errorf("got %+v", c)
	}
}
