package transport

import (
	"math"

	"hpcsim/sim"
)

// MaxQuanta is the most equal parts in which a transfer is dealt to paths.
const MaxQuanta = 16

// A Dealer deals the parts of a transfer to the candidate paths that they overload least.
type Dealer struct {
	// Measure brings the loads on the first of some paths up to date, before a deal first looks at that.
	Measure func(paths []Path)
	// Loads has an entry for each link of the topology.
	Loads []Load
	// Dealt is the parts that each candidate of the last deal got.
	Dealt []int
	// Room is the load that a link can take. Where interfaces have no limit, any load is an overload.
	Room    float64
	bias    float64
	atLeast []float64 // the overload of each path that has been measured
}

// A Load says how much is asked of a link, as a share of its capacity.
type Load struct {
	Asked float64
	// Weight is the share that one byte a second takes.
	Weight float64
	// Deal is for a Measure that must know whether it has seen the link in this deal.
	Deal int
}

// NewDealer returns a dealer for an idle network.
func NewDealer(f *Fabric) Dealer {
	d := Dealer{Room: 1, bias: f.Bias}
	if f.ByLoad {
		d.Loads = make([]Load, f.Links())
	}
	if f.InjectionBandwidth.Min(f.TransferBandwidth) == sim.Unlimited {
		d.Room = 0
	}
	return d
}

// Evenly gives each path one part.
func (d *Dealer) Evenly(paths []Path) {
	d.Dealt = d.Dealt[:0]
	for range paths {
		d.Dealt = append(d.Dealt, 1)
	}
}

// ByLoad deals a demand in bytes a second, and adds it to the loads. A tie goes to the first path,
// so a transfer stays on its shortest for as long as that has room.
func (d *Dealer) ByLoad(paths []Path, quanta int, demand float64) {
	d.Dealt, d.atLeast = append(d.Dealt[:0], make([]int, len(paths))...), d.atLeast[:0]
	quantum := demand / float64(quanta)
	for range quanta {
		best, least := 0, math.Inf(1)
		for i := 0; i < len(paths) && least > 0; i++ {
			if i == len(d.atLeast) {
				d.atLeast = append(d.atLeast, 0)
				d.Measure(paths[i:])
			}
			// Loads only rise, so a path that has lost by its last overload need not be looked at again.
			if d.atLeast[i] < least*(1-1e-9) {
				d.atLeast[i] = d.overload(paths[i], quantum)
			}
			if d.atLeast[i] < least*(1-1e-9) {
				best, least = i, d.atLeast[i]
			}
		}
		d.Dealt[best]++
		for _, link := range paths[best].Links {
			d.Loads[link].Asked += quantum * d.Loads[link].Weight
		}
	}
}

func (d *Dealer) overload(path Path, quantum float64) (sum float64) {
	for _, link := range path.Links {
		if excess := d.Loads[link].Asked + quantum*d.Loads[link].Weight - d.Room; excess > 0 {
			sum += eighthPower(excess)
		}
	}
	if path.Detour {
		sum *= eighthPower(1 + d.bias)
	}
	return sum
}

// eighthPower makes a path's worst link count most, while a longer path still costs more.
func eighthPower(x float64) float64 {
	x *= x
	x *= x
	return x * x
}

// MainHops returns the length of the path that got most in the last deal.
func (d *Dealer) MainHops(paths []Path) (hops int) {
	most := 0
	for i, path := range paths {
		if d.Dealt[i] > most {
			most, hops = d.Dealt[i], len(path.Links)
		}
	}
	return hops
}
