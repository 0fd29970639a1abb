package main

import "time"

// The terminal's size. With more columns, the text is too small at the width of a README.
const columns, rows = 120, 36

const (
	foreseen, hit, cured = "Foreseen", "Hit", "Cured"

	warning = "A proxy's sweeps keep growing. headroom forecasts which one will empty the bucket."
)

// story is the first half of docs/demo.md. Its first picture must stand alone, for viewers that do not play animations.
var story = []scene{
	{title: foreseen, caption: warning, until: `throttles in (10|\d)s`, hold: 4 * time.Second},
	{title: foreseen, caption: warning, until: `throttles in [1-3]s`, lead: 2400 * time.Millisecond, hold: shortestFrame},
	{
		title: hit, caption: "The bucket runs dry. headroom names the culprit, the victim and the fix.",
		until: `(?s)had \d+ calls?\s+throttled.*failed\s+for\s+good.*throttling now`, lead: 1600 * time.Millisecond, hold: 5 * time.Second,
	},
	{title: hit, key: "i", caption: "Each fix is tried on a replay of the incident.", until: `With fix 1`, hold: 5 * time.Second},
	{title: cured, key: "F", caption: "The simulated proxy takes the advice, and paces its calls.", until: `fix applied`, hold: 3 * time.Second},
	{
		title: cured, key: ">>", caption: "Faster. The next sweep fits in the bucket.",
		until: `(?s)RECOVERED.*no throttle for [45]\ds`, lead: 4 * time.Second, hold: time.Second,
	},
	{
		title: cured, caption: "The same calls, spread out. None is throttled, and no throttle is forecast.",
		until: `(?s)RECOVERED.*no throttle for 2m[12]\ds`, lead: 4 * time.Second, hold: 5 * time.Second,
	},
}
