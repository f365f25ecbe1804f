package packet

import (
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// segmentSize is how much of a transfer passes a memory or a server at a time, while the same bytes cross the network.
const segmentSize = 64 * sim.KiB

// segments is the progress of a transfer through what lies beside the network, which paces its packets.
type segments struct {
	beside    []flow.Use
	inSegment bool
	// stalled is true while the sender has made all its packets so far, and waits for the segment.
	stalled bool
	segment transport.Report
}

func (t *transfer) startSegment() {
	n := t.network
	size := min(max(segmentSize/n.PacketSize, 1)*n.PacketSize, t.size-t.released)
	t.released, t.inSegment, t.parts = t.released+size, true, t.parts+1
	request := transport.Transfer{Size: size, Beside: t.beside, Done: (*segmentEnd)(t)}
	if t.report != nil {
		t.segment, request.Report = transport.Report{Bottleneck: transport.NoLink}, &t.segment
	}
	n.beside.Start(&request)
}

// segmentEnd is a transfer as the event of a segment's end.
type segmentEnd transfer

func (e *segmentEnd) Fire() {
	t := (*transfer)(e)
	n := t.network
	if t.inSegment = false; t.report != nil && t.made == t.released {
		t.longestWait, t.report.Bottleneck = sim.Never, t.segment.Bottleneck
	}
	if t.segment.Left > 0 { // a server went down
		t.report.Left, t.size = t.size-t.released+t.segment.Left, t.released
	}
	if t.stalled {
		t.leftSender()
	}
	t.endPart(n.Engine.Now().Add(n.HopLatency.Times(len(t.fixed))))
}

// startBeside leaves a transfer that crosses no part of the network to the flow model.
func (n *network) startBeside(request *transport.Transfer) {
	whole, done := *request, request.Done
	whole.From, whole.To = transport.End{}, transport.End{}
	n.Engine.After(request.Delay, sim.EventFunc(func() { n.model.begin(true) }))
	whole.Done = sim.EventFunc(func() {
		n.model.finish(true)
		done.Fire()
	})
	n.beside.Start(&whole)
}
