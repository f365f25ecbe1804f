package aggregation

import (
	"math"
	"math/big"

	"hpcsim/sim"
)

// A costModel prices the candidates of the topology-aware and memory-aware
// strategies. Each real rank adds up a term for every other member, which over
// all of them is quadratic. Here all are priced from sums, and only those within
// rounding of the best are priced again: term by term in the original variant,
// whose rounding can decide a tie, and in exact fractions in the corrected one.
type costModel struct {
	election *Election
	members  []Member
	network  weight
	metric   metric
	tiers    []weight
	// outFactor multiplies the volume sent on to storage. The published code adds it up once for each tier.
	outFactor sim.Bytes

	total     sim.Bytes
	onNode    map[int]sim.Bytes
	distances []int64 // from all members to each
}

// A quote is a candidate's cost in its cheapest tier.
type quote struct {
	cost float64
	tier int
}

func newCostModel(e *Election, members []Member, withTiers bool) *costModel {
	m := &costModel{election: e, members: members, network: e.networkWeight(), metric: e.metric(), outFactor: 1, onNode: map[int]sim.Bytes{}}
	// With one tier there is nothing to choose, and it is priced like the network.
	m.tiers = []weight{m.network}
	if all := e.Comm.World().Network().Spec().Tiers; withTiers && len(all) > 1 {
		m.tiers = nil
		for _, index := range e.tiers {
			m.tiers = append(m.tiers, e.tierWeight(all[index]))
		}
		if e.Variant == Original {
			m.outFactor = sim.Bytes(len(all))
		}
	}
	nodes := make([]int, len(members))
	for i, member := range members {
		nodes[i] = member.Node
		m.total += member.Volume
		m.onNode[member.Node] += member.Volume
	}
	m.distances = m.metric.sums(nodes)
	return m
}

// A term is some hops and some bytes at one weight.
type term struct {
	weight
	hops  int64
	bytes sim.Bytes
}

// out is the term for sending the gathered data on to storage.
func (m *costModel) out(candidate int, tier weight) term {
	hops, _ := m.election.IODistance(m.members[candidate].Node)
	if m.election.Variant == Corrected {
		return term{weight{m.network.latency, tier.behind(m.network).bandwidth}, int64(hops), m.total}
	}
	if hops == 0 { // the published code takes this for "unknown", and drops the volume too
		return term{}
	}
	return term{m.network, int64(hops), m.outFactor * m.total}
}

// terms are for the senders on other nodes, those on the candidate's own, and the way out.
func (m *costModel) terms(candidate int, tier weight) [3]term {
	member := m.members[candidate]
	local := m.onNode[member.Node]
	return [3]term{
		{tier.behind(m.network), m.distances[candidate], m.total - local},
		{tier, 0, local - member.Volume},
		m.out(candidate, tier),
	}
}

func (m *costModel) summed(candidate int, tier weight) (cost float64) {
	for _, t := range m.terms(candidate, tier) {
		cost += t.cost(t.hops, t.bytes)
	}
	return cost
}

func (m *costModel) exact(candidate int, tier weight) float64 {
	sum := new(big.Rat)
	for _, t := range m.terms(candidate, tier) {
		sum.Add(sum, t.exactCost(t.hops, t.bytes))
	}
	cost, _ := sum.Float64()
	return cost
}

func (m *costModel) termByTerm(candidate int, tier weight) (cost float64) {
	here, remote := m.members[candidate].Node, tier.behind(m.network)
	node, hops := here, 0
	for i, sender := range m.members {
		if sender.Node != node {
			node, hops = sender.Node, m.metric.between(sender.Node, here)
		}
		if node != here {
			cost += remote.cost(int64(hops), sender.Volume)
		} else if i != candidate {
			cost += tier.cost(0, sender.Volume)
		}
	}
	out := m.out(candidate, tier)
	return cost + out.cost(out.hops, out.bytes)
}

// cheapest prices a candidate in every tier. The first listed wins a tie.
func (m *costModel) cheapest(candidate int, price func(int, weight) float64) quote {
	best := quote{cost: math.Inf(1)}
	for i, tier := range m.tiers {
		if cost := price(candidate, tier); cost < best.cost {
			best = quote{cost, i}
		}
	}
	return best
}

const (
	roundingReach = 1e-9
	// maxTerms bounds the work of pricing term by term. Past it, ties are exact in both variants.
	maxTerms = 1 << 26
)

// quotes prices every member, and settles the closest race among the eligible ones.
func (m *costModel) quotes(eligible []int) []quote {
	quotes := make([]quote, len(m.members))
	// A member just like the one before it has the same terms in the same order.
	repeats := func(i int) bool { return i > 0 && m.members[i] == m.members[i-1] }
	for i := range quotes {
		if repeats(i) {
			quotes[i] = quotes[i-1]
		} else {
			quotes[i] = m.cheapest(i, m.summed)
		}
	}
	least := math.Inf(1)
	for _, i := range eligible {
		least = min(least, quotes[i].cost)
	}
	var closest []int
	for place, i := range eligible {
		followsTwin := place > 0 && eligible[place-1] == i-1 && repeats(i)
		if quotes[i].cost <= least*(1+roundingReach) && !followsTwin {
			closest = append(closest, i)
		}
	}
	price := m.exact
	if m.election.Variant == Original && len(closest)*len(m.members) <= maxTerms {
		price = m.termByTerm
	}
	for _, i := range closest {
		quotes[i] = m.cheapest(i, price)
		for next := i + 1; next < len(quotes) && repeats(next); next++ {
			quotes[next] = quotes[i]
		}
	}
	return quotes
}
