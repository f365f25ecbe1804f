package aggregation

import (
	"math"
	"math/big"
	"strings"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A weight is the latency and bandwidth that an election reckons with for a hop or for a memory tier.
type weight struct {
	latency   sim.Time
	bandwidth sim.Rate
}

// publishedNetwork is in TAPIOCA's source, as 30 ms and 1,800,000 bytes a millisecond.
var publishedNetwork = weight{30 * sim.Millisecond, 1.8e9}

// publishedTiers are assumed: they are recalled from the ICS 2018 paper and were not checked.
var publishedTiers = map[string]weight{
	"ddr":    {20 * sim.Millisecond, 90e9},
	"mcdram": {10 * sim.Millisecond, 180e9},
	"ssd":    {100 * sim.Millisecond, 0.15e9},
}

func (e *Election) networkWeight() weight {
	if e.options.Weights == Published {
		return publishedNetwork
	}
	w := weight{latency: e.Comm.World().Network().Spec().HopLatency}
	for _, link := range machine.AllLinks(e.Topology()) {
		w.bandwidth = link.Bandwidth
		break
	}
	return w
}

func (e *Election) tierWeight(tier machine.Tier) weight {
	if w, ok := publishedTiers[strings.ToLower(tier.Name)]; ok && e.options.Weights == Published {
		return w
	}
	return weight{tier.Latency, tier.Bandwidth}
}

// behind returns the weight of reaching a tier across the network.
func (w weight) behind(network weight) weight {
	return weight{max(w.latency, network.latency), w.bandwidth.Min(network.bandwidth)}
}

// Costs are in milliseconds, as in the published code.
func (w weight) milliseconds() float64 { return float64(w.latency) / float64(sim.Millisecond) }

func (w weight) bytesPerMillisecond() float64 {
	if w.bandwidth == sim.Unlimited {
		return math.Inf(1)
	}
	return float64(w.bandwidth) / 1000
}

// cost is hops×latency + bytes/bandwidth. The conversion keeps processors from fusing the product into the sum.
func (w weight) cost(hops int64, bytes sim.Bytes) float64 {
	return float64(float64(hops)*w.milliseconds()) + float64(bytes)/w.bytesPerMillisecond()
}

func (w weight) exactCost(hops int64, bytes sim.Bytes) *big.Rat {
	cost := big.NewRat(int64(w.latency), int64(sim.Millisecond))
	cost.Mul(cost, big.NewRat(hops, 1))
	if w.bandwidth != sim.Unlimited {
		transfer := big.NewRat(int64(bytes), 1)
		transfer.Mul(transfer, big.NewRat(1000, 1)).Quo(transfer, new(big.Rat).SetFloat64(float64(w.bandwidth)))
		cost.Add(cost, transfer)
	}
	return cost
}
