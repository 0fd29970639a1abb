package ui

import "github.com/headroom/headroom/ui/screen"

// screenRow registers a screen.
type screenRow struct {
	key    string // opens it, or closes it if it is on show
	tab    string // its name in the header; empty for none
	help   string // its line on the help screen
	create func(screen.Setup) screen.Screen

	incidentCharts bool // it draws the seconds of incidents, which a snapshot holds only when asked
}

// screenTable has every screen with a key of its own. The first is the main screen.
// To add a screen, write its file in package screen and add its row here.
var screenTable = []screenRow{
	{key: "b", tab: "buckets", help: "buckets (main screen)", create: screen.NewBuckets},
	{key: "c", tab: "callers", help: "callers of all buckets", create: screen.NewCallers},
	{key: screen.IncidentsKey, tab: "incidents", help: "incidents and fixes", create: screen.NewIncidents, incidentCharts: true},
	{key: screen.LaunchesKey, tab: "launches", help: "task launches", create: screen.NewLaunches},
	{key: screen.TrendKey, tab: "trend", help: "trend over weeks", create: screen.NewTrend},
	{key: "p", tab: "plan", help: "plan a job", create: screen.NewPlan},
	{key: screen.AccountsKey, tab: "accounts", help: "accounts and Regions", create: screen.NewAccounts},
	{key: screen.DataKey, tab: "data", help: "data sources, warnings", create: screen.NewData},
	{key: screen.FindKey, help: "find a request or error", create: screen.NewFind},
	{key: screen.HelpKey, create: screen.NewHelp},
}
