package trail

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
	"sync"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// actionsByLowerName has the actions that the catalogue knows.
var actionsByLowerName = sync.OnceValue(func() map[string]string {
	actions := map[string]string{}
	for _, bucket := range (quotas.Rules{}).Buckets("", "", nil) {
		for _, action := range bucket.Actions {
			actions[strings.ToLower(action)] = action
		}
	}
	return actions
})

var (
	actionLike  = regexp.MustCompile(`^(Associate|Continue|Create|Delete|Deregister|Describe|Disassociate|Discover|Get|List|Put|Register|Start|Stop|Submit|Update)[A-Z][A-Za-z]+$`)
	regionName  = regexp.MustCompile(`\b[a-z]{2}(-gov|-iso[a-z]?)?-[a-z]+-\d\b`)
	accountName = regexp.MustCompile(`\b\d{12}\b`)
)

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// knownAction returns the catalogued action that text names, as DescribeTasks or describe-tasks, if any.
func knownAction(text string) string {
	const longestAction = 4 // words
	parts := wordsOf(strings.ToLower(text))
	for first := range parts {
		for last := min(first+longestAction, len(parts)); last > first; last-- {
			if action, ok := actionsByLowerName()[strings.Join(parts[first:last], "")]; ok {
				return action
			}
		}
	}
	return ""
}

// actionOf finds a series' action. get-metric-statistics labels every series
// CallCount, so then the query's ID or the file's name has to say.
func actionOf(label, id, file string) string {
	parts := wordsOf(label)
	if slices.ContainsFunc(parts, func(word string) bool { return word != "CallCount" && strings.HasSuffix(word, "Count") }) {
		return "" // ThrottleCount, ErrorCount or ResourceCount
	}
	if action := knownAction(label); action != "" {
		return action
	}
	if i := slices.IndexFunc(parts, actionLike.MatchString); i >= 0 {
		if len(parts) == 1 || slices.Contains(parts, "ECS") {
			return parts[i]
		}
		return ""
	}
	if label != "CallCount" && label != id && label != "" {
		return ""
	}
	return cmp.Or(knownAction(id), knownAction(filepath.Base(file)))
}

// series reads one result of get-metric-data, or the output of get-metric-statistics.
func (c *collector) series(text string) error {
	c.familiar = true
	object := gjson.Parse(text)
	label := object.Get("Label").Str
	action := actionOf(label, object.Get("Id").Str, c.name)
	if action == "" {
		c.caveat(fmt.Sprintf("The CloudWatch series %s was skipped: neither its label nor its file's name is an ECS action, such as DescribeTasks.", quote(label)))
		return c.other(otherSeries)
	}
	times, values := object.Get("Timestamps").Array(), object.Get("Values").Array()
	for _, point := range object.Get("Datapoints").Array() {
		times, values = append(times, point.Get("Timestamp")), append(values, point.Get("Sum"))
	}
	if len(times) != len(values) {
		return fmt.Errorf("the series has %s and %s", words.Count(len(times), "timestamp"), words.Count(len(values), "value"))
	}
	target := model.Target{Account: own(accountName.FindString(label)), Region: own(regionName.FindString(label))}
	usage := make([]model.Usage, len(times))
	action = c.intern(action)
	for i, value := range values {
		when, _, err := parseTime(times[i].String())
		calls, notNumber := strconv.ParseFloat(value.String(), 64)
		switch {
		case err != nil:
			return err
		case !value.Exists():
			return errors.New("the series has no Sum; ask for --statistics Sum --period 60")
		case notNumber != nil || math.IsNaN(calls) || calls < 0 || calls > maxCount:
			return fmt.Errorf("%s is not a count of calls", quote(value.String()))
		}
		usage[i] = model.Usage{Target: target, Minute: when.Truncate(time.Minute), Action: action, Calls: int(math.Round(calls))}
	}
	if status := object.Get("StatusCode").Str; status != "" && status != "Complete" {
		c.caveat(fmt.Sprintf("CloudWatch marked the counts of %s as %s, so some minutes may be missing.", action, quote(status)))
	}
	if step := commonStep(usage); step > 1 {
		c.caveat(fmt.Sprintf("The counts of %s are %d minutes apart, and each is taken as one minute's. If the period was longer, export them again with a period of 60.", action, step))
	}
	c.found++
	c.kept += len(usage)
	c.batch.Usage = append(c.batch.Usage, usage...)
	c.flush()
	return nil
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
