package overlay

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine"
)

// Hosts says which nodes the processes of a tree run on.
type Hosts string

// The choices of hosts. On a shared node a process has a core of its own, and shares the node's links and memory.
const (
	AnyHosts  Hosts = "auto" // dedicated if the machine has enough nodes beside the job's, and otherwise shared
	Dedicated Hosts = "dedicated"
	Shared    Hosts = "shared"
)

// A Placement says how processes are laid over those nodes.
type Placement string

// The placements.
const (
	Near   Placement = "near"   // each as near to its middle child as there is room
	Packed Placement = "packed" // on the first nodes
	Spread Placement = "spread" // evenly over all of them
)

// PlaceOptions steer [Place]. The zero value is near, on any hosts.
type PlaceOptions struct {
	Hosts     Hosts
	Placement Placement
	// PerNode is the most processes on a node. Zero means as many as the job has ranks on one.
	// It does not apply to a topology file, each of whose hosts is one node.
	PerNode int
}

// A Layout is a tree with its processes placed and a job's ranks attached. It never changes.
type Layout struct {
	*Tree
	// Hosts is Dedicated or Shared.
	Hosts Hosts

	job    *machine.Job
	nodes  []int // by process
	leafOf []int // by rank
}

// Place puts a tree on a machine beside a job.
func Place(t *Tree, topology machine.Topology, job *machine.Job, options PlaceOptions) (*Layout, error) {
	l := &Layout{Tree: t, Hosts: Dedicated, job: job, leafOf: t.attach(job.Ranks()), nodes: make([]int, t.Processes())}
	unitOf, units := t.units()
	room := cmp.Or(options.PerNode, job.RanksPerNode())
	if t.names != nil {
		room = 1
	}
	nodes := slices.DeleteFunc(slices.Clone(machine.ComputeNodes(topology)), func(node int) bool {
		_, taken := slices.BinarySearch(job.Nodes(), node)
		return taken
	})
	if options.Hosts == Shared || options.Hosts != Dedicated && len(nodes)*room < units {
		l.Hosts, nodes = Shared, slices.Clone(job.Nodes())
		if options.PerNode == 0 || t.names != nil {
			room = max(room, (units+len(nodes)-1)/len(nodes))
		}
	}
	if len(nodes)*room < units {
		return nil, fmt.Errorf("the tree needs %d %s nodes, and there are %d", (units+room-1)/room, l.Hosts, len(nodes))
	}
	nodeOf, middleRanks := slices.Repeat([]int{-1}, units), l.middleRanks()
	free := &freeNodes{topology: topology, nodes: nodes, room: room, used: map[int]int{}}
	for process := t.Processes() - 1; process >= 0; process-- { // children first
		switch unit := unitOf[process]; {
		case nodeOf[unit] >= 0:
		case options.Placement == Packed:
			nodeOf[unit] = nodes[unit/room]
		case options.Placement == Spread:
			nodeOf[unit] = nodes[unit*len(nodes)/units]
		default:
			nodeOf[unit] = free.takeNear(l.middleChildsNode(process, middleRanks))
		}
		l.nodes[process] = nodeOf[unitOf[process]]
	}
	return l, nil
}

// units numbers what is placed together: the hosts of a file, or else each process.
func (t *Tree) units() (unitOf []int, count int) {
	hosts := map[string]int{}
	for process := range t.parents {
		if t.names == nil {
			unitOf, count = append(unitOf, process), count+1
			continue
		}
		if _, known := hosts[t.names[process].host]; !known {
			hosts[t.names[process].host], count = count, count+1
		}
		unitOf = append(unitOf, hosts[t.names[process].host])
	}
	return unitOf, count
}

// middleRanks returns the middle back end of each leaf that has any.
func (l *Layout) middleRanks() map[int]int {
	middle, first := map[int]int{}, 0
	for rank, leaf := range l.leafOf {
		if rank+1 == len(l.leafOf) || l.leafOf[rank+1] != leaf {
			middle[leaf], first = (first+rank)/2, rank+1
		}
	}
	return middle
}

func (l *Layout) middleChildsNode(process int, middleRanks map[int]int) int {
	if children := l.children[process]; len(children) > 0 {
		return l.nodes[children[len(children)/2]]
	}
	return l.job.NodeOf(middleRanks[process])
}

// freeNodes hands out room on nodes.
type freeNodes struct {
	topology machine.Topology
	nodes    []int // that still have room, rising
	room     int
	used     map[int]int
}

// takeNear looks at the nodes next to the target in number and at a sample of the rest, which keeps large trees linear.
func (f *freeNodes) takeNear(target int) int {
	const window, samples = 64, 512
	place, found := slices.BinarySearch(f.nodes, target)
	if !found {
		around, least := place, -1
		try := func(i int) {
			if hops := f.topology.Hops(target, f.nodes[i]); least < 0 || hops < least {
				place, least = i, hops
			}
		}
		for i := max(around-window, 0); i < min(around+window, len(f.nodes)); i++ {
			try(i)
		}
		for i := 0; i < len(f.nodes); i += (len(f.nodes)/samples + 1) | 1 {
			try(i)
		}
	}
	node := f.nodes[place]
	if f.used[node]++; f.used[node] == f.room {
		f.nodes = slices.Delete(f.nodes, place, place+1)
	}
	return node
}

// NodeOf returns the node that a process runs on.
func (l *Layout) NodeOf(process int) int { return l.nodes[process] }

// LeafOf returns the process that a rank attaches to.
func (l *Layout) LeafOf(rank int) int { return l.leafOf[rank] }

// ExtraNodes returns how many nodes the tree takes beside the job's.
func (l *Layout) ExtraNodes() int {
	if l.Hosts == Shared {
		return 0
	}
	return len(slices.Compact(slices.Sorted(slices.Values(l.nodes))))
}
