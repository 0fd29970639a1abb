package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ecs"

	"github.com/headroom/headroom/quotas"
)

func TestKnownAndNewRegionsPass(t *testing.T) {
	for _, region := range append(quotas.KnownRegions(),
		"us-east-3", "eu-east-1", "ap-southeast-12", "ap-southwest-1", "us-northeast-1", "nz-north-1", "uk-west-1", "xx-future-1", "us-test-1",
		"cn-south-1", "us-gov-central-1", "us-isoc-east-1", "eusc-fr-east-1", " US-Gov-West-1 ",
	) {
		if got, err := ParseRegion(region); err != nil || got != strings.ToLower(strings.TrimSpace(region)) {
			t.Errorf("%q: got %q, %v", region, got, err)
		}
	}
}

func TestAMistypedRegionGetsTheOneThatWasMeant(t *testing.T) {
	for meant, slips := range map[string][]string{
		"us-east-1":      {"us-east-1a", "useast1", "us_east_1", "us east 1", "us-east-01", "us-east", "us-esat-1", "us-eas-1", "su-east-1", "use-east-1", "us-east-1-bos-1a", "us-east-1.", "us--east-1", "us–east–1"},
		"eu-west-1":      {"eu-west1", "euwest-1", "ue-west-1", "eu-wset-1", "eu-west-l"},
		"eu-central-2":   {"eu-cental-2", "eu-centre-2"},
		"ap-southeast-2": {"ap-south-east-2", "ap-souteast-2", "ap-southeast-2c"},
		"us-gov-west-1":  {"us-govwest-1", "us-gvo-west-1", "us-gov-west-1b", "usgov-west-1"},
		"cn-north-1":     {"cn-north1"}, "us-isob-east-1": {"us-isob-east-1a"}, "eusc-de-east-1": {"eusc-de-east1", "eu-sc-de-east-1"},
		"nz-north-1": {"nz-north-1a"},
	} {
		for _, slip := range slips {
			if _, err := ParseRegion(slip); err == nil || !strings.Contains(err.Error(), `did you mean "`+meant+`"`) {
				t.Errorf("%q: got %v, want %s", slip, err, meant)
			}
		}
	}
	for _, text := range []string{"", "-", "--1", "virginia", "europe-west1", "global", "1", "use1-az1"} {
		if _, err := ParseRegion(text); err == nil {
			t.Errorf("%q passes", text)
		}
	}
}

func TestEveryActionOfTheSDKIsKnown(t *testing.T) {
	for method := range reflect.TypeFor[*ecs.Client]().Methods() {
		if method.Name != "Options" && !slices.Contains(quotas.KnownActions(), method.Name) {
			t.Errorf("%s is not known, so it works only as AWS spells it", method.Name)
		}
	}
}

func TestNamesAreTakenAsPeopleTypeThem(t *testing.T) {
	got, err := load(t, `
[[limits]]
account = "0111-2222-3333"
bucket = "Tag-Read"
limit = "5/1"
[[buckets]]
id = "sets"
limit = "5/1"
actions = ["ecs:createtaskset"]
[actions]
"ecs:DescribeTaskSets" = "service-read"
describetasksets = "SERVICE-READ"
"ECS:LISTTASKS" = "sets"
"ecs:DescribeWidgets" = "sets"`)
	if err != nil {
		t.Fatal(err)
	}
	rules, actions := got.Rules, map[string]quotas.ID{"DescribeTaskSets": "service-read", "ListTasks": "sets", "DescribeWidgets": "sets"}
	if rules.Config[0].Account != "011122223333" || rules.Config[0].ID != "tag-read" ||
		!slices.Equal(rules.Extra[0].Actions, []string{"CreateTaskSet"}) || !reflect.DeepEqual(rules.Actions, actions) {
		t.Errorf("got %+v", rules)
	}
}

func TestAMistakeSaysWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{
		"[actions]\nDescribeTaskSet = 'tag-read'":                  `line 2: "DescribeTaskSet" is not an action of ECS (did you mean "DescribeTaskSets"?)`,
		"[actions]\ndescribewidgets = 'tag-read'":                  "line 2: " + `"describewidgets" is not an action of ECS that headroom knows`,
		"[actions]\n\n'ec2:Describe *' = 'tag-read'":               "line 3: ",
		"[actions]\nRunTask = 'tag-read'\nruntask = 'tag-modify'":  "line 3: RunTask is assigned to both",
		"[actions]\necs:RunTask = 'tag-read'":                      `line 2: not valid TOML: a key with a colon needs quotes, as in "ecs:RunTask"`,
		"[[buckets]]\nid='a'\nlimit='1/1'\nactions=['RunTasks']":   `line 4: "RunTasks" is not an action`,
		"\nregions = 'us-east-1'":                                  "line 2: regions takes a list of texts",
		"\nregions = ['eu-west1']":                                 `line 2: "eu-west1" is not a Region (did you mean "eu-west-1"?)`,
		"sources = ['sqs:https://sqs.eu-west1.amazonaws.com/1/q']": `did you mean "eu-west-1"`,
		"\nRedact = 'yes'":                                         "line 2: Redact takes true or false",
		"\nhistory_days = '7'":                                     "line 2: history_days takes a number",
		"tz = “UTC”":                                               "curly quote",
		"\ntz = Europe/Berlin":                                     "tz takes text in quotes",
		"[[limits]]\n[[limits]]\n\naccount = 111122223333":         "line 4: account takes text in quotes",
		"[[limits]]\nbucket = 'tag-read'\nlimit = '0x10p0/1'":      "line 3: limit",
		"[[limits]]\neks_only = true":                              "eks_only belongs above the first [table]",
		"[aliases]\na = 'b'\njane.doe = 'c'":                       `line 3: the key that begins with "jane" has a dot`,
		"\n[[aliases]]\na = 'b'":                                   "line 2: aliases takes lines of",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNoValueUnderAnyKeyShowsGoTypes(t *testing.T) {
	jargon := regexp.MustCompile(`float\d|int\d|\[\]\w|map\[|\b(config|quotas|strconv|toml|time)\.\w|struct|interface|slice|\bbool\b|64-bit|Parse|decode|%!`)
	forms := []string{"[KEY]", "[[KEY]]", "[KEY.a]\nb = 1", "[[KEY.a]]", "KEY.a.b = 1", "[KEY]\n[[KEY]]", "[[KEY]]\n[KEY]", "KEY = []\n[[KEY]]"}
	for _, value := range []string{"1", "1.5", "1e999", "99999999999999999999", "9007199254740993", "007", "true", "yes", `"a"`, "“a”", "2026-03-14", "09:00:00", "[1]", `["a"]`, "[[]]", "[{a=1}]", "{}", "{a=1}", ""} {
		forms = append(forms, "KEY = "+value)
	}
	for _, table := range []string{"", "[[limits]]\n", "[limits]\n", "[[buckets]]\n", "[actions]\n", "[aliases]\n", "[tools]\n"} {
		for _, key := range keys(reflect.TypeFor[file]()) {
			for _, form := range forms {
				text := table + strings.ReplaceAll(form, "KEY", key)
				if _, err := parse([]byte(text)); err != nil && (jargon.MatchString(err.Error()) || !strings.HasPrefix(err.Error(), "line ")) {
					t.Errorf("%q: %v", text, err)
				}
			}
		}
	}
}
