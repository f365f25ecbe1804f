package perlink

import (
	"math"

	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
)

// A loading is a transfer's work being handed out.
type loading struct {
	*transfer
	pace float64
	// alone is what the slowest resource would need without other traffic, and queued the longest wait behind that.
	alone, queued sim.Time
}

// load gives each resource its work, and returns how long that would take on an idle machine.
func (t *transfer) load() sim.Time {
	l := loading{transfer: t, pace: t.pace(), alone: t.cap.TimeForFraction(t.size)}
	t.noteIncast()
	if t.began = t.network.Engine.Now(); t.size > 0 {
		for i := range t.uses {
			u := &t.uses[i]
			l.noteQueue(u)
			l.noteWork(u, u.share*t.size)
			l.give(u, u.share)
		}
		l.giveToLinks(t.size)
	}
	t.checkAt(t.began.Add(l.alone).Add(l.queued))
	return l.alone
}

func (l *loading) noteWork(u *use, bytes float64) {
	if alone := u.timeFor(bytes); alone >= l.alone {
		if l.alone = alone; l.report != nil {
			l.report.Bottleneck = u.id
		}
	}
}

func (l *loading) noteQueue(u *use) {
	if u.kind != beside && u.kind != duplex {
		l.queued = max(l.queued, l.network.standingQueue(u.resource, u.kind))
	}
}

func (l *loading) give(u *use, weight float64) {
	u.weight = weight * u.urgency(l.network, l.pace)
	u.mark = l.network.model.add(u.resource, u.share*l.size, u.weight)
	u.period, u.served = u.resource.period, false
}

// giveToLinks routes some of the transfer's bytes.
func (l *loading) giveToLinks(bytes float64) {
	n := l.network
	if l.from == l.to || bytes == 0 {
		return
	}
	d := need{from: int(l.from), to: int(l.to), bytes: bytes, quanta: transport.MaxQuanta}
	if rate := n.InjectionBandwidth.Min(l.cap); rate != sim.Unlimited && n.ByLoad {
		d.picoseconds = bytes / float64(rate) * float64(sim.Second)
		for i := range l.uses {
			if u := &l.uses[i]; u.kind != duplex {
				d.picoseconds = max(d.picoseconds, u.expected/u.share*bytes*u.perByte)
			}
			if u := &l.uses[i]; u.kind == injection || u.kind == ejection {
				// Transfers that share an interface share the parts too, and together still spread as widely.
				d.quanta = min(d.quanta, max(1, int(math.Ceil(transport.MaxQuanta*u.share/u.expected-1e-6))))
			}
		}
	}
	legs, hops := n.route(d)
	if l.hops = max(l.hops, int32(hops)); len(legs) > 1 && n.need.outruns {
		l.reroutings = maxReroutings
	}
	// Paths may share a link. There the transfer does not queue behind itself, and its work is that of them all.
	for _, leg := range legs {
		for _, id := range leg.links {
			prefetch.Object(n.model.resource(n.Base + id).sharing)
		}
	}
	for _, leg := range legs {
		first := len(l.links)
		for _, id := range leg.links {
			if r := n.model.resource(n.Base + id); r.isLimited() {
				l.links = appendUse(l.links, r, leg.share*bytes/l.size, link)
				u := &l.links[len(l.links)-1]
				u.startsPath = len(l.links)-1 == first
				l.noteQueue(u)
			}
		}
	}
	n.carried = n.carried[:0]
	for i := range l.links {
		n.carried = append(n.carried, l.links[i].carried)
		l.give(&l.links[i], l.links[i].share*(l.size/bytes))
	}
	for i := range l.links {
		if u := &l.links[i]; len(legs) == 1 {
			l.noteWork(u, u.share*l.size)
		} else {
			l.noteWork(u, u.carried-n.carried[i])
		}
	}
}

// maxReroutings bounds the cost of a transfer whose paths keep lagging.
const maxReroutings = 3

// worthRerouting is the least gain, as a share of a transfer's time, for which it is rerouted.
const worthRerouting = 0.1

// reroute deals out afresh the bytes on the paths that lag, as routers do that choose for each packet. It returns the link to wait for.
func (t *transfer) reroute(before float64) *use {
	n, l := t.network, loading{transfer: t}
	l.giveToLinks(t.unloadLinks())
	last, picoseconds := n.model.slowest(t.links)
	if t.reroutings++; picoseconds > (1-worthRerouting)*before {
		t.reroutings = maxReroutings // all paths are as busy
	} else if last != nil && t.reroutings < maxReroutings {
		t.checkAt(n.Engine.Now().Add(roundUp(picoseconds / 2)))
	}
	return last
}

// unloadLinks takes a transfer off its links, and returns the bytes that their paths had left.
func (t *transfer) unloadLinks() (left float64) {
	for path := t.links; len(path) > 0; {
		length, onPath := 1, path[0].takeBack(t.network.model)
		for ; length < len(path) && !path[length].startsPath; length++ {
			onPath = max(onPath, path[length].takeBack(t.network.model))
		}
		for i := range length {
			path[i].carried -= onPath
		}
		left, path = left+onPath, path[length:]
	}
	t.links = t.links[:0]
	return left
}
