package trail

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestAGroupedRowStandsForItsCount(t *testing.T) {
	const call = "2026-03-14T09:00:00Z,ecs.amazonaws.com,ListTasks,"
	got := readText(t, "eventtime,eventsource,eventname,count\n"+call+"200\n"+call+"many\n")
	if len(got.Calls) != 1 || got.Calls[0].Count != 200 {
		t.Errorf("got %+v", got.Calls)
	}
	got.wantWarning(t, "has a count column", `"many" is not a number`)

	if got := readText(t, "eventtime,eventsource,eventname,count,eventid\n"+call+"5,a\n"); got.Calls[0].Count != 0 {
		t.Errorf("a row with an ID stands for %d calls", got.Calls[0].Count)
	}
}

func TestRowsThatOmitTheErrorCodeSucceededIfAnotherHasOne(t *testing.T) {
	const row = `{"@timestamp":"x","eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"ListTasks"`
	for text, want := range map[string][]model.Outcome{
		row + "}\n" + row + `,"errorCode":"ThrottlingException"}` + "\n" + row + "}": {model.Succeeded, model.Throttled, model.Succeeded},
		row + "}\n" + row + "}": {model.OutcomeUnknown, model.OutcomeUnknown},
	} {
		var got []model.Outcome
		for _, c := range readText(t, text).Calls {
			got = append(got, c.Outcome)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestZeroMillisecondsAreAWholeSecond(t *testing.T) {
	for text, want := range map[string]bool{"2026-03-14T09:00:00.000Z": false, "2026-03-14T09:00:00.250Z": true} {
		if _, precise, err := parseTime(text); err != nil || precise != want {
			t.Errorf("%s: precise is %t, %v", text, precise, err)
		}
	}
}

func TestTheConsolesCSVNamesOnlySessions(t *testing.T) {
	all := fixtures(1)
	if !readText(t, consoleCSV(all, ',', "2006-01-02T15:04:05Z")).Calls[0].SessionOnly || onlyCall(t, all[0].json()).SessionOnly {
		t.Error("only the CSV should be marked as naming no role")
	}
}

func TestQueryResultsInEitherKeyOrder(t *testing.T) {
	record := marshal(fixtures(1)[0].json())
	for _, cell := range []string{`{"field":"@message","value":` + record + `}`, `{"value":` + record + `,"field":"@message"}`} {
		if got := readText(t, `{"results":[[`+cell+`]]}`); len(got.Calls) != 1 {
			t.Errorf("%.12s: got %+v", cell, got.Input)
		}
	}
}
