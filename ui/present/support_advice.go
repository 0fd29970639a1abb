package present

import (
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// needed says whether a request is worth sending.
func (r *request) needed() Text {
	all := func(holds func(*model.Incident) bool) bool {
		return !slices.ContainsFunc(r.incidents, func(in *model.Incident) bool { return !holds(in) })
	}
	switch {
	case r.belowLimit:
		return say(Warning, "Yes. AWS throttled calls that the limit allows. First make sure that the data has all of the account's calls.")
	case r.needsQuota:
		return say(Warning, "Yes. In a replay of these calls, no change to the callers was enough.")
	case len(r.incidents) == 0:
		return r.neededAhead()
	case all(failsAnyway):
		return say(Muted, "No. The culprit's calls fail, and a higher limit would only let more of them fail.")
	case all(func(in *model.Incident) bool { return in.Scheduler }):
		return say(Muted, "Probably not. The scheduler retries, so tasks only start late. Stagger the deployments first.")
	case all(func(in *model.Incident) bool { return len(in.Remedies) > 0 || in.Scheduler || failsAnyway(in) }):
		return say(Muted, "Probably not. Change the caller first.")
	}
	return say(Muted, "Not known. No change to the callers could be checked.")
}

func failsAnyway(in *model.Incident) bool { return in.CulpritError != nil }

// neededAhead is for a bucket with no incident.
func (r *request) neededAhead() Text {
	b := r.bucket
	room := ""
	if n := Headroom(b); n.Known() && n.Bound == "" {
		room = " The limit holds " + n.String() + " times this traffic."
	}
	switch {
	case b.State == model.StateAtRisk && !b.Observed.Known():
		return say(Warning, "Perhaps. The bucket is at risk, but this data does not show who calls it or what was throttled. CloudTrail's records do.")
	case b.State == model.StateAtRisk:
		return say(Warning, "Not yet. The bucket is at risk, but no throttled call was seen."+room)
	case b.State == model.StateIdle:
		return say(Muted, "No. The bucket had no calls.")
	case b.State == model.StateOK && b.HasLimit():
		return say(Muted, "No. The bucket throttled no call."+room)
	}
	return say(Muted, "Not known. No throttled call was seen, but this data does not show how much room there is.")
}

func (r *request) notes() (notes []Text) {
	b := r.bucket
	note := func(holds bool, text string) {
		if holds {
			notes = append(notes, say(Muted, text))
		}
	}
	others := "The draft leaves out " + words.Count(r.leftOut, "other incident") + " of this bucket"
	note(r.leftOut > 0 && r.needsQuota, others+", for which a higher limit is not advised.")
	note(r.leftOut > 0 && !r.needsQuota, others+", for which a higher limit is advised.")
	note(r.belowLimit && b.Origin == quotas.Override, "The present limit is one that you set. Check that AWS granted it in this account and Region.")
	note(lacksCalls(r.board, b), "The data lacks some of the account's calls, so the real rates may be higher. Read all of them before you ask.")
	note(b.Fit == model.LimitLooksHigher, "The limit may have been raised already. Check it before you ask.")
	note(!r.wantsMore() && !r.belowLimit && Troubled(b.State) && !slices.ContainsFunc(r.incidents, failsAnyway),
		"This data does not show what limit is needed, so the wanted limit is yours to fill in.")
	note(b.ID.CountsTasks() && !r.belowLimit, "Fargate's launch rates are raised in Service Quotas, under AWS Fargate. Request each quota there, and add this text if AWS opens a case.")
	return append(notes, maskNote(r.snapshot, r.board.Target)...)
}
