package maxmin

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A tracked transfer has something to see to when it ends: its load on the
// links, the private link that caps its rate, or its report.
type tracked struct {
	network *network
	split
	size   sim.Bytes
	delay  sim.Time
	uses   []flow.Use // without those of the split, unless there is a report
	done   sim.Event
	report *transport.Report

	cap    flow.Link // stays with the object when that is recycled
	hasCap bool
}

// track takes over a transfer, whose uses so far are in n.uses.
func (n *network) track(t *transport.Transfer) *tracked {
	held := n.spareTracked.Get()
	held.network, held.size, held.delay, held.done, held.report = n, t.Size, t.Delay, t.Done, t.Report
	held.uses, held.split = append(held.uses[:0], n.uses...), split{links: held.links[:0]}
	if n.isCapped(t) {
		if !held.hasCap {
			held.cap, held.hasCap = n.newCap(), true
		}
		held.uses = append(held.uses, flow.Use{Link: held.cap, Share: 1})
	}
	return held
}

func (n *network) newCap() flow.Link {
	const block = 1024
	if n.capsLeft == 0 {
		n.nextCap, n.capsLeft = n.solver.AddLinks(block, func(int) sim.Rate { return n.TransferBandwidth }), block
	}
	n.nextCap, n.capsLeft = n.nextCap+1, n.capsLeft-1
	return n.nextCap - 1
}

func (t *tracked) launch(hops int) {
	n := t.network
	n.uses = append(n.uses[:0], t.uses...)
	for _, use := range t.links {
		n.uses = append(n.uses, flow.Use{Link: n.Base + use.Link, Share: use.Share})
	}
	latency := t.delay.Add(n.HopLatency.Times(hops))
	if t.report != nil {
		n.solver.startReporting()
		t.uses, t.report.Moves = append(t.uses[:0], n.uses...), n.Engine.Now().Add(latency)
		for _, use := range t.uses {
			t.report.Alone = max(t.report.Alone, n.solver.Capacity(use.Link).TimeForFraction(use.Share*float64(t.size)))
		}
	}
	n.solver.Start(latency, t.size, n.uses, t)
}

func (t *tracked) Warm() { prefetch.Behind(&t.done) }

func (t *tracked) Fire() {
	if t.demand > 0 {
		t.network.splitter.withdraw(t)
	}
	done := t.done
	t.network.spareTracked.Put(t)
	done.Fire()
}
