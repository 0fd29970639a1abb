package screen

import (
	"strings"

	"github.com/headroom/headroom/ui/draw"
)

// Summary is a few lines for an incident channel.
func Summary(s Scene) (title string, facts []draw.Fact) {
	st, verdict := s.headline()
	facts = []draw.Fact{fact("", verdict)}
	if others := troubledBoards(s); len(others) > 0 {
		const named = 5
		var names []draw.Line
		for _, b := range others[:min(len(others), named)] {
			names = append(names, plain(s.Accounts().Name(b.Target)+" "+b.Target.Region+" "+StatusOf(b.State).Word))
		}
		facts = append(facts, fact("Elsewhere", draw.Joined(", ", draw.Joined(", ", names...), andMore(len(others)-named))))
	}
	if list := caveats(s); len(list) > 0 {
		facts = append(facts, fact("Note", draw.Joined(" ", list[0].text, andMore(len(list)-1))))
	}
	if len(s.Snapshot.Boards) == 0 {
		return strings.ToUpper(st.Word), facts
	}
	return s.heading(strings.ToUpper(st.Word)), facts
}
