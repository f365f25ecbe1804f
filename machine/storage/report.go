package storage

import (
	"fmt"

	"hpcsim/sim"
)

// The classes of the resources that storage adds to a network.
const (
	ClientLimit = "client limit"
	IOLink      = "I/O link"
	IONode      = "I/O node"
	Filesystem  = "file system"
)

// IsResource reports whether a class of resource belongs to storage.
func IsResource(class string) bool {
	return class == ClientLimit || class == IOLink || class == IONode || class == Filesystem
}

// A Bound is the most that storage could give a job, wherever its data starts from.
type Bound struct {
	// Class names the kind of resource that sets it, of which the job can use Count.
	Class string
	Count int
	Each  sim.Rate
}

// Rate returns the bound as a bandwidth.
func (b Bound) Rate() sim.Rate { return b.Each * sim.Rate(b.Count) }

// String gives the arithmetic, as in "4 I/O nodes × 2.52 GB/s = 10.08 GB/s".
func (b Bound) String() string {
	if b.Count == 1 {
		return fmt.Sprintf("one %s of %v", b.Class, b.Each)
	}
	return fmt.Sprintf("%d %ss × %v = %v", b.Count, b.Class, b.Each, b.Rate())
}

// Bound returns the narrowest stage of the storage that the job's nodes can reach, or false if none has a limit.
func (s *System) Bound(direction Direction) (Bound, bool) {
	stages := []Bound{{Filesystem, 1, s.filesystemBandwidth}}
	if b := s.bridges; b != nil {
		links, ioNodes := map[int]bool{}, map[int]bool{}
		for _, node := range s.job.Nodes() {
			bridge := b.of(node)
			links[bridge], ioNodes[b.ioNode[bridge]] = true, true
		}
		each := map[Direction]sim.Rate{Writing: b.writeBandwidth, Reading: b.readBandwidth}[direction]
		stages = append(stages, Bound{IONode, len(ioNodes), each}, Bound{IOLink, len(links), b.linkBandwidth})
	}
	narrowest := stages[0]
	for _, stage := range stages {
		if stage.Rate().Min(narrowest.Rate()) != narrowest.Rate() {
			narrowest = stage
		}
	}
	return narrowest, narrowest.Each != sim.Unlimited && !s.discard
}

// BusiestBridgeShare returns the part of its I/O node's data that the bridge
// with the most data carried, or false if no data crossed a bridge.
func (s *System) BusiestBridgeShare() (float64, bool) {
	if s.bridges == nil {
		return 0, false
	}
	totals, busiest := make([]sim.Bytes, s.bridges.ioNodes), 0
	for bridge, bytes := range s.bridgeBytes {
		totals[s.bridges.ioNode[bridge]] += bytes
		if bytes > s.bridgeBytes[busiest] {
			busiest = bridge
		}
	}
	total := totals[s.bridges.ioNode[busiest]]
	return float64(s.bridgeBytes[busiest]) / float64(max(total, 1)), total > 0
}
