package pim

import (
	"fmt"
	"math/bits"
	"sort"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// disabledDPUs are those that the library never hands out, as it does with the faulty ones of a real server.
type disabledDPUs struct {
	named []int
	drawn int
	// byRank has a bit for each, named or drawn.
	byRank map[int]uint64
}

func (c *Config) readDisabled(keys *settings.Table) {
	const most, usualSeed = maxRanks * DPUsPerRank, 1
	named := settings.List(settings.Int("disabled_dpus", "DPUs that cannot be allocated, each as 64 × its rank + its place there").AtLeast(0).AtMost(most - 1)).Read(keys)
	drawn := settings.Int("random_disabled_dpus", "how many more are disabled, drawn by the seed").Default(0).AtLeast(0).AtMost(most).Read(keys)
	if !keys.OK() {
		return
	}
	all, seen := c.Ranks*DPUsPerRank, map[int]bool{}
	for _, number := range named {
		if number >= all {
			keys.Reject("disabled_dpus", fmt.Sprintf("names DPU %d, and dpu_ranks = %d gives only %d", number, c.Ranks, all), fmt.Sprintf("use numbers from 0 to %d, or more dpu_ranks", all-1))
			return
		}
		seen[number] = true
	}
	if left := all - len(seen); left == 0 {
		keys.Reject("disabled_dpus", fmt.Sprintf("names all the %d DPUs", all), "leave at least one")
	} else if drawn >= left {
		keys.Reject("random_disabled_dpus", fmt.Sprintf("cannot be %d: that leaves none of the %d DPUs", drawn, left), fmt.Sprintf("use at most %d, or more dpu_ranks", left-1))
	} else {
		c.disabled = disabledDPUs{named: named, drawn: drawn}.draw(all, usualSeed)
	}
}

func (d disabledDPUs) draw(all int, seed int64) disabledDPUs {
	d.byRank = map[int]uint64{}
	disable := func(number int) (fresh bool) {
		rank, bit := number/DPUsPerRank, uint64(1)<<(number%DPUsPerRank)
		fresh = d.byRank[rank]&bit == 0
		d.byRank[rank] |= bit
		return fresh
	}
	for _, number := range d.named {
		disable(number)
	}
	for random, left := sim.NewStream(seed, "disabled DPUs", 0), d.drawn; left > 0; {
		if disable(random.IntN(all)) {
			left--
		}
	}
	return d
}

// WithSeed returns the server with its `random_disabled_dpus` drawn by a seed, in place of 1. Nil stays nil.
func (c *Config) WithSeed(seed int64) *Config {
	if c == nil {
		return nil
	}
	seeded := *c
	seeded.disabled = c.disabled.draw(c.Ranks*DPUsPerRank, seed)
	return &seeded
}

func (c *Config) isDisabled(rank, place int) bool { return c.disabled.byRank[rank]>>place&1 == 1 }

func (c *Config) usableIn(rank int) int {
	return DPUsPerRank - bits.OnesCount64(c.disabled.byRank[rank])
}

// DPUs returns the number of DPUs in the server that are not disabled.
func (c *Config) DPUs() (usable int) {
	for rank := range c.Ranks {
		usable += c.usableIn(rank)
	}
	return usable
}

// take returns the ranks that an allocation gets if those from first on are free, and whether they are enough.
func (c *Config) take(first, dpus int) (ranks []int, enough bool) {
	for rank := first; rank < c.Ranks && dpus > 0; rank++ {
		if usable := c.usableIn(rank); usable > 0 {
			ranks, dpus = append(ranks, rank), dpus-usable
		}
	}
	return ranks, dpus <= 0
}

// RanksFor returns how many ranks an allocation of some DPUs takes on an idle server.
func (c *Config) RanksFor(dpus int) int {
	ranks, _ := c.take(0, dpus)
	return len(ranks)
}

// DPUsEach returns the most DPUs that each of some hosts of one server can allocate. It is 0 if
// there is not a rank for each.
func (c *Config) DPUsEach(hosts int) int {
	return sort.Search(c.DPUs(), func(fewer int) bool {
		next := 0
		for range hosts {
			ranks, enough := c.take(next, fewer+1)
			if !enough {
				return true
			}
			next = ranks[len(ranks)-1] + 1
		}
		return false
	})
}
