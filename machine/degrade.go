package machine

import (
	"math"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Degrade gives a link of the topology, or a resource from [Network.AddResources], a share of its
// capacity from some time on. At 0 it is down, and transfers start again with the bytes that they
// have left. It must be called before the run.
func (n *Network) Degrade(resource flow.Link, at sim.Time, speed float64) {
	n.uniform = nil // its links may now differ
	if speed == 0 && at > 0 {
		n.restartable = true
		n.flows.OnCut(func(done sim.Event, left float64) {
			r := restartableIn(done)
			r.Size, r.cut = sim.Bytes(math.Ceil(left)), true
		})
	}
	if at == 0 {
		n.change(resource, speed)
	} else {
		n.engine.At(at, sim.EventFunc(func() { n.change(resource, speed) }))
	}
}

func (n *Network) change(resource flow.Link, speed float64) {
	link := resource - n.base
	isLink := link >= 0 && int(link) < n.topology.Links()
	if isLink && (speed == 0 || n.detours != nil) {
		if n.detours == nil {
			n.detours = newDetours(n.topology)
		}
		n.detours.set(link, speed == 0)
	}
	if speed == 0 {
		if n.restartable {
			n.flows.Cut(resource)
		}
		return
	}
	n.flows.Mend(resource)
	block, _ := n.blockOf(resource)
	before, capacity := n.flows.Capacity(resource), block.Capacity(int(resource-block.first))*sim.Rate(speed)
	if before == sim.Unlimited {
		return
	}
	n.flows.SetCapacity(resource, capacity)
	if isLink && n.splitter != nil && n.splitter.ByLoad {
		n.splitter.loads[link] = linkLoad{asked: n.splitter.loads[link].asked * float64(before/capacity)}
	}
}

// A restartable transfer starts again if it was cut.
type restartable struct {
	Transfer
	network *Network
	done    sim.Event
	cut     bool
}

func restartableIn(done sim.Event) *restartable {
	if t, ok := done.(*tracked); ok {
		done = t.done
	}
	if o, ok := done.(*observed); ok {
		done = o.done
	}
	return done.(*restartable)
}

func (r *restartable) Fire() {
	r.Delay = 0
	switch {
	case !r.cut || r.Size == 0:
		r.done.Fire()
	case r.Restart != nil:
		r.Restart(r.Size)
	default:
		r.network.Start(r.Transfer, r.done)
	}
}
