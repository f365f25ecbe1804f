package flow

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

// The oracle is the naive solver, given what each flow has left at the moment of the change as a problem of its own.
func TestChangingOrCuttingALinkUnderWay(t *testing.T) {
	for seed := range int64(400) {
		p, random := randomProblem(seed, 6, 12), sim.NewStream(seed, "change", 0)
		for i := range p.transfers {
			p.transfers[i].start = 0
		}
		at, changed, factor, cuts := 0.1+random.Float64(), Link(random.IntN(3)), 0.1+3*random.Float64(), seed%2 == 0
		left, want := p.naiveLeftAt(at)
		after, indexes := problem{capacities: append([]sim.Rate{}, p.capacities...)}, []int{}
		after.capacities[changed] *= sim.Rate(factor)
		const scale = 1e6 // so that parts of a byte are kept
		for i := range after.capacities {
			after.capacities[i] *= scale
		}
		wantLeft := 0.0
		for i, d := range p.transfers {
			crosses := false
			for _, use := range d.uses {
				crosses = crosses || use.Link == changed
			}
			if left[i] > 0 && cuts && crosses {
				want[i], wantLeft = at, wantLeft+left[i]
			} else if left[i] > 0 {
				after.transfers, indexes = append(after.transfers, demand{0, sim.Bytes(left[i] * scale), d.uses}), append(indexes, i)
			}
		}
		for j, finish := range after.naiveFinishes() {
			want[indexes[j]] = at + finish
		}

		var engine sim.Engine
		network, got, gotLeft := New(&engine, 0), make([]float64, len(want)), 0.0
		network.AddLinks(len(p.capacities), func(i int) sim.Rate { return p.capacities[i] })
		network.OnCut(func(_ sim.Event, bytes float64) { gotLeft += bytes })
		engine.At(sim.Seconds(at), sim.EventFunc(func() {
			if cuts {
				network.Cut(changed)
			} else {
				network.SetCapacity(changed, p.capacities[changed]*sim.Rate(factor))
			}
		}))
		for i, d := range p.transfers {
			network.Start(0, d.size, d.uses, sim.EventFunc(func() { got[i] = engine.Now().Seconds() }))
		}
		require.NoError(t, engine.Run(context.Background()))
		require.InEpsilonSlice(t, want, got, 1e-6, "seed %d", seed)
		require.InDelta(t, wantLeft, gotLeft, 1e-2, "seed %d", seed)
	}
}

// naiveLeftAt returns the bytes that flows which start at 0 have left at some time, and when the others ended.
func (p problem) naiveLeftAt(at float64) (left, finishes []float64) {
	finishes = p.naiveFinishes()
	for _, d := range p.transfers {
		left = append(left, float64(d.size))
	}
	for now := 0.0; now < at; {
		var active []int
		next := at
		for i, finish := range finishes {
			if finish > now {
				active, next = append(active, i), min(next, finish)
			}
		}
		for i, rate := range p.naiveRates(active) {
			if left[i] -= rate * (next - now); finishes[i] == next {
				left[i] = 0
			}
		}
		now = next
	}
	return left, finishes
}
