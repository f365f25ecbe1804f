package machine

import (
	"fmt"

	"hpcsim/sim"
	"hpcsim/sim/flow"
	"hpcsim/sim/settings"
)

// A Tier is a kind of memory in every node, in which buffers can be placed.
type Tier struct {
	Name      string
	Latency   sim.Time
	Bandwidth sim.Rate
	// WriteBandwidth is for a device that is slower or faster to write. Zero means Bandwidth.
	WriteBandwidth sim.Rate
	// Capacity is zero if there is no limit.
	Capacity sim.Bytes
}

// Holds reports whether size bytes fit.
func (t Tier) Holds(size sim.Bytes) bool { return t.Capacity == 0 || size <= t.Capacity }

func readTiers(keys *settings.Table) (tiers []Tier) {
	for _, name := range keys.Tables() {
		table := keys.Table(name)
		tier := Tier{
			Name:           name,
			Latency:        settings.Duration("latency", "added to each access to a buffer in this tier").Default(0).Read(table),
			Bandwidth:      settings.Rate("bandwidth", "shared by the accesses on one node").Read(table),
			WriteBandwidth: settings.Rate("write_bandwidth", "if writing differs from `bandwidth`").Read(table),
			Capacity:       settings.Size("capacity", "on each node; 0 for no limit").Default(0).Read(table),
		}
		if tier.Bandwidth == sim.Unlimited && tier.WriteBandwidth != sim.Unlimited {
			table.Reject("write_bandwidth", "needs a `bandwidth` beside it", "give the rate for reading as `bandwidth`")
		}
		tiers = append(tiers, tier)
	}
	return tiers
}

// A Buffer says where the bytes of a transfer lie on a node. The zero Buffer is
// ordinary memory, which adds nothing to a transfer.
type Buffer struct{ tier int16 }

// InTier returns a buffer in Spec.Tiers[index].
func InTier(index int) Buffer { return Buffer{int16(index + 1)} }

func (n *Network) addTiers() {
	for _, tier := range n.spec.Tiers {
		resources := Alike(tier.Name, "", n.topology.Nodes(), tier.Bandwidth)
		resources.Name = func(node int) string { return fmt.Sprintf("%s of node %d", tier.Name, node) }
		n.tiers = append(n.tiers, n.AddResources(resources))
	}
}

func (n *Network) bufferLatency(b Buffer) sim.Time {
	if b.tier == 0 {
		return 0
	}
	return n.spec.Tiers[b.tier-1].Latency
}

// useBuffer adds a buffer's tier to a flow. Reads and writes share the device, a slower write taking more of it.
func (n *Network) useBuffer(uses []flow.Use, b Buffer, node int, writing bool) []flow.Use {
	if b.tier == 0 {
		return uses
	}
	tier, share := n.spec.Tiers[b.tier-1], 1.0
	if writing && tier.WriteBandwidth != sim.Unlimited {
		share = float64(tier.Bandwidth / tier.WriteBandwidth)
	}
	return append(uses, flow.Use{Link: n.tiers[b.tier-1] + flow.Link(node), Share: share})
}

// copyShare is how much of a node's copy bandwidth a transfer within it takes. The
// first tier is ordinary memory; a copy to or from another only reads or only writes that.
func copyShare(source, destination Buffer) float64 {
	if source.tier > 1 || destination.tier > 1 {
		return 0.5
	}
	return 1
}
