package decode

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestWhichActionASeriesCounts(t *testing.T) {
	for _, test := range []struct{ label, id, file, want string }{
		{"DescribeTasks", "m1", "", "DescribeTasks"},
		{"AWS/Usage ECS ListDaemons CallCount", "m1", "", "ListDaemons"},
		{"EC2 DescribeSubnets", "m1", "", ""},
		{"DescribeTasks ThrottleCount", "m1", "", ""},
		{"CallCount", "list_tasks", "describe-tasks.json", "ListTasks"},
		{"CallCount", "", "run-task/describe-tasks.json", "DescribeTasks"},
		{"CPUUtilization", "", "describe-tasks.json", ""},
	} {
		if got := actionOf(test.label, test.id, test.file); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestCounts(t *testing.T) {
	want := []model.Usage{{
		Target: model.Target{Account: "111122223333", Region: "eusc-de-east-1"},
		Minute: time.Date(2026, time.March, 14, 9, 0, 0, 0, time.UTC), Action: "ListTasks", Calls: 7,
	}}
	for _, points := range []string{
		`"Timestamps":["2026-03-14T10:00:00+01:00"],"Values":[7.0]`,
		`"Datapoints":[{"Timestamp":1773478810,"Sum":"7"}]`,
	} {
		text := `{"Label":"111122223333 eusc-de-east-1 ListTasks",` + points + `}`
		if got, err := readSeries(text, ""); !isSeries(text) || err != nil || !slices.Equal(got.Usage, want) || got.Caveats != nil {
			t.Errorf("%s gives %+v, %v", points, got, err)
		}
	}
}

func TestCountsThatCannotBeTrusted(t *testing.T) {
	for points, refused := range map[string]bool{
		`"Timestamps":[1773478800],"Values":[]`:                             true,
		`"Timestamps":[1773478800],"Values":[-1]`:                           true,
		`"Timestamps":["soon"],"Values":[1]`:                                true,
		`"Datapoints":[{"Timestamp":1773478800,"Average":1}]`:               true,
		`"Timestamps":[1773478800],"Values":[1],"StatusCode":"PartialData"`: false,
		`"Timestamps":[1773478800,1773479100,1773479700],"Values":[1,1,1]`:  false,
	} {
		got, err := readSeries(`{"Label":"ListTasks",`+points+`}`, "")
		if (err != nil) != refused || !refused && len(got.Caveats) != 1 {
			t.Errorf("%s gives %+v, %v", points, got, err)
		}
	}
}
