package trail

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/model"
)

func seconds(from, to int) model.Span {
	return model.Span{From: testStart.Add(time.Duration(from) * time.Second), To: testStart.Add(time.Duration(to) * time.Second)}
}

func numbered(numbers ...int) (all []fixture) {
	for _, n := range numbers {
		all = append(all, fixture{number: n, source: "ec2.amazonaws.com", action: "DescribeSubnets"})
	}
	return all
}

func TestExtentsAreByAccountRegionAndDay(t *testing.T) {
	const day = 86400
	got := readText(t, jsonLines(numbered(9, 3, day))+
		strings.ReplaceAll(jsonLines(numbered(5)), "us-east-1", "us-west-2")+strings.ReplaceAll(jsonLines(numbered(7)), testAccount, "999999999999"))
	want := []model.Extent{
		{Target: recordedTargetOfTests, Span: seconds(3, 10), Records: 2},
		{Target: recordedTargetOfTests, Span: seconds(day, day+1), Records: 1},
		{Target: model.Target{Account: testAccount, Region: "us-west-2"}, Span: seconds(5, 6), Records: 1},
		{Target: model.Target{Account: "999999999999", Region: "us-east-1"}, Span: seconds(7, 8), Records: 1},
	}
	if !slices.Equal(got.Extents, want) {
		t.Errorf("got %v, want %v", got.Extents, want)
	}
	if slices.ContainsFunc(got.batches, func(b model.Batch) bool { return b.Input.Records > 0 && !b.Partial }) {
		t.Error("a batch of records is not Partial")
	}
}

func TestACutOffFileInNoOrderProvesNoTime(t *testing.T) {
	whole := deliveryFile(numbered(60, 0, 60, 20))
	if got := readText(t, strings.TrimSuffix(whole, "]}")).Gaps; !slices.Equal(got, []model.Span{seconds(0, 61)}) {
		t.Errorf("cut off: got %v", got)
	}
	if got := readText(t, whole).Gaps; len(got) > 0 {
		t.Errorf("whole: got %v", got)
	}
}

func TestARunKilledAtAnyByteProvesNoTime(t *testing.T) {
	var file bytes.Buffer
	if err := recording.NewWriter(&file, model.MaskPeople).Write(model.Batch{Calls: recordedCalls()[:2], Covered: seconds(0, 60)}); err != nil {
		t.Fatal(err)
	}
	for length := range file.Len() - 1 {
		for _, b := range readText(t, file.String()[:length]).batches {
			if len(b.Extents) > 0 || !b.Partial && b.Covered != (model.Span{}) {
				t.Fatalf("%d bytes prove %+v", length, b)
			}
		}
	}
}
