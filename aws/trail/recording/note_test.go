package recording

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/model"
)

func seconds(from, to int64) model.Span {
	return model.Span{From: time.Unix(from, 0).UTC(), To: time.Unix(to, 0).UTC()}
}

func TestNotesKeepWhatQualifiesThem(t *testing.T) {
	for _, test := range []struct {
		shows    model.Shows
		actions  []string
		allCalls bool
	}{
		{allCalls: true},
		{shows: model.ShowsCalls | model.ShowsOtherServices | model.ShowsLaunches | model.NoLookBack, allCalls: true},
		{shows: model.ShowsCalls, actions: []string{"ListTasks", "ssm:GetParameters"}},
		{shows: model.ShowsCalls | model.NoReads},
		{shows: model.ShowsCalls | model.OptIn},
		{shows: model.ShowsLaunches},
		{shows: model.ShowsTotals},
	} {
		want := model.Batch{
			Feed: model.Feed{Target: model.Target{Account: "1", Region: "us-east-1"}, Shows: test.shows}, Actions: test.actions,
			Asked: seconds(0, 90), Covered: seconds(0, 60), Gaps: []model.Span{seconds(70, 80)},
		}
		line, needed := noteLine(want)
		text, _ := json.Marshal(line)
		if got, err := ReadNote(string(text)); !needed || err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
		// The first release knows only these two members, and takes them to speak of every call.
		for _, member := range []string{"headroom.covered", "headroom.gaps"} {
			if gjson.GetBytes(text, member).Exists() != test.allCalls {
				t.Errorf("wrote %s", text)
			}
		}
	}
}

func TestAFeedsStatusNeedsNoNote(t *testing.T) {
	if _, needed := noteLine(model.Batch{Feed: model.Feed{Name: "logs", Target: model.Target{Account: "1"}, Shows: model.ShowsCalls}}); needed {
		t.Error("it does")
	}
}

func TestWhichNotesAreRead(t *testing.T) {
	for text, sound := range map[string]bool{
		`{"headroom":{"v":1,"later":[1]}}`: true,
		`{"headroom":{"v":2}}`:             false,
		`{"headroom":{}}`:                  false,
		`{"headroom":{"v":1,"covered":7}}`: false,
	} {
		if _, err := ReadNote(text); (err == nil) != sound {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
