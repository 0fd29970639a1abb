package lookup

// tier is how soon a task is done, first to last.
type tier uint8

const (
	tierNamed       tier = iota // what the user points at
	tierTrouble                 // samples of the minutes that are throttled or at the limit
	tierSpike                   // minutes that stand out
	tierSmall                   // buckets that are not ruled out and cost little
	tierSearch                  // the newest minutes of the usual suspects or, without totals, a page here and there
	tierLaunches                // the launch path, while tasks are starting
	tierUncounted               // what the totals have not reached, in buckets that give no cause for concern
	tierSample                  // a few pages of each large bucket, to show who calls it
	tierRestOfStorm             // the rest of the buckets and services in trouble
	tierLarge                   // the rest of those that are not ruled out, cheapest first
	tierSafe                    // what the totals prove safe
	tierLeftOver                // the rest of the launch path
	tiers
)

// Sizes, in pages. A page takes 0.55 s.
const (
	// urgentPages is a group's allowance in an urgent tier, after which the others get their turn: the samples of a storm.
	urgentPages = (2*sliceCalls+glimpseCalls)/PageSize + 6
	samplePages = 10
	// smallPages is the most that a small bucket costs, besides a page for each of its actions.
	smallPages = 12
	// quietPages is the most that all of ECS costs in a quiet account: half an hour at a call a second.
	quietPages = 40
	// slackPages is how much dearer all of ECS may be than one bucket and still be read in its place.
	slackPages = 6
)
