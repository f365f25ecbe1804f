package packet

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
)

// A delayLine holds things that all take one hop's latency, and so are due in the order in which they were added.
type delayLine[T packetOrCredit] struct {
	items []due[T]
	first int // of those that are still in the line
	armed bool
}

type packetOrCredit interface{ *packet | credit }

type due[T packetOrCredit] struct {
	at   sim.Time
	item T
}

func (l *delayLine[T]) add(at sim.Time, item T) {
	if len(l.items) == cap(l.items) && 2*l.first >= len(l.items) {
		l.items, l.first = l.items[:copy(l.items, l.items[l.first:])], 0
	}
	l.items = append(l.items, due[T]{at, item})
}

func (l *delayLine[T]) hasDue(now sim.Time) bool {
	return l.first < len(l.items) && l.items[l.first].at <= now
}

func (l *delayLine[T]) take() T {
	l.first++
	return l.items[l.first-1].item
}

// arm has an event fire when the first item is due, unless one will already.
func (l *delayLine[T]) arm(engine *sim.Engine, event sim.Event) {
	if !l.armed && l.first < len(l.items) {
		l.armed = true
		engine.At(l.items[l.first].at, event)
	}
}

// wires holds the packets between routers. Unlike the engine's queue it knows which come next, and can load them ahead.
type wires struct {
	delayLine[*packet]
	engine *sim.Engine
}

func (w *wires) Fire() {
	for w.hasDue(w.engine.Now()) {
		w.warm()
		w.take().Fire()
	}
	w.armed = false
	w.arm(w.engine, w)
}

// warm prefetches, for packets ever nearer to their arrival, the packet, its next output, and its next queue.
func (w *wires) warm() {
	const step = 3
	if w.first+4*step >= len(w.items) {
		return
	}
	prefetch.Object(w.items[w.first+4*step].item)
	p := w.items[w.first+3*step].item
	prefetch.Object(p.into)
	prefetch.Object(p.route[p.hop])
	if int(p.hop)+1 < len(p.route) {
		prefetch.Line(p.route[p.hop+1])
	}
	p = w.items[w.first+2*step].item
	if o := p.route[p.hop]; int(p.layer) < len(o.queues) {
		prefetch.Target(&o.queues[p.layer])
	}
	p = w.items[w.first+step].item
	if o := p.route[p.hop]; o.nodeInterface == nil && !o.down {
		prefetch.Object(o.queueFor(p))
	}
}
