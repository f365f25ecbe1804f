package packet

import (
	"fmt"

	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
)

// A transfer makes its packets one at a time, as its interface takes them. As an event it tries to make the next.
type transfer struct {
	network     *network
	from, to    int
	entry, exit *output
	fixed       []*output
	faults      int // those of the model when fixed was found
	// chosen is the route that adaptive routing picked at chosenAt, and which followers more packets may take.
	chosen    []*output
	chosenAt  sim.Time
	followers int
	source    queue

	size sim.Bytes
	// released is the bytes that may be made into packets so far, and made those that have been.
	released, made sim.Bytes
	// parts counts what must end before the transfer does: its packets, a segment, and the making of more.
	parts           int
	end             sim.Time
	notBefore       sim.Time
	granted, isLong bool
	gapPerPacket    sim.Time
	done            sim.Event
	// The packets up to trainEnd have one turn at the sender, and one serial in the network, so they stay together.
	trainEnd     sim.Bytes
	turn, serial float64

	segments
	report      *transport.Report
	longestWait sim.Time
}

func (n *network) Start(request *transport.Transfer) {
	if from, to := request.From, request.To; request.IsLocal() || from.AtRouter && to.AtRouter && n.RouterOf(from.Node) == n.RouterOf(to.Node) {
		n.startBeside(request)
		return
	}
	t := n.transfers.Get()
	*t = transfer{
		network: n, from: request.From.Node, to: request.To.Node, entry: n.entry(request.From), exit: n.exit(request.To),
		fixed: t.fixed, chosen: t.chosen, size: request.Size, released: request.Size, parts: 1, done: request.Done, report: request.Report,
		segments: segments{beside: append(t.beside[:0], request.Beside...)},
	}
	t.findFixedRoute()
	packets := max(1, (t.size+n.PacketSize-1)/n.PacketSize)
	t.gapPerPacket, t.isLong = n.MessageGap/sim.Time(packets), packets > 1
	if !n.model.allows(float64(packets) * float64(len(t.fixed)+1)) {
		return
	}
	if t.report != nil {
		n.reporting = true
		t.report.Moves = n.Engine.Now().Add(request.Delay).Add(n.HopLatency.Times(len(t.fixed)))
		t.report.Alone = t.slowestRate().TimeFor(t.size)
		for _, use := range t.beside {
			t.report.Alone = max(t.report.Alone, n.Model.Capacity(use.Link).TimeForFraction(use.Share*float64(t.size)))
		}
	}
	n.Engine.After(request.Delay, (*beginning)(t))
}

func (m *model) allows(hops float64) bool {
	if m.startedHops += hops; m.allowedHops > 0 && m.startedHops > m.allowedHops {
		m.engine.Fail(fmt.Errorf("by virtual time %v the run needs %.3g packet-hops, and model.max_packet_hops is %.3g; "+
			`use model.network = "auto", move less data, or raise machine.packet_size or that limit`, m.engine.Now(), m.startedHops, m.allowedHops))
		return false
	}
	return true
}

// beginning is a transfer as the event at the end of its delay.
type beginning transfer

func (b *beginning) Fire() {
	t := (*transfer)(b)
	t.network.model.begin(t.isLong)
	if len(t.beside) > 0 && t.size > 0 {
		t.released = 0
		t.startSegment()
	}
	t.Fire()
}

func (m *model) nextSerial() float64 {
	m.serial++
	return m.serial
}

func (m *model) begin(isLong bool) {
	if m.underWay++; isLong {
		m.active.Start(m.engine.Now())
	}
}

func (m *model) finish(isLong bool) {
	if m.underWay--; isLong {
		m.active.Stop(m.engine.Now())
	}
}

func (t *transfer) Fire() {
	n, now := t.network, t.network.Engine.Now()
	if n.CongestionControl && !t.granted && t.notBefore <= now {
		// Packets set out for an interface no faster than it takes them in, so none pile up on the way.
		t.granted, t.notBefore = true, max(now, t.exit.grantedUntil)
		t.exit.grantedUntil = t.notBefore.Add(max(t.exit.onWire(t.nextSize()), t.gapPerPacket))
	}
	if t.notBefore > now {
		n.Engine.At(t.notBefore, t)
		return
	}
	if t.made >= t.trainEnd {
		t.turn, t.serial, t.trainEnd = n.model.nextSerial(), 0, t.made+n.TrainSize()
	}
	t.entry.addSender(t)
}

func (*transfer) MovedTo(int) {}

func (t *transfer) makePacket() {
	n, size, now := t.network, t.nextSize(), t.network.Engine.Now()
	p := n.packets.Get()
	if p.route == nil {
		p.route = p.shortRoute[:]
	}
	p.route = append(append(append(p.route[:0], t.entry), t.nextRoute()...), t.exit)
	p.transfer, p.size, p.serial, p.hop, p.layer, p.tail, p.next = t, size, t.turn, 0, 0, 0, nil
	t.made, t.granted, t.parts = t.made+size, false, t.parts+1
	for i := 1; n.ByLoad && i < len(p.route)-1; i++ {
		p.route[i].routedUntil = max(p.route[i].routedUntil, now).Add(p.route[i].timeFor(size))
	}
	t.source.head = p
	t.source.askForRoom()
}

func (t *transfer) nextSize() sim.Bytes { return min(t.network.PacketSize, t.released-t.made) }

// noteSent holds a transfer to the most that one may reach. It reports whether the packet is the last.
func (t *transfer) noteSent(p *packet) (isLast bool) {
	n := t.network
	if t.serial == 0 {
		t.serial = n.model.nextSerial()
	}
	if p.serial = t.serial; t.from != t.to {
		t.notBefore = n.Engine.Now().Add(n.TransferBandwidth.TimeFor(p.size))
		p.tail = max(p.tail, t.notBefore)
	}
	if isLast = t.made == t.size; isLast {
		t.parts--
	}
	return isLast
}

// leftSender follows each packet's leaving of the sender's interface.
func (t *transfer) leftSender() {
	if t.made == t.size {
		t.endPart(t.network.Engine.Now())
		return
	} else if t.made == t.released && !t.inSegment {
		t.startSegment()
	}
	if t.stalled = t.made == t.released; !t.stalled {
		t.Fire()
	}
}

func (t *transfer) deliver(p *packet) {
	t.network.packets.Put(p)
	t.endPart(p.tail)
}

func (t *transfer) endPart(at sim.Time) {
	if t.end, t.parts = max(t.end, at), t.parts-1; t.parts == 0 {
		t.network.Engine.At(max(t.end, t.network.Engine.Now()), (*ending)(t))
	}
}

// ending is a transfer as the event of its last byte's arrival.
type ending transfer

func (e *ending) Fire() {
	n, done := e.network, e.done
	n.model.finish(e.isLong)
	n.transfers.Put((*transfer)(e))
	done.Fire()
}

// noteWait blames the output that kept one of the transfer's packets longest.
func (t *transfer) noteWait(o *output, wait sim.Time) {
	if t.report != nil && wait > t.longestWait && o.id != transport.NoLink {
		t.longestWait, t.report.Bottleneck = wait, o.id
	}
}
