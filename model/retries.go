package model

import (
	"math"
	"slices"
)

// sdkAttempts is how often the SDKs try a call in all, in their standard mode.
const sdkAttempts = 3

// firstAttempts returns a stream's calls with its retries taken out, as far as they can be told.
// No record marks a retry. They show only in what follows a first throttle: attempts climb, or
// trail on after a burst. Without such a sign every call counts, which errs toward caution.
func (s *stream) firstAttempts() (calls []float64, retrying bool) {
	calls = s.attempts()
	var shares []float64
	const calm = 5 // seconds without a throttle before one counts as a first
	last := -calm - 1
	for i, throttled := range s.throttled {
		if throttled == 0 {
			continue
		}
		if i-last > calm {
			if share, ok := s.shareAfterClimb(calls, i); ok {
				shares = append(shares, share)
			} else if share, ok := s.shareAfterTail(calls, i); ok {
				shares = append(shares, share)
			}
		}
		last = i
	}
	if len(shares) == 0 {
		return calls, false
	}
	return s.discounted(quantile(shares, 0.5)), true
}

// discounted returns the calls in each second if only a share of the throttled ones were new.
func (s *stream) discounted(share float64) []float64 {
	calls := slices.Clone(s.admitted)
	for i, n := range s.throttled {
		calls[i] += share * n
	}
	return calls
}

// shareAfterClimb looks for attempts that rose once throttling began at onset. If they did, it returns
// the share of throttled calls that must have been first attempts for demand to have stayed as it was.
func (s *stream) shareAfterClimb(attempts []float64, onset int) (share float64, ok bool) {
	const settled, until = 3, 13 // seconds after the onset
	if onset == 0 || onset+settled+2 > len(attempts) {
		return 0, false
	}
	before, level := attempts[onset-1], attempts[onset]
	if onset >= 4 && attempts[onset-4] > before/2 {
		before = mean(attempts[onset-4 : onset])
	}
	if before < level/8 {
		level = max(level, attempts[onset+1]) // the traffic began with the throttle, perhaps late in its second
	}
	from, to := onset+settled, min(len(attempts), onset+until)
	for to > from+2 && attempts[to-1] == 0 {
		to--
	}
	admitted, throttled := mean(s.admitted[from:to]), mean(s.throttled[from:to])
	if throttled < 3 || admitted+throttled < 1.3*max(before, level) {
		return 0, false
	}
	demand := before
	if onset < 2 || attempts[onset-2] < before/2 { // that second may have been cut short too
		demand = max(before, s.admitted[onset]+s.throttled[onset]/4)
	}
	return max(0.02, min(1, (demand-admitted)/throttled)), true
}

// shareAfterTail looks for a burst that trails off for seconds after being throttled.
func (s *stream) shareAfterTail(attempts []float64, onset int) (share float64, ok bool) {
	const longest = 120
	usual := 0.0
	if onset > 5 {
		usual = quantile(attempts[max(0, onset-30):onset-3], 0.5)
	}
	end := onset
	for end < len(attempts) && attempts[end] > burstThreshold(usual) {
		end++
	}
	if end == onset || end-onset > longest {
		return 0, false
	}
	burst := attempts[onset:end]
	peak := slices.Max(burst)
	tail := 0
	for burst[len(burst)-1-tail] < 0.7*peak {
		tail++
	}
	// A paced sweep ends in one part-filled second, so one second is no tail.
	if tail < 2 || sum(s.throttled[onset:end-tail]) < sum(burst[len(burst)-tail:])/float64(2*tail) {
		return 0, false
	}
	// A loop that tries until it succeeds winds down in a straight line, where backoff falls away fast.
	straight := mean(burst[len(burst)-tail:]) > peak/4
	if straight && tail >= 4 && s.mostlyRefused(onset, end) {
		return 0, true
	}
	return shareGivenUp(sum(s.throttled[onset+1:end])/sum(burst[1:]), tail), true
}

// mostlyRefused reports whether so few attempts passed that the SDKs' own retries are an unlikely cause.
func (s *stream) mostlyRefused(from, to int) bool {
	return sum(s.throttled[from:to]) > 12*sum(s.admitted[from:to])
}

// shareGivenUp returns the share of throttles that are a call's last attempt, given the share of
// retries refused. The SDKs' three attempts are over in a few seconds; a longer tail takes five.
func shareGivenUp(refused float64, tail int) float64 {
	const margin = 1.1 // a burst taken to be too small would get a fix that fails
	attempts := sdkAttempts
	if tail > 6 {
		attempts = 5
	}
	throttles := 0.0
	for n := range attempts {
		throttles += math.Pow(refused, float64(n))
	}
	return margin * math.Pow(refused, float64(attempts-1)) / throttles
}
