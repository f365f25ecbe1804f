package machine

import (
	"reflect"
	"strings"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Bystander sends traffic that only loads a network. It is told of all other traffic, so that it can spare events while nothing depends on them.
//
// Deprecated: exported only for the workload background.
type Bystander struct {
	network *Network
	watch   func(size sim.Bytes, meets bool, done sim.Event) sim.Event
	valve   []flow.Use // which all transfers cross that can be recalled
	inModel map[reflect.Type]bool
}

// NewBystander has watch wrap the done of every transfer that is not a bystander's. Meets is false if that shares nothing with this network's links.
//
// Deprecated: exported only for the workload background.
func (n *Network) NewBystander(watch func(size sim.Bytes, meets bool, done sim.Event) sim.Event) *Bystander {
	b := &Bystander{network: n, watch: watch, inModel: map[reflect.Type]bool{}}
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
func (b *Bystander) Start(t Transfer, done sim.Event) {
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
func (b *Bystander) Recall() {
	if b.valve != nil {
		b.network.model.Cut(b.valve[0].Link)
		b.valve = nil
	}
}

// Scales reports whether transfers of a size or more load the network alike, and cost as little to simulate, however long they are.
func (b *Bystander) Scales(size sim.Bytes) bool {
	const buffersInTrain = 2
	model := b.network.spec.Model
	return model != PacketModel && (model != AutoModel || size > buffersInTrain*b.network.fabric.TrainSize())
}

// NextOtherEvent returns when something next happens, apart from the events that isOwn knows and
// those that move transfers along. So it holds only while none but bystanders' are under way.
func (b *Bystander) NextOtherEvent(isOwn func(sim.Event) bool) sim.Time {
	return b.network.engine.NextEvent(func(event sim.Event) bool {
		switch event.(type) {
		case *observed, *restartable:
			return false
		}
		return !isOwn(event) && !b.isInModel(reflect.TypeOf(event))
	})
}

// isInModel goes by the package of an event, so that the models need not mark theirs.
func (b *Bystander) isInModel(event reflect.Type) bool {
	inModel, known := b.inModel[event]
	if !known && event.Kind() == reflect.Pointer {
		path := event.Elem().PkgPath()
		inModel = strings.HasSuffix(path, "/sim/flow") || strings.Contains(path, "/machine/internal/transport")
		b.inModel[event] = inModel
	}
	return inModel
}
