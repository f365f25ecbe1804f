package machine

import (
	"hpcsim/internal/base/private"
	"hpcsim/machine/internal/transport"
	"hpcsim/machine/internal/transport/perlink"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A bystander sends traffic that only loads a network. It is told of all other traffic, so that it can spare events while nothing depends on them.
type bystander struct {
	network *Network
	watch   func(size sim.Bytes, meets bool, done sim.Event) sim.Event
	valve   []flow.Use // which all transfers cross that can be recalled
}

// NewBystander has watch wrap the done of every transfer that is not a bystander's. Meets is false if that shares nothing with this network's links.
func (of privateNetwork) NewBystander(watch func(size sim.Bytes, meets bool, done sim.Event) sim.Event) *bystander {
	n := of.Owner
	b := &bystander{network: n, watch: watch}
	n.bystanders = append(n.bystanders, b)
	return b
}

func (n *Network) watched(t *Transfer, done sim.Event) sim.Event {
	for _, b := range n.bystanders {
		done = b.watch(t.Size, b.network == n && t.From != t.To, done)
	}
	return done
}

// Start is [Network.Start]. A transfer with a Restart can be recalled.
func (b *bystander) Start(t Transfer, done sim.Event) {
	n := b.network
	bystanders, restartable := n.bystanders, n.restartable
	if n.bystanders = nil; t.Restart != nil {
		if b.valve == nil {
			const neverLimiting = 1e30
			b.valve = []flow.Use{{Link: n.model.AddLinks(1, func(int) sim.Rate { return neverLimiting }), Share: 1}}
		}
		t.Through, n.restartable = b.valve, true
	}
	n.Start(t, done)
	n.bystanders, n.restartable = bystanders, restartable
}

// Recall ends the transfers that have a Restart, which is then told what they have left.
func (b *bystander) Recall() {
	if b.valve != nil {
		b.network.model.Cut(b.valve[0].Link)
		b.valve = nil
	}
}

// Scales reports whether transfers of a size or more load the network alike, and cost as little to simulate, however long they are.
func (b *bystander) Scales(size sim.Bytes) bool {
	spec := &b.network.spec
	return spec.Model != PacketModel && (spec.Model != AutoModel || size > perlink.LongestTrain(spec.PacketSize, spec.RouterBuffer))
}

// NextOtherEvent returns when something next happens, apart from the events that isOwn knows and
// those that move transfers along. So it holds only while none but bystanders' are under way.
func (b *bystander) NextOtherEvent(isOwn func(sim.Event) bool) sim.Time {
	return private.Of(b.network.engine).NextEvent(func(event sim.Event) bool {
		switch event.(type) {
		case transport.Event, *observed, *restartable:
			return false
		}
		return !isOwn(event)
	})
}
