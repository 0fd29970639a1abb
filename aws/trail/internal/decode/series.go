package decode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/record"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var (
	actionLike  = regexp.MustCompile(`^(Associate|Continue|Create|Delete|Deregister|Describe|Disassociate|Discover|Get|List|Put|Register|Start|Stop|Submit|Update)[A-Z][A-Za-z]+$`)
	accountName = regexp.MustCompile(`\b\d{12}\b`)
)

// actionOf finds a series' action. get-metric-statistics labels every series
// CallCount, so then the query's ID or the file's name has to say.
func actionOf(label, id, file string) string {
	parts := printed.Words(label)
	if slices.ContainsFunc(parts, func(word string) bool { return word != "CallCount" && strings.HasSuffix(word, "Count") }) {
		return "" // ThrottleCount, ErrorCount or ResourceCount
	}
	if action := printed.ActionIn(label); action != "" {
		return action
	}
	if i := slices.IndexFunc(parts, actionLike.MatchString); i >= 0 {
		if len(parts) == 1 || slices.Contains(parts, "ECS") {
			return strings.Clone(parts[i])
		}
		return ""
	}
	if label != "CallCount" && label != id && label != "" {
		return ""
	}
	return cmp.Or(printed.ActionIn(id), printed.ActionIn(filepath.Base(file)))
}

// series is one metric's counts, as CloudWatch's get-metric-data and get-metric-statistics print them.
// It shares no memory with the text that it was read from.
type series struct {
	Action  string // empty if the metric is no count of an ECS action
	Usage   []model.Usage
	Caveats []string
}

// isSeries reports whether a JSON object is one result of get-metric-data, or the output of get-metric-statistics.
func isSeries(object string) bool {
	return gjson.Get(object, "Timestamps").IsArray() || gjson.Get(object, "Datapoints").IsArray()
}

// readSeries reads such an object, from the file of that name.
func readSeries(text, file string) (s series, err error) {
	object := gjson.Parse(text)
	label := object.Get("Label").Str
	if s.Action = actionOf(label, object.Get("Id").Str, file); s.Action == "" {
		s.warn("has a CloudWatch series, %s, that was skipped because it names no ECS action. "+
			"If it counts ECS calls, put the action in its label or in the name of the file, as in DescribeTasks.json.", printed.Quote(label))
		return s, nil
	}
	times, values := object.Get("Timestamps").Array(), object.Get("Values").Array()
	for _, point := range object.Get("Datapoints").Array() {
		times, values = append(times, point.Get("Timestamp")), append(values, point.Get("Sum"))
	}
	if len(times) != len(values) {
		return series{}, fmt.Errorf("a CloudWatch series has %s but %s. Export it again", words.Count(len(times), "timestamp"), words.Count(len(values), "value"))
	}
	target := model.Target{Account: strings.Clone(accountName.FindString(label)), Region: quotas.RegionIn(label)}
	for i, value := range values {
		u := model.Usage{Target: target, Action: s.Action}
		if u.Minute, u.Calls, err = pointOf(times[i], value); err != nil {
			return series{}, err
		}
		s.Usage = append(s.Usage, u)
	}
	if status := object.Get("StatusCode").Str; status != "" && status != "Complete" {
		s.warn("has counts of %s that CloudWatch marked as %s, so some minutes may be missing. Export them again, with every page.", s.Action, printed.Quote(status))
	}
	if step := commonStep(s.Usage); step > 1 {
		s.warn("has counts of %s that are %d minutes apart. headroom assumes that each is for one minute. "+
			"If the period was longer, export them again with --period 60.", s.Action, step)
	}
	return s, nil
}

func (s *series) warn(format string, values ...any) {
	s.Caveats = append(s.Caveats, fmt.Sprintf(format, values...))
}

func pointOf(stamp, sum gjson.Result) (minute time.Time, calls int, err error) {
	when, _, err := printed.Time(stamp.String())
	number, notNumber := strconv.ParseFloat(sum.String(), 64)
	switch {
	case err != nil:
	case !sum.Exists():
		err = errors.New("a CloudWatch series has no Sum. Export it again with --statistics Sum --period 60")
	case notNumber != nil || math.IsNaN(number) || number < 0 || number > record.MaxCount:
		err = fmt.Errorf("%s is not a count of calls. Export the CloudWatch series again", printed.Quote(sum.String()))
	}
	return when.Truncate(time.Minute), int(math.Round(number)), err
}

// commonStep returns the most minutes that divide every gap between counts, or 0 if there are too few to say.
func commonStep(usage []model.Usage) (step int) {
	if len(usage) < 3 {
		return 0
	}
	for _, u := range usage {
		for gap := int(u.Minute.Sub(usage[0].Minute).Abs() / time.Minute); gap != 0; {
			step, gap = gap, step%gap
		}
	}
	return step
}
