package traffic

import (
	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// leastCrossing is the latency of a transfer's route, by whichever interface is nearest.
func (t transfer) leastCrossing(p *platform.Platform) sim.Time {
	if t.from == t.to {
		return 0
	}
	ports, perNode := machine.Ports(p.Topology)
	hops := ports.Hops(t.from*perNode, t.to*perNode)
	for i := 1; i < perNode; i++ {
		hops = min(hops, ports.Hops(t.from*perNode+i, t.to*perNode+i))
	}
	if private.Of(p.Faults).MayReroute() {
		hops = min(hops, 1) // a detour can be shorter than a dragonfly's route
	}
	return p.Spec.InterfaceLatency.Add(p.Spec.HopLatency.Times(hops))
}

// leastOnWire is how long the interfaces need for a transfer between two nodes.
func (t transfer) leastOnWire(p *platform.Platform) sim.Time {
	const rounding = 0.01 // each packet's time is whole picoseconds
	rate := p.Spec.InjectionBandwidth.Min(p.Spec.TransferBandwidth).Min(p.Spec.DuplexBandwidth)
	return rate.TimeForFraction(float64(t.size) * (1 - rounding - p.Tolerance))
}

// checkCapacities fails if a resource carried more than it could have by the end of the last transfer.
func checkCapacities(network *machine.Network, last sim.Time) error {
	if network.Shared() {
		last = network.Engine().Now()
	}
	if spec := network.Spec(); spec.Model != machine.FlowModel {
		last = last.Add(spec.MessageGap) // the last message is in before its gap is over
	}
	if busiest, ok := network.Busiest(); ok && busiest.Seconds() > last.Seconds()*(1+1e-9)+1e-12 {
		return workloads.WrongAnswer("%s carried more than its capacity", busiest.Name)
	}
	return nil
}
