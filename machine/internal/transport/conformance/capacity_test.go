package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A resource is something with a capacity, and the messages that must cross it. It is worked out without the models.
type resource struct {
	rate     sim.Rate
	link     flow.Link // -1 unless it is one of the topology's
	messages []message
}

// resourcesOf finds the resources of some messages, by name. The interfaces of a node count as one.
func resourcesOf(p *platform.Platform, messages []message, onFixedRoutes bool) map[string]*resource {
	resources, s := map[string]*resource{}, &p.Spec
	for i, m := range messages {
		cross := func(name string, number int, rate sim.Rate, link flow.Link) {
			if name = fmt.Sprint(name, " ", number); rate != sim.Unlimited {
				resources[name] = cmp.Or(resources[name], &resource{rate: rate, link: link})
				resources[name].messages = append(resources[name].messages, m)
			}
		}
		if m.From == m.To {
			cross("node memory", m.From, s.MemoryBandwidth, -1)
			continue
		}
		interfaces := sim.Rate(s.Interfaces)
		cross("injection", m.From, s.InjectionBandwidth*interfaces, -1)
		cross("ejection", m.To, s.InjectionBandwidth*interfaces, -1)
		cross("interface", m.From, s.DuplexBandwidth*interfaces, -1)
		cross("interface", m.To, s.DuplexBandwidth*interfaces, -1)
		cross("transfer", i, s.TransferBandwidth, -1)
		for _, id := range p.Topology.Route(nil, m.From, m.To) {
			if link, _ := p.Topology.Link(id); onFixedRoutes {
				cross("network link", int(id), link.Bandwidth, id)
			}
		}
	}
	return resources
}

// A change gives a link a share of its speed from some time on.
type change struct {
	link  flow.Link
	at    sim.Time
	speed float64
}

func degraded(n *machine.Network, changes []change) *machine.Network {
	for _, c := range changes {
		n.Degrade(c.link, c.at, c.speed)
	}
	return n
}

// room returns the bytes that fit between two times. Changes are in the order of their times.
func (r *resource) room(from, to sim.Time, changes []change) (bytes float64) {
	speed := 1.0
	for _, c := range changes {
		if c.link == r.link && c.at < to {
			bytes += speed * max(c.at-from, 0).Seconds()
			from, speed = max(from, c.at), c.speed
		}
	}
	return (bytes + speed*(to-from).Seconds()) * float64(r.rate)
}

// requireWithinCapacity checks that, in every interval, the messages that both began and ended in it fit each resource.
func requireWithinCapacity(t *testing.T, resources map[string]*resource, changes []change, slack float64) {
	t.Helper()
	for name, r := range resources {
		slices.SortFunc(r.messages, func(a, b message) int { return cmp.Compare(a.end, b.end) })
		for _, first := range r.messages {
			bytes := 0.0
			for _, m := range r.messages {
				if m.start < first.start {
					continue
				}
				if bytes += float64(m.Size); bytes > r.room(first.start, m.end, changes)+slack {
					t.Fatalf("%s moved %v bytes from %v to %v, and has room for %.1f", name, bytes, first.start, m.end, r.room(first.start, m.end, changes))
				}
			}
		}
	}
}

// rounding is the bytes that whole picoseconds may gain.
const rounding = 0.5

func TestNoResourceExceedsItsCapacity(t *testing.T) {
	forMachines(t, func(t *testing.T, p *platform.Platform, s shape) {
		for seed := range seeds(2) {
			messages := deliver(t, p.NewNetwork(), mixedTraffic(stream(seed), p.Topology.Nodes())...)
			requireWithinCapacity(t, resourcesOf(p, messages, !s.spreads), nil, rounding)
		}
	})
}
