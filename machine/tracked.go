package machine

import (
	"slices"

	"hpcsim/internal/base/prefetch"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A tracked transfer holds something that it must give back when it ends: its
// load on the links, or the private link that caps its rate.
type tracked struct {
	network  *Network
	from, to int
	out, in  int32 // ports
	size     sim.Bytes
	delay    sim.Time
	links    []flow.Use // between the routers
	others   []flow.Use
	demand   float64 // in bytes a second; 0 if it is not counted as load
	done     sim.Event

	cap    flow.Link // stays with the object when that is recycled
	hasCap bool
}

// track takes over a transfer, whose uses so far are in n.uses.
func (n *Network) track(t *Transfer, out, in int, done sim.Event) *tracked {
	held := n.spareTracked.Get()
	held.network, held.from, held.to, held.done = n, t.From, t.To, done
	held.out, held.in = int32(out), int32(in)
	held.size, held.delay, held.demand = t.Size, n.delay(t), 0
	held.links, held.others = held.links[:0], append(held.others[:0], n.uses...)
	if !held.hasCap && n.spec.TransferBandwidth != sim.Unlimited {
		held.cap, held.hasCap = n.newCap(), true
	}
	if held.hasCap {
		held.others = append(held.others, flow.Use{Link: held.cap, Share: 1})
	}
	return held
}

func (n *Network) newCap() flow.Link {
	const block = 1024
	if n.capsLeft == 0 {
		n.nextCap, n.capsLeft = n.flows.AddLinks(block, func(int) sim.Rate { return n.spec.TransferBandwidth }), block
	}
	n.nextCap, n.capsLeft = n.nextCap+1, n.capsLeft-1
	return n.nextCap - 1
}

func (t *tracked) addShare(path []flow.Link, share float64) {
	for _, link := range path {
		if i := slices.IndexFunc(t.links, func(use flow.Use) bool { return use.Link == link }); i >= 0 {
			t.links[i].Share += share
		} else {
			t.links = append(t.links, flow.Use{Link: link, Share: share})
		}
	}
}

func (t *tracked) launch(hops int) {
	n := t.network
	n.uses = append(n.uses[:0], t.others...)
	for _, use := range t.links {
		n.uses = append(n.uses, flow.Use{Link: n.base + use.Link, Share: use.Share})
	}
	n.startFlow(t.delay.Add(n.spec.HopLatency.Times(hops)), t.size, t)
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
