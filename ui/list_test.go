package ui

import (
	"strings"
	"testing"
)

func TestEveryListFiltersAndSorts(t *testing.T) {
	for _, c := range []struct {
		name        string
		world       world
		open        string
		first, last string // rows, in the first order
		query       string // that only the last matches
		sorts       string // keys that put the last first
	}{
		{"buckets", live, "", "▲ Fargate on-demand", "● Cluster resource read", "listtasks", "s"},
		{"bucket's callers", live, "enter", "traefik-task    ", "deploy-ci (Terraform)  ", "terra", "s"},
		{"callers", live, "c", "traefik-task    ", "deploy-ci (Terraform)  ", "victim", "s"},
		{"incidents", live, "i", "✖ Service read", "✖ Cluster resource read", "cluster-resource", "ssss"},
		{"launches", scalingOut, "u", "● service:web", "○ family:batch", "batch", "s"},
		{"other services", scalingOut, "u", "✖ SSM GetParameters", "○ EC2 Create", "ec2", "s"},
		{"accounts", organisation, "o", "● ok  ", "○ idle  ", "us-west idle", "s"},
		{"trend", live, "t", "▲ prod", "? 999900001111", "!traefik", "s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := func() *driver { return open(t, c.world, Options{Trend: weeks}, 120, 50).press(c.open) }
			start().inOrder(c.first, c.last).press("S").inOrder(c.last, c.first)
			start().press(c.sorts).inOrder(c.last, c.first)
			d := start().press("/" + strings.ReplaceAll(c.query, " ", " space ") + " enter").shows(c.last).lacks(c.first)
			d.press("esc").inOrder(c.first, c.last)
		})
	}
}

func TestAFilterThatMatchesNothingSaysSo(t *testing.T) {
	for key, noun := range map[string]string{"c": "caller", "i": "incident", "u": "row", "o": "account", "t": "bucket"} {
		open(t, scalingOut, Options{Trend: weeks}, 80, 24).press(key + " /zzz enter enter j y").shows("No " + noun + " matches")
	}
}

func TestAListKeepsItsFilterWhileAnotherScreenIsOnShow(t *testing.T) {
	open(t, organisation, Options{}, 80, 24).press("o /staging enter d o").shows("1 of 3 /staging").press("enter").shows("eu-south-2", "(2 of 3)")
}

func TestATextIsFilteredByWholeEntries(t *testing.T) {
	d := open(t, troubled, Options{}, 80, 24).press("d /slow enter").shows("▲ cloudtrail", "would keep up").lacks("cloudwatch ·").lacks("Warnings")
	d.press("esc").shows("cloudwatch ·").press("? /zoom enter").shows("zoom charts in, out").lacks("pause or play")
	d.press("esc esc enter enter /batch enter").shows("2120").lacks("4000").press("/nope").shows("Nothing here matches")
}
