// Package packet is the network model "packet". Transfers are cut into packets, which queue in the routers.
//
// A router keeps packets at its inputs, in first-in first-out queues called virtual channels. The packet at the
// head of a queue first reserves room in its queue at the next router, and then waits for the link. Both go to the
// oldest packet that asks. The room is given back by a credit, one hop's latency after the packet starts to move on.
// A packet may start to leave a router before its tail has come in, so an idle route adds only its latency.
//
// # Deadlock
//
// Every input has a set of queues for each layer. A packet starts in layer 0, and enters the next whenever it
// climbs to a router of a higher number straight after descending to a lower one. Within a layer every route
// first climbs and then descends, so no queues wait for each other in a circle. That holds for any route on any
// topology, detours included.
//
// Memories and servers have no packets. The flow model shares them, a segment of a transfer at a time.
package packet

import (
	"iter"
	"maps"

	"hpcsim/internal/base/stopwatch"
	"hpcsim/machine/internal/transport"
	"hpcsim/machine/internal/transport/maxmin"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

type model struct {
	// Model holds the capacities, and shares what lies beside the network.
	transport.Model
	engine  *sim.Engine
	outputs []*output // by resource; nil until used

	active   stopwatch.Stopwatch[sim.Time] // runs for transfers of several packets
	underWay int
	// faults counts the changes to links, after which routes are found again.
	faults int
	// serial counts trains, and so gives their age.
	serial float64
	// hops counts the times that a packet has come to a router, and startedHops estimates those of all transfers so far.
	hops                     int64
	startedHops, allowedHops float64
}

// New returns the model without resources. A run fails once its transfers need more than allowedHops
// packet-hops, unless that is 0.
func New(engine *sim.Engine, allowedHops float64) transport.Model {
	return &model{Model: maxmin.New(engine, 0), engine: engine, allowedHops: allowedHops}
}

func (m *model) AddLinks(count int, capacity func(i int) sim.Rate) flow.Link {
	first := m.Model.AddLinks(count, capacity)
	m.outputs = append(m.outputs, make([]*output, int(first)+count-len(m.outputs))...)
	return first
}

func (m *model) SetCapacity(id flow.Link, capacity sim.Rate) {
	m.Model.SetCapacity(id, capacity)
	if o := m.outputs[id]; o != nil {
		// The bytes are scaled, so that carried / capacity stays the time that the link was busy.
		o.carried *= float64(capacity / o.capacity)
		o.setCapacity(capacity)
	}
}

func (m *model) Cut(id flow.Link) {
	m.Model.Cut(id)
	if m.faults++; m.outputs[id] != nil {
		m.outputs[id].goDown()
	}
}

func (m *model) Mend(id flow.Link) {
	m.Model.Mend(id)
	if m.faults++; m.outputs[id] != nil {
		m.outputs[id].down = false
	}
}

func (m *model) Carried(id flow.Link) float64 {
	if o := m.outputs[id]; o != nil && o.capacity != sim.Unlimited {
		return o.carried
	}
	return m.Model.Carried(id)
}

func (m *model) Moved(at sim.Time) iter.Seq2[flow.Link, float64] {
	return func(yield func(flow.Link, float64) bool) {
		beside := maps.Collect(m.Model.Moved(at))
		for id, o := range m.outputs {
			bytes := beside[flow.Link(id)]
			if o != nil && o.capacity != sim.Unlimited {
				bytes = o.carried - float64(o.capacity)*max(o.freeAt-at, 0).Seconds()
			}
			if bytes > 0 && !yield(flow.Link(id), bytes) {
				return
			}
		}
	}
}

func (m *model) Moving() bool { return m.underWay > 0 }

func (m *model) ActiveTime() sim.Time { return m.active.Total() }

func (m *model) PacketHops() int64 { return m.hops }
