package platform

import (
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// noteIdleKeys tells the user of keys of [machine] that this network leaves without effect.
func (p *Platform) noteIdleKeys(keys *settings.Table) {
	spec := &p.Spec
	if spec.Interfaces == 1 {
		keys.Unused("on nodes with one interface", "rails", "single_interface_limit")
	} else if _, ports := machine.Ports(p.Topology); ports > 1 {
		keys.Unused("where a node's interfaces have routes of their own", "rails")
	} else if spreader, ok := p.Topology.(machine.Spreader); ok && spreader.Spreading() != (machine.Spreading{}) {
		keys.Unused("with routing that spreads traffic", "rails")
	}
	if spec.Model == machine.PacketModel {
		keys.Unused(`while model.network is "packet", which has queues of its own`, "alltoall_blocking")
	} else if spec.InjectionBandwidth.Min(spec.DuplexBandwidth) == sim.Unlimited {
		keys.Unused("without `injection_bandwidth` or `duplex_bandwidth`", "alltoall_blocking")
	}
}
