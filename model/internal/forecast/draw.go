package forecast

import (
	"math"
	"math/rand/v2"

	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// normal draws from a bell curve without its far tails, or returns its middle when there is no chance.
func normal(chance *rand.Rand, deviation float64) float64 {
	if chance == nil || deviation == 0 {
		return 0
	}
	return deviation * max(-2.5, min(2.5, chance.NormFloat64()))
}

func hasLoad(l load.Load) bool { return l.Rate > 0 || l.Slope > 0 || len(l.Wave) > 0 }

// addLoad adds a draw of a load's rate in each second, and its variance if that is wanted.
func addLoad(rates, variances []float64, l load.Load, chance *rand.Rand) {
	rate, slope, phase := l.Rate+normal(chance, l.RateError), l.Slope+normal(chance, l.SlopeError), 0
	if len(l.Wave) > 0 && !l.Periodic && chance != nil {
		phase = chance.IntN(len(l.Wave))
	}
	for i := range rates {
		r := max(0, rate+slope*(float64(i)+0.5))
		if len(l.Wave) > 0 {
			r = l.Wave[(phase+i/load.WaveStep)%len(l.Wave)]
		}
		rates[i] += r
		if variances != nil {
			variances[i] += r * l.Dispersion
		}
	}
}

func (p *player) drawLoads(chance *rand.Rand) {
	for cost := range p.costs {
		clear(p.rates[cost])
		clear(p.variances[cost])
	}
	for i, c := range p.Callers {
		if hasLoad(c.Load) {
			addLoad(p.rates[p.costOf[i]], p.variances[p.costOf[i]], c.Load, chance)
		}
	}
	for cost, variances := range p.variances {
		for i, variance := range variances {
			if variance > 0 {
				p.rates[cost][i] += math.Sqrt(variance) * chance.NormFloat64()
			}
		}
	}
}

// drawJobs returns the jobs of one future or, with no chance, those that are due.
func (p *player) drawJobs(chance *rand.Rand) (pulses []pulse) {
	for i, c := range p.Callers {
		for timer, t := range c.Work.Timers {
			// A few runs may be no timer at all.
			runs := float64(c.Sweeps[timer].Runs)
			if !t.Stopped && (chance == nil || chance.Float64() > 2.5/(runs*runs*runs)) {
				pulses = p.drawSweep(pulses, pulse{caller: i, timer: timer}, chance)
			}
		}
		for k, j := range c.Work.Jobs {
			if j.Unfinished {
				pulses = p.drawRest(pulses, i, k, chance)
			}
		}
	}
	for _, o := range p.occasions {
		if chance == nil {
			break
		}
		// One that began a little before the end of the past would have been seen, so none reaches in from there.
		for at := chance.ExpFloat64() / o.rate; at < float64(p.seconds); at += chance.ExpFloat64() / o.rate {
			scale := math.Exp(normal(chance, o.unlike))
			for _, j := range o.pulses {
				j.from, j.to, j.calls = at+j.from, at+j.from+(j.to-j.from)*scale, j.calls*scale
				pulses = append(pulses, j)
			}
		}
	}
	return pulses
}

// drawRest adds what is left of a job that is still running.
func (p *player) drawRest(pulses []pulse, caller, job int, chance *rand.Rand) []pulse {
	c := p.Callers[caller]
	j, run := c.Work.Jobs[job], c.Runs[job]
	rest := pulse{caller: caller, timer: j.Timer, workers: j.Workers, replica: j.Replica}
	if j.Timer != work.NoTimer {
		rest.calls = c.Work.Timers[j.Timer].Calls - float64(j.Calls)
		rest.to = rest.calls / j.Pace
	} else {
		// With nothing known of its size, it is as likely to be at any point of its course.
		done := 0.5
		if chance != nil {
			done = 1 - chance.Float64()
		}
		began, _ := p.stormBefore(run.From)
		rest.to = min(float64(p.seconds), float64(run.To-began)*(1-done)/done)
		rest.calls = rest.to * j.Pace
	}
	if rest.calls < 1 {
		return pulses
	}
	return append(pulses, rest)
}

// drawSweep adds a timer's jobs.
func (p *player) drawSweep(pulses []pulse, j pulse, chance *rand.Rand) []pulse {
	c := p.Callers[j.caller]
	t, s := c.Work.Timers[j.timer], c.Sweeps[j.timer]
	j.workers, j.replica = s.Latest.Workers, s.Latest.Replica
	latest := s.Due - float64(p.Past)
	period := max(1, t.Period+normal(chance, s.PeriodError))
	calls, growth := t.Calls+normal(chance, s.CallsError), t.Growth+normal(chance, s.GrowthError)
	// Smoothing the sizes seen lets the next be one that was not, and shrinking them keeps their spread.
	const smoothing = 0.3
	spread := math.Sqrt(max(0, meanSquare(s.Ratios)-math.Pow(stats.Mean(s.Ratios), 2)))
	for due := latest + period + normal(chance, s.DueError); due-2*t.Jitter < float64(p.seconds); due += period {
		j.calls = calls + growth*(due-latest)
		if chance != nil {
			j.calls *= 1 + (s.Ratios[chance.IntN(len(s.Ratios))]-1+normal(chance, smoothing*spread))/math.Hypot(1, smoothing)
			j.calls += normal(chance, runNoise(j.calls))
		}
		stray := normal(chance, t.Jitter)
		if t.FixedDelay {
			due, stray = due+stray, 0
		}
		if j.from = max(0, due+stray); j.calls >= 1 { // one that is overdue comes now
			j.to = j.from + j.calls/s.Latest.Pace
			pulses = append(pulses, j)
		}
	}
	return pulses
}

// runNoise is how many calls' worth two runs of one size differ by, through their timing within seconds.
func runNoise(calls float64) float64 { return 0.005 * max(0, calls) }

func meanSquare(values []float64) (mean float64) {
	for _, v := range values {
		mean += v * v / float64(len(values))
	}
	return mean
}
