package perlink

import (
	"hpcsim/sim"
)

// standingQueue is how long traffic that comes to a resource now waits behind those of long transfers. Each
// of them has a packet there. Once they ask for more than the resource has, each further one fills a buffer too.
func (n *network) standingQueue(r *resource, k kind) sim.Time {
	if n.model.catchUp(r) == nil {
		return 0
	}
	bytes := r.weight * float64(n.PacketSize)
	if fills := k == link || k == ejection && !n.CongestionControl; fills && r.weight > 1 {
		bytes += (r.weight - 1) * float64(n.TrainSize())
	}
	return min(sim.Time(min(bytes*r.perByte, 1<<62)), r.backlog(n.Engine.Now()))
}

// incastBuffers is how far traffic for one interface must back up, in router buffers, before a run says so.
const incastBuffers = 8

// noteIncast is told of the bytes that would queue in the routers on their way to one interface.
func (n *network) noteIncast(bytes float64) {
	if !n.CongestionControl && n.RouterBuffer > 0 && bytes > incastBuffers*float64(n.RouterBuffer) {
		n.model.overflowed = true
	}
}

// pace returns the picoseconds for each byte to which something outside the network holds the sender back, or 0.
func (t *transfer) pace() (perByte float64) {
	own := 0.0
	for i := range t.uses {
		switch u := &t.uses[i]; {
		case u.kind == beside, u.kind == ejection && t.network.CongestionControl:
			perByte = max(perByte, u.expected*u.perByte)
		case u.kind == injection:
			own = u.expected * u.perByte
		}
	}
	if perByte <= 2*own {
		return 0
	}
	return perByte
}

// urgency is the weight of a sender that is held back, as a share of the usual. It asks a link only for its pace.
func (u *use) urgency(n *network, pace float64) float64 {
	if pace == 0 || u.kind == beside || u.kind == ejection && n.CongestionControl {
		return 1
	}
	return min(1, (u.resource.weight+1)*u.perByte/pace)
}

// noteIncast counts a buffer for each transfer by which the receiver is busier than twice the sender.
func (t *transfer) noteIncast() {
	surplus := 0.0
	for i := range t.uses {
		if u := &t.uses[i]; u.kind == ejection {
			surplus += u.expected / u.share
		} else if u.kind == injection {
			surplus -= 2 * u.expected / u.share
		}
	}
	t.network.noteIncast(surplus * float64(t.network.RouterBuffer))
}
