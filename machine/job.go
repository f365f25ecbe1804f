package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim"
)

// A Job is ranks placed on nodes.
type Job struct {
	nodes        []int
	nodeOf       []int32
	ranksPerNode int
	// inOrder says that the ranks fill consecutive nodes, so that a message need not look its receiver's up.
	inOrder bool
}

// A Mapping orders the slots on a job's nodes; ranks fill them in that order.
// Besides the constants, it may be a letter for each dimension of a [Grid] and
// T for the slot on the node, the last varying fastest, as in "ABCDET".
type Mapping string

// Mappings that suit any topology.
const (
	Block         Mapping = "block"  // fill a node, then the next
	Cyclic        Mapping = "cyclic" // deal ranks to the nodes in turn
	RandomMapping Mapping = "random"
)

// A JobRequest asks for Ranks ranks on the fewest nodes that hold them.
type JobRequest struct {
	Ranks, RanksPerNode int
	Mapping             Mapping
	// Scattered draws the nodes at random. Otherwise the job takes the first ones.
	Scattered bool
	Seed      int64
	// Available, if not nil, are the nodes to choose from, in rising order.
	Available []int
}

// Nodes returns how many nodes the request needs.
func (r JobRequest) Nodes() int { return (r.Ranks + r.RanksPerNode - 1) / r.RanksPerNode }

// NewJob places a job.
func NewJob(t Topology, r JobRequest) (*Job, error) {
	available := r.Available
	if available == nil {
		available = ComputeNodes(t)
	}
	if r.Ranks < 1 || r.RanksPerNode < 1 || r.Nodes() > len(available) {
		return nil, fmt.Errorf("%d ranks at %d a node do not fit %d nodes", r.Ranks, r.RanksPerNode, len(available))
	}
	job := &Job{nodes: allocate(available, r), nodeOf: make([]int32, r.Ranks), ranksPerNode: r.RanksPerNode}
	for rank := range job.nodeOf {
		job.nodeOf[rank] = int32(job.nodes[rank/r.RanksPerNode])
	}
	switch r.Mapping {
	case Block, "":
		job.inOrder = job.nodes[len(job.nodes)-1]-job.nodes[0] == len(job.nodes)-1
	case Cyclic:
		for rank := range job.nodeOf {
			job.nodeOf[rank] = int32(job.nodes[rank%len(job.nodes)])
		}
	case RandomMapping:
		sim.NewStream(r.Seed, "mapping", 0).Shuffle(r.Ranks, func(i, j int) { job.nodeOf[i], job.nodeOf[j] = job.nodeOf[j], job.nodeOf[i] })
	default:
		if err := job.mapByLetters(t, string(r.Mapping)); err != nil {
			return nil, err
		}
	}
	return job, nil
}

// NewListedJob places each rank on the node that a list gives it. The caller has checked that they fit.
func NewListedJob(nodeOf []int, ranksPerNode int) *Job {
	job := &Job{nodes: slices.Compact(slices.Sorted(slices.Values(nodeOf))), nodeOf: make([]int32, len(nodeOf)), ranksPerNode: ranksPerNode}
	for rank, node := range nodeOf {
		job.nodeOf[rank] = int32(node)
	}
	return job
}

func allocate(available []int, r JobRequest) []int {
	if r.Scattered {
		available = slices.Clone(available)
		sim.NewStream(r.Seed, "allocation", 0).Shuffle(len(available), func(i, j int) { available[i], available[j] = available[j], available[i] })
	}
	return slices.Sorted(slices.Values(available[:r.Nodes()]))
}

// DimensionLetters names the dimensions of a [Grid]. T is kept for the slot on a node.
const DimensionLetters = "ABCDEFGHIJKLMNOPQRSUVWXYZ"

func (j *Job) mapByLetters(t Topology, order string) error {
	grid, ok := t.(Grid)
	if !ok {
		return fmt.Errorf("a %v has no dimensions to name with letters", t)
	}
	letters := DimensionLetters[:len(grid.Dims())] + "T"
	if !slices.Equal(slices.Sorted(slices.Values([]byte(order))), slices.Sorted(slices.Values([]byte(letters)))) {
		return fmt.Errorf("it is not an ordering of the letters %s", letters)
	}
	type slot struct{ position, node int }
	sides := append(slices.Clone(grid.Dims()), j.ranksPerNode)
	slots := make([]slot, 0, len(j.nodes)*j.ranksPerNode)
	var coordinates []int
	for _, node := range j.nodes {
		coordinates = append(grid.Coordinates(coordinates[:0], node), 0)
		for onNode := range j.ranksPerNode {
			coordinates[len(sides)-1] = onNode
			position := 0
			for _, letter := range order {
				dim := strings.IndexRune(letters, letter)
				position = position*sides[dim] + coordinates[dim]
			}
			slots = append(slots, slot{position, node})
		}
	}
	slices.SortFunc(slots, func(a, b slot) int { return cmp.Compare(a.position, b.position) })
	for rank := range j.nodeOf {
		j.nodeOf[rank] = int32(slots[rank].node)
	}
	return nil
}

// Ranks returns the number of ranks.
func (j *Job) Ranks() int { return len(j.nodeOf) }

// RanksPerNode returns the most ranks that a node holds.
func (j *Job) RanksPerNode() int { return j.ranksPerNode }

// Nodes returns the job's nodes in rising order. The caller must not change them.
func (j *Job) Nodes() []int { return j.nodes }

// NodeOf returns the node that a rank runs on.
func (j *Job) NodeOf(rank int) int {
	if j.inOrder && uint(rank) < uint(len(j.nodeOf)) {
		return j.nodes[0] + int(uint32(rank)/uint32(j.ranksPerNode))
	}
	return int(j.nodeOf[rank])
}
