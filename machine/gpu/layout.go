package gpu

import (
	"fmt"
	"math"
	"slices"

	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
)

// A layout is where the members of a communicator sit.
type layout struct {
	ranks []int
	seats []seat
	// nodes has the members on each node, in the order of their first.
	nodes [][]int32
	// The rest is found when a collective first needs it.
	shape  nccl.Shape
	routes []nccl.Route
	ports  [][]port // of each member's node, by ring
}

func newLayout(devices []unit, ranks []int) layout {
	l, placeOf := layout{ranks: slices.Clone(ranks), seats: make([]seat, len(ranks))}, map[int32]int{}
	for member, rank := range ranks {
		l.seats[member] = devices[rank].seat
		place, seen := placeOf[l.seats[member].node]
		if !seen {
			place, l.nodes = len(l.nodes), append(l.nodes, nil)
			placeOf[l.seats[member].node] = place
		}
		l.nodes[place] = append(l.nodes[place], int32(member))
	}
	return l
}

// nodeRings are the rings through some GPUs of a node.
type nodeRings struct {
	orders [][]int // of slots
	ports  []port  // none if the rings stay in the node
	// gigabytes is what all carry in a second, within the node.
	gigabytes float64
	linked    bool
}

func (c *Comm) findRings() {
	j, lone := c.job, len(c.nodes) == 1
	slots, rings := make([][]int, len(c.nodes)), nccl.MaxChannels/2
	for i, members := range c.nodes {
		for _, member := range members {
			slots[i] = append(slots[i], int(c.seats[member].slot))
		}
		if lone {
			rings = j.ringsWithin(slots[i])
		} else {
			rings = min(rings, len(j.portsOf(slots[i])))
		}
	}
	c.shape = nccl.Shape{
		Ranks: len(c.ranks), Nodes: len(c.nodes), Rings: rings, Inside: math.Inf(1), Between: math.Inf(1), Linked: true,
		Generation: j.library.generation, AMDHost: j.library.amdHost, PluginLatency: j.library.pluginLatency.Seconds() * 1e6,
	}
	c.routes, c.ports = make([]nccl.Route, rings), make([][]port, len(c.ranks))
	for i, members := range c.nodes {
		found := j.ringsThrough(slots[i], rings, lone)
		c.shape.Inside, c.shape.Linked = min(c.shape.Inside, found.gigabytes), c.shape.Linked && found.linked
		for ring, order := range found.orders {
			inOrder := make([]int32, len(order))
			for place, slot := range order {
				inOrder[place] = members[slices.Index(slots[i], slot)]
			}
			c.routes[ring] = append(c.routes[ring], inOrder)
		}
		for _, member := range members {
			c.ports[member] = found.ports
		}
	}
	if c.shape.HasLL128 = c.shape.Linked; !lone {
		c.shape.Between, c.shape.HasLL128 = float64(rings)*gigabytes(j.network.Spec().InjectionBandwidth), c.shape.Linked && j.path != throughHost
	}
}

func gigabytes(r sim.Rate) float64 {
	if r == sim.Unlimited {
		return math.Inf(1)
	}
	return float64(r) / 1e9
}

// ringsWithin returns how many rings some GPUs of one node get. Those with only a part of their links get fewer.
func (c *node) ringsWithin(slots []int) int {
	if c.fabric == switched {
		return c.library.channels / 2
	}
	all := make([]int, c.perNode)
	for slot := range all {
		all[slot] = slot
	}
	return max(1, c.library.channels/2*c.links.Leaving(slots)/max(c.links.Leaving(all), c.links.Leaving(slots), 1))
}

// portsOf returns the interfaces nearest to some GPUs.
func (c *node) portsOf(slots []int) (ports []port) {
	for _, slot := range slots {
		first, count := c.interfacesOf(slot)
		for number := int32(first); number < int32(first+count); number++ {
			if !slices.ContainsFunc(ports, func(p port) bool { return p.number == number }) {
				ports = append(ports, port{number, int32(slot)})
			}
		}
	}
	return ports
}

func (j *Job) ringsThrough(slots []int, count int, lone bool) *nodeRings {
	key := fmt.Sprint(slots, count, lone)
	if j.rings[key] != nil {
		return j.rings[key]
	}
	r, starts := &nodeRings{linked: true}, slices.Repeat(slots[:1], count)
	if !lone {
		r.ports = j.portsOf(slots)[:count]
		for ring, p := range r.ports {
			starts[ring] = int(p.slot)
		}
	}
	closed := lone || j.relays()
	if j.fabric == directLinks {
		r.orders = j.links.Rings(slots, starts, closed)
	} else {
		for _, start := range starts {
			first := slices.Index(slots, start)
			r.orders = append(r.orders, slices.Concat(slots[first:], slots[:first]))
		}
	}
	j.measure(r, lone)
	j.rings[key] = r
	return r
}

// measure finds what some rings carry together, at equal rates.
func (c *node) measure(r *nodeRings, closed bool) {
	load := map[[2]int]float64{}
	r.gigabytes = math.Inf(1)
	for _, order := range r.orders {
		for i, from := range order {
			to, rate := order[(i+1)%len(order)], c.linkBandwidth
			if from == to || i+1 == len(order) && !closed {
				continue
			}
			link := [2]int{from, from} // a port, or PCIe, serves all of a GPU's rings
			if !c.areLinked(from, to) {
				rate, r.linked = c.pcieBandwidth.Min(c.hostBandwidth), false
			} else if c.fabric == directLinks {
				rate, link[1] = rate*sim.Rate(c.links[from][to]), to
			}
			load[link]++
			r.gigabytes = min(r.gigabytes, gigabytes(rate)/load[link]*float64(len(r.orders)))
		}
	}
}
