package flow

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/sim"
)

type demand struct {
	start sim.Time
	size  sim.Bytes
	uses  []Use
}

type problem struct {
	capacities []sim.Rate
	transfers  []demand
}

// randomProblem draws from few distinct values half of the time, because ties are the hard case.
func randomProblem(seed int64, links, flows int) problem {
	random := sim.NewStream(seed, "problem", 0)
	coarse := random.IntN(2) == 0
	draw := func(scale float64) float64 {
		if coarse {
			return scale * float64(1+random.IntN(2)) / 2
		}
		return scale * math.Pow(100, -random.Float64())
	}
	var p problem
	for range links {
		p.capacities = append(p.capacities, sim.Rate(draw(1e6)))
	}
	fractional, staggered := random.IntN(2) == 0, random.IntN(2) == 0
	for range flows {
		t := demand{size: sim.Bytes(draw(1e6))}
		if staggered {
			t.start = sim.Seconds(draw(2))
		}
		for range 1 + random.IntN(5) {
			use := Use{Link(random.IntN(1 + random.IntN(links))), 1}
			if fractional {
				use.Share = draw(1)
			}
			t.uses = append(t.uses, use)
		}
		p.transfers = append(p.transfers, t)
	}
	return p
}

// simulate returns the finish times in seconds. It calls inspect after every repair that follows a finish.
func (p problem) simulate(tolerance float64, inspect func(*Network), prepare ...func(*Network)) ([]float64, error) {
	var engine sim.Engine
	network := New(&engine, tolerance)
	for _, change := range prepare {
		change(network)
	}
	network.AddLinks(len(p.capacities), func(i int) sim.Rate { return p.capacities[i] })
	finishes := make([]float64, len(p.transfers))
	for i, t := range p.transfers {
		network.Start(t.start, t.size, t.uses, sim.EventFunc(func() {
			finishes[i] = engine.Now().Seconds()
			engine.AtInstantEnd(sim.EventFunc(func() { inspect(network) }))
		}))
	}
	return finishes, engine.Run(context.Background())
}

// naiveRates is textbook progressive filling over all the active flows.
func (p problem) naiveRates(active []int) map[int]float64 {
	rates := map[int]float64{}
	for len(rates) < len(active) {
		used, shares := make([]float64, len(p.capacities)), make([]float64, len(p.capacities))
		for _, i := range active {
			for _, use := range p.transfers[i].uses {
				if rate, fixed := rates[i]; fixed {
					used[use.Link] += use.Share * rate
				} else {
					shares[use.Link] += use.Share
				}
			}
		}
		tightest, level := Link(-1), math.Inf(1)
		for l, s := range shares {
			if x := (float64(p.capacities[l]) - used[l]) / s; s > 0 && x < level {
				tightest, level = Link(l), x
			}
		}
		for _, i := range active {
			for _, use := range p.transfers[i].uses {
				if _, fixed := rates[i]; !fixed && use.Link == tightest {
					rates[i] = level
				}
			}
		}
	}
	return rates
}

func (p problem) naiveFinishes() []float64 {
	finishes, moved := make([]float64, len(p.transfers)), make([]float64, len(p.transfers))
	for now := 0.0; ; {
		var active []int
		next := math.Inf(1)
		for i, t := range p.transfers {
			if start := t.start.Seconds(); start > now {
				next = min(next, start)
			} else if finishes[i] == 0 {
				active = append(active, i)
			}
		}
		rates, due := p.naiveRates(active), map[int]float64{}
		for i, rate := range rates {
			due[i] = now + (float64(p.transfers[i].size)-moved[i])/rate
			next = min(next, due[i])
		}
		if math.IsInf(next, 1) {
			return finishes
		}
		for i, rate := range rates {
			moved[i] += rate * (next - now)
			if due[i] == next {
				finishes[i] = next
			}
		}
		now = next
	}
}

// unfairness checks the defining condition from the flows alone, and describes the first breach.
func unfairness(n *Network, tolerance float64) string {
	const rounding = 1e-9
	var flows []*flow
	for id := range n.count {
		if l := n.state(id).inSolver; l != nil && l.group != nil {
			for _, m := range l.group.members {
				flows = append(flows, m.Item)
			}
		}
	}
	load, fastest := map[*link]float64{}, map[*link]float64{}
	for _, f := range flows {
		for _, h := range f.hops {
			load[h.link] += h.share * f.weight() * f.group.rate
			fastest[h.link] = max(fastest[h.link], f.group.rate)
		}
	}
	for _, f := range flows {
		bottlenecked := false
		for _, h := range f.hops {
			fill := load[h.link] / h.link.capacity
			if fill > 1+rounding {
				return fmt.Sprintf("a link is filled to %v", fill)
			}
			bottlenecked = bottlenecked || fill >= 1-tolerance-rounding && fastest[h.link] <= f.group.rate*(1+tolerance+rounding)
		}
		if !bottlenecked {
			return "a flow has no bottleneck"
		}
	}
	return ""
}

func drawProblem(t *rapid.T, maxLinks, maxFlows int) problem {
	return randomProblem(rapid.Int64().Draw(t, "seed"), rapid.IntRange(1, maxLinks).Draw(t, "links"), rapid.IntRange(1, maxFlows).Draw(t, "flows"))
}

func TestFinishTimesMatchNaiveSolver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			p := drawProblem(t, 30, 60)
			got, err := p.simulate(0, func(*Network) {})
			require.NoError(t, err)
			require.InEpsilonSlice(t, p.naiveFinishes(), got, 1e-7)
		}
	})
}

func TestEveryFlowKeepsABottleneckAndNoLinkOverflows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 100, 200)
		for _, tolerance := range []float64{0, 1e-4, 0.01, 0.2, 0.5} {
			_, err := p.simulate(tolerance, func(n *Network) { require.Empty(t, unfairness(n, tolerance), "tolerance %v", tolerance) })
			require.NoError(t, err)
		}
	})
}

func TestByHand(t *testing.T) {
	cases := map[string]struct {
		problem
		want []float64
	}{
		"half of a flow on each of two links doubles its rate": {
			problem{[]sim.Rate{100, 100}, []demand{{0, 400, []Use{{0, 0.5}, {1, 0.5}}}}}, []float64{2}},
		"a late flow halves the rate of an early one": {
			problem{[]sim.Rate{100}, []demand{{0, 200, []Use{{0, 1}}}, {sim.Second, 200, []Use{{0, 1}}}}}, []float64{3, 4}},
		"empty and unlimited flows take only their delay": {
			problem{[]sim.Rate{100, sim.Unlimited}, []demand{{sim.Second, 0, []Use{{0, 1}}}, {sim.Second, 5, []Use{{1, 1}}}}}, []float64{1, 1}},
		"a flow that would outlast the clock at first is not an overflow": {
			problem{[]sim.Rate{1}, []demand{{0, 9e6, []Use{{0, 1}}}, {0, 1, []Use{{0, 1}}}}}, []float64{9e6 + 1, 2}},
	}
	for name, c := range cases {
		got, err := c.simulate(0, func(*Network) {})
		require.NoError(t, err, name)
		assert.InDeltaSlice(t, c.want, got, 1e-8, name)
	}
}

func TestAFlowThatOutlastsTheClockFails(t *testing.T) {
	_, err := problem{[]sim.Rate{1}, []demand{{0, sim.GB, []Use{{0, 1}}}}}.simulate(0, func(*Network) {})
	assert.ErrorIs(t, err, sim.ErrTimeOverflow)
}

// wavesProblem starts a few waves of like flows, on links that a later wave may or may not find idle.
func wavesProblem(seed int64) problem {
	const links = 150
	random, p := sim.NewStream(seed, "waves", 0), problem{capacities: slices.Repeat([]sim.Rate{1e6}, links)}
	for range 1 + random.IntN(8) {
		start, size := sim.Seconds(float64(random.IntN(12))/2), sim.Bytes(250_000*(1+random.IntN(4)))
		first, width, sharers := random.IntN(links), 1+random.IntN(3), 1+random.IntN(3)
		for i := range sharers * (1 + random.IntN(6)) {
			d := demand{start: start, size: size + sim.Bytes(random.IntN(20)/19*1000)}
			for hop := range width {
				d.uses = append(d.uses, Use{Link((first + i/sharers*width + hop) % links), 1})
			}
			p.transfers = append(p.transfers, d)
		}
	}
	return p
}

func TestCohortsChangeNoResult(t *testing.T) {
	withCohorts := 0
	for seed := range int64(500) {
		p := wavesProblem(seed)
		unsolved := false
		quick, err := p.simulate(0, func(n *Network) { unsolved = unsolved || n.state(p.transfers[0].uses[0].Link).inSolver == nil })
		require.NoError(t, err)
		solved, err := p.simulate(0, func(*Network) {}, func(n *Network) { n.plain = true })
		require.NoError(t, err)
		require.InEpsilonSlice(t, solved, quick, 1e-9, "seed %d", seed)
		require.InEpsilonSlice(t, p.naiveFinishes(), quick, 1e-9, "seed %d", seed)
		if unsolved {
			withCohorts++
		}
	}
	assert.Greater(t, withCohorts, 200)
}

func TestBundlingAndAdoptingChangeNoResult(t *testing.T) {
	for seed := range int64(300) {
		p, random := randomProblem(seed, 8, 60), sim.NewStream(seed, "routes", 0)
		for i := range p.transfers {
			p.transfers[i].uses = p.transfers[random.IntN(1+i/4)].uses
		}
		quick, err := p.simulate(0, func(n *Network) { assert.Empty(t, unfairness(n, exact), "seed %d", seed) })
		require.NoError(t, err)
		plain, err := p.simulate(0, func(*Network) {}, func(n *Network) { n.plain = true })
		require.NoError(t, err)
		require.InEpsilonSlice(t, plain, quick, 1e-9, "seed %d", seed)
		require.InEpsilonSlice(t, p.naiveFinishes(), quick, 1e-9, "seed %d", seed)
	}
}
