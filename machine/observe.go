package machine

import (
	"iter"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// An observed transfer continues the path that started it when it ends.
type observed struct {
	network   *Network
	done      sim.Event
	path      *record.Path
	isStorage bool

	moves      sim.Time // when its latency is over
	alone      sim.Time
	uses       []flow.Use
	bottleneck flow.Link
}

const noLink = -1

func (n *Network) observe(t *Transfer, done sim.Event) sim.Event {
	r := n.engine.Recorder()
	if r.Meter == nil {
		r.Meter = (*meter)(n)
		n.flows.OnEnd(func(done sim.Event, isBottleneck func(flow.Link) bool) {
			o := observedIn(done)
			if i := slices.IndexFunc(o.uses, func(use flow.Use) bool { return isBottleneck(use.Link) }); i >= 0 {
				o.bottleneck = o.uses[i].Link
			}
		})
	}
	o, cause := &observed{network: n, done: done, isStorage: len(t.Through) > 0, bottleneck: noLink}, record.Latency
	if o.isStorage {
		cause = record.Storage
	}
	o.path = r.For(int64(n.engine.Now().Add(t.Delay)), cause)
	return o
}

func observedIn(done sim.Event) *observed {
	if t, ok := done.(*tracked); ok {
		done = t.done
	}
	return done.(*observed)
}

// startFlow starts a flow over n.uses.
func (n *Network) startFlow(delay sim.Time, size sim.Bytes, done sim.Event) {
	if n.engine.Recorder() != nil {
		o := observedIn(done)
		o.moves, o.uses = n.engine.Now().Add(delay), slices.Clone(n.uses)
		for _, use := range o.uses {
			o.alone = max(o.alone, n.flows.Capacity(use.Link).TimeForFraction(use.Share*float64(size)))
		}
	}
	n.flows.Start(delay, size, n.uses, done)
}

func (o *observed) Fire() {
	r, now := o.network.engine.Recorder(), int64(o.network.engine.Now())
	class, _ := o.network.blockOf(o.bottleneck)
	path := o.path
	if o.isStorage {
		path = r.Limited(path.Until(int64(o.moves), record.Storage), now, record.Storage, class.Class)
	} else {
		path = r.Limited(path.Until(int64(o.moves), record.Latency), min(int64(o.moves.Add(o.alone)), now), record.Bandwidth, class.Class)
		path = r.Limited(path, now, record.Contention, class.Class)
	}
	r.Resume(path)
	if !o.network.shared {
		r.Ended(path)
	}
	o.done.Fire()
}

// A meter is a network as a recorder reads it.
type meter Network

func (m *meter) Moving() bool { return m.flows.Moving() }

func (m *meter) Worked(at int64) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for link, bytes := range m.flows.Moved(sim.Time(at)) {
			if _, named := m.blockOf(link); named && !yield(int(link), bytes/float64(m.flows.Capacity(link))) {
				return
			}
		}
	}
}

func (m *meter) Describe(resource int) (class, name string) {
	b, _ := m.blockOf(flow.Link(resource))
	return b.Class, b.Name(resource - int(b.first))
}
