package faults

import (
	"fmt"
	"math"

	"hpcsim/internal/base/splitmix"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// noise interrupts each rank once in every period. When is a pure function of the seed and the
// rank, so it does not depend on what the rank does.
type noise struct {
	period, duration    sim.Time
	drawn, synchronised bool
	seed                uint64
}

func readNoise(keys *settings.Table, seed int64) noise {
	n := noise{
		duration:     settings.Duration("duration", "of one interruption of a rank by the operating system").Default(0).Read(keys),
		period:       settings.Duration("period", "in which each rank is interrupted once").Default(10 * sim.Millisecond).AtLeast(sim.Nanosecond).Read(keys),
		drawn:        settings.Choice("kind", "whether it comes at the same moment of each period, or at one drawn anew", "periodic", "random").Default("periodic").Read(keys) == "random",
		synchronised: settings.Bool("synchronised", "whether all ranks are interrupted together").Default(false).Read(keys),
		seed:         sim.NewStream(seed, "noise", 0).Uint64(),
	}
	if !keys.Given("duration") {
		keys.Unused("without `duration`", "period", "kind", "synchronised")
	} else if n.duration >= n.period {
		keys.Reject("duration", fmt.Sprintf("cannot be %v: it must be shorter than the period, %v", n.duration, n.period), "shorten it, or raise noise.period")
	}
	return n
}

// NoiseShare returns the share of the time in which at least one of some ranks is interrupted, in the mean over all seeds.
func (of privatePlan) NoiseShare(ranks int) float64 {
	if of.Owner == nil {
		return 0
	}
	n := of.Owner.noise
	if n.synchronised {
		ranks = 1
	}
	return 1 - math.Pow(1-float64(n.duration)/float64(n.period), float64(ranks))
}

// A rank's periods are shifted by its phase, and the interruption of each lies wholly within it.
type rankNoise struct {
	noise
	hash uint64
}

func (n noise) of(rank int) (r rankNoise, phase sim.Time) {
	if n.synchronised {
		rank = 0
	}
	r = rankNoise{n, splitmix.Mix(n.seed + uint64(rank)*splitmix.Gamma)}
	return r, sim.Time(r.hash % uint64(n.period))
}

// start returns where the interruption begins within a period.
func (r rankNoise) start(period sim.Time) sim.Time {
	if !r.drawn {
		return 0
	}
	return sim.Time(splitmix.Mix(r.hash+uint64(period+1)*splitmix.Gamma) % uint64(r.period-r.duration))
}

// stolen returns how much later some work ends than it would without noise. Even no work waits for
// an interruption to end.
func (n noise) stolen(rank int, now, work sim.Time) sim.Time {
	if n.duration == 0 {
		return 0
	}
	r, phase := n.of(rank)
	free, period, within := n.period-n.duration, now.Add(phase)/n.period, now.Add(phase)%n.period
	// Counted from the start of the present period: the time taken so far, and the free time by the end of the work.
	taken := min(max(within-r.start(period), 0), n.duration)
	needed := (within - taken).Add(work)
	last, rest := needed/free, needed%free
	if work > 0 && rest == 0 {
		last, rest = last-1, free
	}
	all := n.duration.Times(int(last))
	if start := r.start(period + last); rest > start || rest == start && work == 0 {
		all = all.Add(n.duration)
	}
	return all - taken
}
