package screen

// The keys of the screens that other screens point to. The console's table of screens binds them.
const (
	IncidentsKey = "i"
	LaunchesKey  = "u"
	TrendKey     = "t"
	AccountsKey  = "o"
	DataKey      = "d"
	FindKey      = "f"
	HelpKey      = "?"
)
