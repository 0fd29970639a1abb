package quotas

import "testing"

func TestRegionIn(t *testing.T) {
	for label, want := range map[string]string{
		"111122223333 - eu-west-1 ListTasks CallCount": "eu-west-1",
		"qa-us-east-1: ListTasks":                      "us-east-1",
		"(us-gov-west-1)":                              "us-gov-west-1",
		"eusc-de-east-1":                               "eusc-de-east-1",
		"ap-southeast-12 ListTasks":                    "ap-southeast-12",
		"web-api-1 ListTasks":                          "",
	} {
		if got := RegionIn(label); got != want {
			t.Errorf("RegionIn(%q) = %q, want %q", label, got, want)
		}
	}
}
