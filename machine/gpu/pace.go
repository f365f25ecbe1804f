package gpu

import (
	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
)

// A pacer keeps the transfers of one connection in a queue, as a network interface does. The network models would
// share the link among all that had been started, so each starts only a latency before the one ahead is expected to end.
type pacer struct {
	started, landed int32
	// depth is how many may be under way.
	depth int32
	// picosecondsPerByte is the pace of the last that landed, or 0.
	picosecondsPerByte float64
	followAt, wake     sim.Time
	underWay           [nccl.Slots]struct {
		since sim.Time
		bytes float64
	}
}

// newPacer returns one for transfers of about some bytes, on a way with some latency and at most some rate.
func newPacer(bytes float64, latency sim.Time, rate sim.Rate) pacer {
	if latency == 0 {
		return pacer{depth: 1}
	} else if rate == sim.Unlimited {
		return pacer{depth: nccl.Slots}
	}
	return pacer{depth: int32(min(2+latency.Seconds()*float64(rate)/max(bytes, 1), nccl.Slots)), picosecondsPerByte: float64(sim.Second) / float64(rate)}
}

// mayStart reports whether another transfer may, if it need not wait beyond some time either. If that is only a matter of time, it fires again then.
func (p *pacer) mayStart(engine *sim.Engine, notBefore sim.Time, again sim.Event) bool {
	if p.started-p.landed >= p.depth {
		return false
	} else if p.started > p.landed {
		notBefore = max(notBefore, p.followAt)
	}
	if notBefore > engine.Now() && notBefore != p.wake {
		p.wake = notBefore
		engine.At(notBefore, again)
	}
	return notBefore <= engine.Now()
}

func (p *pacer) start(now sim.Time, bytes float64) {
	slot := &p.underWay[p.started%nccl.Slots]
	slot.since, slot.bytes = now, bytes
	p.started, p.followAt = p.started+1, now.Add(sim.Seconds(p.picosecondsPerByte*bytes/float64(sim.Second)))
}

// land takes the oldest transfer for the one that has ended, and returns when that started.
func (p *pacer) land(now, latency sim.Time) (since sim.Time) {
	slot := &p.underWay[p.landed%nccl.Slots]
	p.landed, p.picosecondsPerByte = p.landed+1, float64(max(now-slot.since-latency, 0))/max(slot.bytes, 1)
	return slot.since
}

func scaled(t sim.Time, factor float64) sim.Time {
	if factor == 1 {
		return t
	}
	return sim.Seconds(t.Seconds() * factor)
}

// latencyOf returns what the library adds to a message of some bytes on the wire.
func (l *library) latencyOf(w *way, p nccl.Protocol, bytes float64) sim.Time {
	switch {
	case !w.isRemote():
		return l.local[p]
	case bytes > float64(l.eagerLimit):
		return l.network[p] + l.rendezvous
	}
	return l.network[p]
}
