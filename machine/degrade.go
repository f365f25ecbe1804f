package machine

import (
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Degrade gives a link of the topology, or a resource from [Network.AddResources], a share of its
// capacity from some time on. At 0 it is down, and transfers start again with the bytes that they
// have left. It must be called before the run.
func (n *Network) Degrade(resource flow.Link, at sim.Time, speed float64) {
	n.fabric.Uniform = nil // its links may now differ
	n.restartable = n.restartable || speed == 0 && at > 0
	n.degradeRails(resource, at, speed)
	if at == 0 {
		n.change(resource, speed)
		return
	}
	n.engine.At(at, sim.EventFunc(func() { n.change(resource, speed) }))
	if planner, ok := n.model.(transport.Planner); ok {
		planner.Foresee(resource, at)
	}
}

// Changes counts the times that a resource has changed its speed so far.
func (of privateNetwork) Changes() int { return of.Owner.changes }

func (n *Network) change(resource flow.Link, speed float64) {
	n.changes++
	link := resource - n.fabric.Base
	isLink := link >= 0 && int(link) < n.topology.Links()
	if isLink {
		n.fabric.SetDown(link, speed == 0)
	}
	if speed == 0 {
		if n.restartable {
			n.model.Cut(resource)
		}
		return
	}
	n.model.Mend(resource)
	block, _ := n.blockOf(resource)
	before, capacity := n.model.Capacity(resource), block.Capacity(int(resource-block.first))*sim.Rate(speed)
	if before == sim.Unlimited {
		return
	}
	n.model.SetCapacity(resource, capacity)
	if isLink {
		n.transport.Rescaled(link, before, capacity)
	}
}

// A restartable transfer starts again if it was cut.
type restartable struct {
	Transfer
	network *Network
	done    sim.Event
	report  *transport.Report
}

func (r *restartable) Fire() {
	r.Delay, r.Size = 0, r.report.Left
	switch {
	case r.Size == 0:
		r.done.Fire()
	case r.Restart != nil:
		r.Restart(r.Size)
	default:
		r.network.Start(r.Transfer, r.done)
	}
}
