package storage

import "hpcsim/sim"

// A Bound is the most that storage could give a job, wherever its data starts from.
type Bound struct {
	// Class names the kind of resource that sets it, of which the job can use Count.
	Class string
	Count int
	Each  sim.Rate
}

// Rate returns the bound as a bandwidth.
func (b Bound) Rate() sim.Rate { return b.Each * sim.Rate(b.Count) }

// Bound returns the narrowest stage of the storage that the job's nodes can reach, or false if none has a limit.
func (s *System) Bound(direction Direction) (Bound, bool) {
	stages := []Bound{{"file system", 1, s.filesystemBandwidth}}
	if b := s.bridges; b != nil {
		links, ioNodes := map[int]bool{}, map[int]bool{}
		for _, node := range s.job.Nodes() {
			bridge := b.of(node)
			links[bridge], ioNodes[b.ioNode[bridge]] = true, true
		}
		each := map[Direction]sim.Rate{Writing: b.writeBandwidth, Reading: b.readBandwidth}[direction]
		stages = append(stages, Bound{"I/O node", len(ioNodes), each}, Bound{"I/O link", len(links), b.linkBandwidth})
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
