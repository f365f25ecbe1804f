package platform

import (
	"fmt"

	"hpcsim/machine"
	"hpcsim/sim/settings"
)

// usualPacketHops is five to fifteen minutes' work.
const usualPacketHops = 1e9

// usualCallMessages is a few minutes' work.
const usualCallMessages = 1e8

// fewestPacketsInBuffer keeps a preset's buffers from choking the links when a scenario makes the packets larger.
const fewestPacketsInBuffer = 8

// presetModel is what comes with every built-in preset. It is not in their files, which users copy as machine files.
var presetModel, _ = settings.ParseTOML("preset", `model.network = "auto"`)

// readModel reads the [model] table, and holds the machine's keys to what the chosen model needs.
func (p *Platform) readModel(keys, machineKeys *settings.Table) {
	spec := &p.Spec
	spec.Model = settings.Choice("network", "how traffic shares the network; by default auto on a preset, and flow on a bare kind",
		machine.FlowModel, machine.PacketModel, machine.AutoModel).Default(machine.FlowModel).Read(keys)
	p.Tolerance = settings.Number("tolerance", "of the flow model's solver; 0 is exact, and 0.01 lets rates be off by about 1%").Default(0).AtLeast(0).AtMost(0.5).Read(keys)
	spec.MaxPacketHops = settings.Number("max_packet_hops", "most work that the packet model takes on: packets times the routers that each crosses").Default(usualPacketHops).AtLeast(1).Read(keys)
	p.MPI.MaxCallMessages = settings.Number("max_call_messages", "most messages in one collective call, above which the textbook's algorithm replaces the library's if it sends fewer").Default(usualCallMessages).AtLeast(1).Read(keys)
	p.MPI.DenseByNode = settings.Choice("collectives", "by-node approximates alltoalls and rings by one transfer for each pair of nodes, which is far faster to simulate", "by-rank", "by-node").Default("by-rank").Read(keys) == "by-node"
	if machineKeys.Given("packet_size") && !machineKeys.Given("router_buffer") && spec.RouterBuffer > 0 {
		spec.RouterBuffer = max(spec.RouterBuffer, fewestPacketsInBuffer*spec.PacketSize)
	}
	unlessModel := func(model machine.NetworkModel) string { return fmt.Sprintf("unless model.network is %q", model) }
	if spec.Model != machine.FlowModel {
		keys.Unused(unlessModel(machine.FlowModel), "tolerance")
	} else {
		machineKeys.Unused(`while model.network is "flow"`, "router_buffer", "congestion_control")
	}
	if spec.Model != machine.PacketModel {
		keys.Unused(unlessModel(machine.PacketModel), "max_packet_hops")
		machineKeys.Unused(unlessModel(machine.PacketModel), "virtual_channels")
	}
	switch {
	case !keys.OK():
	case spec.Model == machine.PacketModel && spec.PacketSize == 0:
		keys.Reject("network", `cannot be "packet" on a machine without a packet size`, `under [machine], give one, as in packet_size = "512 B"`)
	case spec.Model == machine.PacketModel && spec.RouterBuffer != 0 && spec.RouterBuffer < spec.PacketSize:
		machineKeys.Reject(machineKeys.FirstGiven("router_buffer", "packet_size"), fmt.Sprintf("leaves a buffer of %v for packets of %v", spec.RouterBuffer, spec.PacketSize),
			"make router_buffer at least as large as packet_size, or 0 for no limit")
	}
}
