package trail

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/model"
)

func TestResultsDoNotDependOnTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const size = 2 << 20 // several blocks
	all := fixtures(300)
	for i := range all {
		all[i].number, all[i].padding = i^5, 8<<10 // not quite in order of time
	}
	written := formats(all)
	var recorded bytes.Buffer
	for w := recording.NewWriter(&recorded, model.MaskPeople); recorded.Len() < size; {
		_ = w.Write(model.Batch{Calls: recordedCalls(), Covered: seconds(0, recorded.Len())})
	}
	const sparse = `{"@timestamp":"x","eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"ListTasks"`
	const undated = "03/04/2026 09:00:01,ecs.amazonaws.com,ListTasks,"
	filler := strings.Repeat("x", 2000)
	wide := func(header string) string {
		return strings.ReplaceAll(selection(fixtures(400), ',', header+",a"), ",\n", ","+filler+"\n")
	}
	inputs := map[string]string{
		"recording":        recorded.String(),
		"late error code":  strings.Repeat(sparse+`,"a":"`+filler+"\"}\n", 1000) + sparse + `,"errorCode":"Throttling"}`,
		"late day order":   "eventtime,eventsource,eventname,a\n" + strings.Repeat(undated+filler+"\n", 1000) + "13" + undated[2:] + "\n",
		"joined tables":    selection(all[:1], ',', selected) + strings.Repeat(wide(selected)+wide("eventTime,eventSource,eventName,eventID,errorCode"), 2),
		"joined files":     strings.Repeat(deliveryFile(all[:7]), 40),
		"records in lists": strings.ReplaceAll(written["delivery file"], `"responseElements":null`, `"responseElements":{"a":[1,{"eventVersion":"1"}]}`),
	}
	for _, format := range []string{"lines", "delivery file", "console JSON", "lookup-events", "Logs export", "Splunk CSV", "an unknown column"} {
		inputs[format] = written[format]
	}
	random := rand.New(rand.NewPCG(1, 2))
	for name, text := range inputs {
		at := len(text)/2 + random.IntN(len(text)/4)
		for _, text := range []string{text, text[:at] + "\"\n" + text[at+50:len(text)-1000]} {
			runtime.GOMAXPROCS(1)
			want := readText(t, text)
			runtime.GOMAXPROCS(3)
			got := readText(t, text)
			if !reflect.DeepEqual(got.Batch, want.Batch) || !reflect.DeepEqual(notes(got), notes(want)) {
				t.Errorf("%s: %+v and %q on three cores, %+v and %q on one", name, got.Input, got.Warnings, want.Input, want.Warnings)
			}
			if name == "lines" && len(got.batches) <= len(want.batches) && got.Input.Malformed == 0 {
				t.Error("the file was not read in blocks")
			}
		}
	}
}

func notes(r *received) (notes []model.Batch) {
	for _, b := range r.batches {
		if !b.Partial {
			notes = append(notes, b)
		}
	}
	return notes
}
