package gpu

import (
	"fmt"

	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// inside numbers what lies within the nodes of a job, as resources of the network.
type inside struct {
	*node
	network *machine.Network
	// Each is the first of a block. A direct link is numbered by its two ends, and a port or a PCIe link by its GPU and direction.
	fabricLinks, pcie, hosts, proxies flow.Link
}

// A seat is where a GPU sits.
type seat struct {
	node  int32 // of the machine
	index int32 // of that among the job's
	slot  int32
}

const outwards, inwards = 0, 1

func newInside(c *node, network *machine.Network, nodes []int) inside {
	in, gpus := inside{node: c, network: network}, len(nodes)*c.perNode
	name := func(gpu int) string { return fmt.Sprintf("GPU %d of node %d", gpu%c.perNode, nodes[gpu/c.perNode]) }
	eachWay := func(class, what string, capacity sim.Rate) flow.Link {
		resources := machine.Alike(class, "", 2*gpus, capacity)
		resources.Name = func(i int) string { return what + [...]string{" from ", " to "}[i%2] + name(i/2) }
		return network.AddResources(resources)
	}
	if c.fabric == switched {
		in.fabricLinks = eachWay("GPU link", "switch link", c.linkBandwidth)
	} else if c.fabric == directLinks {
		in.fabricLinks = network.AddResources(machine.Resources{
			Class: "GPU link", Count: gpus * c.perNode,
			Capacity: func(i int) sim.Rate {
				return c.linkBandwidth * sim.Rate(max(c.links[i/c.perNode%c.perNode][i%c.perNode], 1))
			},
			Name: func(i int) string { return fmt.Sprintf("link from %s to GPU %d", name(i/c.perNode), i%c.perNode) },
		})
	}
	in.pcie = eachWay("PCIe", "PCIe", c.pcieBandwidth)
	hosts, proxies := machine.Alike("host between GPUs", "", len(nodes), c.hostBandwidth), machine.Alike("LL through the host", "", gpus, c.library.llBandwidth)
	hosts.Name = func(i int) string { return fmt.Sprintf("host between the GPUs of node %d", nodes[i]) }
	proxies.Name = func(i int) string { return "LL through the host, from " + name(i) }
	in.hosts, in.proxies = network.AddResources(hosts), network.AddResources(proxies)
	return in
}

func (in *inside) number(s seat) flow.Link { return flow.Link(int(s.index)*in.perNode + int(s.slot)) }

// A way is all that lies between two GPUs.
type way struct {
	from, to int32 // nodes
	out, in  machine.Interface
	uses     [7]flow.Use
	length   int8
	// latency is the network's own.
	latency sim.Time
}

func (w *way) crosses(link flow.Link, share float64) {
	w.uses[w.length] = flow.Use{Link: link, Share: share}
	w.length++
}

func (w *way) isRemote() bool { return w.from != w.to }

// A port is one of a node's interfaces, with the slot of a GPU that is nearest to it.
type port struct{ number, slot int32 }

func (in *inside) within(from, to seat) (w way) {
	w.from, w.to = from.node, to.node
	if in.areLinked(int(from.slot), int(to.slot)) {
		in.crossFabric(&w, from, to.slot)
		return w
	}
	w.crosses(in.pcie+2*in.number(from)+outwards, 1)
	w.crosses(in.hosts+flow.Link(from.index), 1)
	w.crosses(in.pcie+2*in.number(to)+inwards, 1)
	return w
}

func (in *inside) crossFabric(w *way, from seat, slot int32) {
	if in.fabric == directLinks {
		w.crosses(in.fabricLinks+in.number(from)*flow.Link(in.perNode)+flow.Link(slot), 1)
		return
	}
	w.crosses(in.fabricLinks+2*in.number(from)+outwards, 1)
	from.slot = slot
	w.crosses(in.fabricLinks+2*in.number(from)+inwards, 1)
}

// across returns the way to another node, from one interface to another. The receiver is at its own.
func (in *inside) across(from, to seat, out port, into int32, p nccl.Protocol) (w way) {
	spec := in.network.Spec()
	if w.from, w.to = from.node, to.node; in.interfaces > 1 {
		w.out, w.in = machine.FirstInterface().After(uint8(out.number), spec), machine.FirstInterface().After(uint8(into), spec)
	}
	w.latency = private.Of(in.network).LatencyVia(int(from.node), int(to.node), w.out, w.in)
	if first, count := in.interfacesOf(int(from.slot)); (int(out.number) < first || int(out.number) >= first+count) && in.relays() && in.areLinked(int(from.slot), int(out.slot)) {
		in.crossFabric(&w, from, out.slot)
		from.slot = out.slot
	}
	if in.pcieBandwidth != sim.Unlimited {
		w.crosses(in.pcie+2*in.number(from)+outwards, 1)
		w.crosses(in.pcie+2*in.number(to)+inwards, 1)
	}
	if p == nccl.LL && in.library.llBandwidth != sim.Unlimited {
		w.crosses(in.proxies+in.number(from), 1/p.Inflation())
	}
	return w
}

func (in *inside) move(w *way, bytes float64, done sim.Event) {
	in.network.Start(machine.Transfer{
		From: int(w.from), To: int(w.to), Size: sim.Bytes(bytes + 0.5), FromInterface: w.out, ToInterface: w.in,
		Through: w.uses[:w.length], OnDevices: true,
	}, done)
}
