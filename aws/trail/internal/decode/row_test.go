package decode

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/model"
)

// rows reads a table whose first three columns are given here, each row at the same time and of ECS.
func rows(header string, cells ...string) (b model.Batch, caveats []string, err error) {
	d, layout := ForMessage(), fields.LayoutOf(strings.Split("eventTime,eventSource,eventName,"+header, ","))
	for _, text := range cells {
		var row fields.Row
		layout.Fill(&row, strings.Split("2026-03-14T09:00:00Z,ecs.amazonaws.com,"+text, ","))
		err = errors.Join(err, d.Row(&row, 0))
	}
	return d.Batch(), d.out.contents.Caveats, err
}

func TestAGroupedRowStandsForItsCount(t *testing.T) {
	b, _, err := rows("count", "ListTasks,200", "ListTasks,many", "ListTasks,0", "ListTasks,1.5")
	if len(b.Calls) != 1 || b.Calls[0].Count != 200 || err == nil {
		t.Errorf("got %+v, %v", b.Calls, err)
	}
	if b, _, _ := rows("count,eventid", "ListTasks,5,a"); b.Calls[0].Count != 0 {
		t.Errorf("a row with an ID stands for %d calls", b.Calls[0].Count)
	}
}

func TestEachMissingColumnHasACaveat(t *testing.T) {
	const header, cells = "errorCode,errorMessage,awsRegion,arn,requestParameters,account", "RunTask,Denied,No,us-east-1,role/a,{},1"
	if _, caveats, err := rows(header, cells); caveats != nil || err != nil {
		t.Errorf("a full row gives %q, %v", caveats, err)
	}
	for _, change := range [][2]string{
		{"errorCode", "x"}, {"errorMessage", "x"}, {"awsRegion", "x"}, {"arn", "x"}, {"arn", "userName"}, {"requestParameters", "x"},
		{",1", ",1.1E+11"}, {",1", ",#DIV/0!"},
	} {
		edit := strings.NewReplacer(change[:]...).Replace
		if _, caveats, _ := rows(edit(header), edit(cells)); len(caveats) != 1 {
			t.Errorf("%q gives %q", change, caveats)
		}
	}
	b, _, _ := rows("", record.RunTask)
	if c := b.Calls[0]; c.Outcome != model.OutcomeUnknown || c.Launch.Known {
		t.Errorf("a bare row gives %+v", c)
	}
}

func TestRowsThatOmitTheErrorCodeSucceededIfAnotherHasOne(t *testing.T) {
	const plain, throttled = `"a":1`, `"errorCode":"ThrottlingException"`
	for _, test := range []struct {
		members []string
		want    []model.Outcome
	}{
		{[]string{plain, throttled, plain}, []model.Outcome{model.Succeeded, model.Throttled, model.Succeeded}},
		{[]string{plain, plain}, []model.Outcome{model.OutcomeUnknown, model.OutcomeUnknown}},
		{[]string{`"class_uid":6003`}, []model.Outcome{model.Succeeded}},
		{[]string{`"errorCode":"success"`}, []model.Outcome{model.Succeeded}},
	} {
		d := ForMessage()
		for _, members := range test.members {
			var row fields.Row
			row.SetMembers(ecsRecord(members))
			_ = d.Row(&row, 0)
		}
		var got []model.Outcome
		for _, c := range d.Batch().Calls {
			got = append(got, c.Outcome)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%q: got %v, want %v", test.members, got, test.want)
		}
	}
}
