// Package transport is the seam between a machine's network and the models that time its traffic. Each
// folder below it is one model. This package holds what they have in common: routes, interfaces and splitting.
package transport

import (
	"iter"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Model holds all the resources of a run: links, interfaces, memories and servers. Each is numbered as a [flow.Link].
type Model interface {
	// Connect returns the transport of a network, whose resources have been added.
	Connect(*Fabric) Transport

	// AddLinks adds resources with consecutive numbers, and returns the first.
	AddLinks(count int, capacity func(i int) sim.Rate) flow.Link
	Capacity(flow.Link) sim.Rate
	// SetCapacity changes a resource that has a limit, for the transfers under way too.
	SetCapacity(flow.Link, sim.Rate)
	// Cut takes a resource down until Mend. A transfer that cannot get round it ends early, and says so in its [Report].
	Cut(flow.Link)
	Mend(flow.Link)

	// Carried returns the bytes that a resource has been given.
	Carried(flow.Link) float64
	// Moved yields the bytes that have crossed each used resource by a time between the last instant and the next.
	Moved(at sim.Time) iter.Seq2[flow.Link, float64]
	// Moving reports whether any bytes are under way, and ActiveTime for how long some have been.
	Moving() bool
	ActiveTime() sim.Time
}

// An Event only moves transfers along, so a background job that rests need not wake for it. Models mark their events so.
type Event interface {
	sim.Event
	MovesTransfers()
}

// A PacketCounter is a Model that follows single packets.
type PacketCounter interface{ PacketHops() int64 }

// An OverflowWatcher is a Model without buffers in its routers, which notices when real ones would have filled.
type OverflowWatcher interface{ Overflowed() bool }

// A Planner is a Model that books resources ahead, and so must know before the run when each will change or go down.
type Planner interface{ Foresee(flow.Link, sim.Time) }

// A Transport moves bytes across one network. It keeps no reference to a Transfer, or to its Beside.
type Transport interface {
	// Start moves a transfer, and then fires its Done.
	Start(*Transfer)
	// Rescaled follows SetCapacity on a link of the network's topology.
	Rescaled(link flow.Link, before, after sim.Rate)
}

// A Messenger is a Transport that treats a short message apart from other transfers.
type Messenger interface {
	// Send is Start for a message of at most one packet between two nodes. It has no Beside and no Report.
	Send(*Transfer)
}

// A Warmer is a Transport that can prefetch for a transfer that is about to start. Depth 1 goes on from what depth 0 has loaded.
type Warmer interface{ WarmWay(from, to, depth int) }

// A Transfer is bytes on their way between two nodes.
type Transfer struct {
	From, To End
	Size     sim.Bytes
	// Delay is all its latency but that of the hops.
	Delay sim.Time
	// Beside lists what it crosses outside the network, such as memories and servers.
	Beside []flow.Use
	Done   sim.Event
	// Report is nil unless the run is recorded, or something will go down.
	Report *Report
}

// An End is where a transfer leaves or enters the network.
type End struct {
	Node int
	// Interface counts from 1. With 0 it is whichever has its turn.
	Interface uint8
	// AtRouter says that the bytes do not pass the node itself, as at the far end of storage traffic.
	AtRouter bool
}

// IsLocal reports whether a transfer stays in the memory of a node.
func (t *Transfer) IsLocal() bool {
	return t.From.Node == t.To.Node && !t.From.AtRouter && !t.To.AtRouter
}

// A Report is filled in by the time that a transfer's Done fires.
type Report struct {
	// Moves is when its latency was over, and Alone how long its bytes would then have taken on an idle machine.
	Moves, Alone sim.Time
	// Bottleneck is the resource that held it back at the end, or [NoLink].
	Bottleneck flow.Link
	// Kept is for how long, in a model that must remember that to find it.
	Kept sim.Time
	// Left is the bytes that it had not moved when something that it crosses went down.
	Left sim.Bytes
}

// NoLink is the bottleneck of a transfer that no shared resource held back.
const NoLink = -1
