package machine

import (
	"iter"

	"hpcsim/internal/record"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// An observed transfer continues the path that started it when it ends.
type observed struct {
	network   *Network
	done      sim.Event
	path      *record.Path
	isStorage bool
	report    *transport.Report
}

func (n *Network) observe(t *Transfer, request *transport.Transfer) sim.Event {
	r := n.engine.Recorder()
	if r.Meter == nil {
		r.Meter = (*meter)(n)
	}
	o, cause := &observed{network: n, done: request.Done, isStorage: len(t.Through) > 0 && !t.OnDevices, report: request.Report}, record.Latency
	if o.isStorage {
		cause = record.Storage
	}
	o.path = r.For(int64(n.engine.Now().Add(t.Delay)), cause)
	return o
}

func (o *observed) Fire() {
	r, now := o.network.engine.Recorder(), int64(o.network.engine.Now())
	class, _ := o.network.blockOf(o.report.Bottleneck)
	path := o.path
	if o.isStorage {
		path = r.Limited(path.Until(int64(o.report.Moves), record.Storage), now, record.Storage, class.Class)
	} else {
		path = r.Limited(path.Until(int64(o.report.Moves), record.Latency), min(int64(o.report.Moves.Add(o.report.Alone)), now), record.Bandwidth, class.Class)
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

func (m *meter) Moving() bool { return m.model.Moving() }

func (m *meter) Worked(at int64) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for link, bytes := range m.model.Moved(sim.Time(at)) {
			if _, named := m.blockOf(link); named && !yield(int(link), bytes/float64(m.model.Capacity(link))) {
				return
			}
		}
	}
}

func (m *meter) Describe(resource int) (class, name string) {
	b, _ := m.blockOf(flow.Link(resource))
	return b.Class, b.Name(resource - int(b.first))
}
