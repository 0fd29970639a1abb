package main

import "time"

// The terminal's size. With more columns, the text is too small at the width of a README.
const columns, rows = 120, 32

var story = []scene{
	{title: "Foreseen", caption: "A proxy's sweeps are growing.", until: `AT RISK`, hold: 4 * time.Second},
	{title: "Hit", caption: "The bucket runs dry.", until: `THROTTLED  Service`, lead: 6 * time.Second, hold: 4 * time.Second},
	{title: "Cured", key: "x", caption: "Sweep", until: `again in 5s`, lead: 6 * time.Second, hold: 4 * time.Second},
}
