package aggregation

import "hpcsim/machine"

// A metric is the distance between nodes that an election reckons with.
type metric interface {
	between(a, b int) int
	// sums returns, for each of the nodes, its distances to all of them added up.
	sums(nodes []int) []int64
}

func (e *Election) metric() metric {
	if hierarchy, ok := e.Topology().(machine.Hierarchy); ok && e.options.Weights == Published {
		return fieldMetric{hierarchy}
	}
	return hopMetric{e.Topology()}
}

type hopMetric struct{ machine.Topology }

func (m hopMetric) between(a, b int) int     { return m.Hops(a, b) }
func (m hopMetric) sums(nodes []int) []int64 { return machine.DistanceSums(m.Topology, nodes) }

// fieldMetric is TAPIOCA's distance on the Cray XC40: how many of group,
// chassis, slot and node number differ. It is not the number of hops.
type fieldMetric struct{ machine.Hierarchy }

func (m fieldMetric) fields(node int) []int { return append(m.Address(make([]int, 0, 4), node), node) }

func (m fieldMetric) between(a, b int) (differing int) {
	theirs := m.fields(b)
	for i, field := range m.fields(a) {
		if field != theirs[i] {
			differing++
		}
	}
	return differing
}

func (m fieldMetric) sums(nodes []int) []int64 {
	type value struct{ field, is int }
	alike, sums := map[value]int{}, make([]int64, len(nodes))
	for _, node := range nodes {
		for field, is := range m.fields(node) {
			alike[value{field, is}]++
		}
	}
	for i, node := range nodes {
		for field, is := range m.fields(node) {
			sums[i] += int64(len(nodes) - alike[value{field, is}])
		}
	}
	return sums
}
