package overlay

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/internal/base/pool"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/sim"
)

// Costs are the processor times of an overlay. In the zero Costs it is free.
type Costs struct {
	SendOverhead, ReceiveOverhead sim.Time
	// CombineBandwidth is how fast a filter takes in the packets of a wave after the first.
	CombineBandwidth sim.Rate
	// Header is added to every packet on the wire.
	Header sim.Bytes
}

// A Network is an overlay in one run. Inside it, processes and back ends are numbered together, the back ends last.
type Network struct {
	door[privateNetwork]
	machine *machine.Network
	layout  *Layout
	costs   Costs

	freeAt    []sim.Time // of each process's core
	up, down  []edge     // by the lower end
	load      Load
	crossings pool.Pool[crossing]
	warmRank  func(rank int) // or nil
	// These are for a recording.
	paths []*record.Path
	tree  *record.Tree
}

// A Load counts the work of an overlay. Its bytes are payload.
type Load struct {
	// Up and Down are the bytes on the edges of each level. Level 0 is just below the front end.
	Up, Down     []sim.Bytes
	Packets      int64
	FrontEndBusy sim.Time
}

// NewNetwork starts an overlay on a machine's network.
func NewNetwork(on *machine.Network, layout *Layout, costs Costs) *Network {
	ends, levels := layout.Processes()+len(layout.leafOf), layout.Depth()+1
	return &Network{
		machine: on, layout: layout, costs: costs,
		freeAt: make([]sim.Time, layout.Processes()), up: make([]edge, ends), down: make([]edge, ends),
		load: Load{Up: make([]sim.Bytes, levels), Down: make([]sim.Bytes, levels)},
	}
}

// KeepWarm gives a function that prefetches the memory of a back end, for which a packet is about to come.
func (of privateNetwork) KeepWarm(warm func(rank int)) { of.Owner.warmRank = warm }

// TakeLoad returns the load since it was last taken.
func (n *Network) TakeLoad() Load {
	n.tree.Settle()
	load := n.load
	n.load = Load{Up: make([]sim.Bytes, len(load.Up)), Down: make([]sim.Bytes, len(load.Down))}
	return load
}

// A FrontEnd is the handle of the code at the root.
type FrontEnd struct {
	*sim.Process
	network *Network
}

// StartFrontEnd runs body as the front end, once the machine's engine runs.
func (n *Network) StartFrontEnd(body func(FrontEnd)) {
	n.machine.Engine().Spawn("front end", 0, func(p *sim.Process) { body(FrontEnd{p, n}) })
}

// Compute spends time on the front end's core, which its filters share.
func (f FrontEnd) Compute(d sim.Time) {
	if d < 0 {
		f.Abort(fmt.Errorf("a computation cannot take the negative time %v", d))
	}
	f.Sleep(f.network.work(0, f.Now(), d, record.Compute) - f.Now())
}

// A BackEnd is a rank's handle. Its process is the one that the rank runs as.
type BackEnd struct {
	Process *sim.Process
	Rank    int
}

// A Communicator is the back ends of a stream, with the part of the tree that leads to them.
type Communicator struct {
	network  *Network
	children [][]int32 // by process: only those that lead to a member
	places   []int32   // by end: among those
	member   []bool    // by rank
	members  int
}

// Everyone returns the communicator of all back ends.
func (n *Network) Everyone() *Communicator {
	return n.communicator(slices.Repeat([]bool{true}, len(n.layout.leafOf)))
}

// Communicator returns the communicator of the back ends with the given ranks.
// A rank that the job lacks fails the run.
func (n *Network) Communicator(ranks ...int) *Communicator {
	member := make([]bool, len(n.layout.leafOf))
	for _, rank := range ranks {
		if rank < 0 || rank >= len(member) {
			engine := n.machine.Engine()
			engine.Fail(fmt.Errorf("at virtual time %v a communicator names back end %d, and the job has ranks 0 to %d", engine.Now(), rank, len(member)-1))
			break
		}
		member[rank] = true
	}
	return n.communicator(member)
}

func (n *Network) communicator(member []bool) *Communicator {
	c := &Communicator{network: n, children: make([][]int32, n.layout.Processes()), places: make([]int32, len(n.up)), member: member}
	for rank, leaf := range n.layout.leafOf {
		if member[rank] {
			c.adopt(leaf, n.endOf(rank))
			c.members++
		}
	}
	for process := n.layout.Processes() - 1; process >= 0; process-- {
		for _, child := range n.layout.children[process] {
			if c.children[child] != nil {
				c.adopt(process, child)
			}
		}
	}
	return c
}

func (c *Communicator) adopt(parent, end int) {
	c.places[end], c.children[parent] = int32(len(c.children[parent])), append(c.children[parent], int32(end))
}

func (n *Network) endOf(rank int) int { return n.layout.Processes() + rank }

func (n *Network) parentOf(end int) int {
	if rank := end - n.layout.Processes(); rank >= 0 {
		return n.layout.leafOf[rank]
	}
	return n.layout.parents[end]
}

// locate returns the parent and the node of a process or a back end.
func (n *Network) locate(end int) (parent, node int) {
	if rank := end - n.layout.Processes(); rank >= 0 {
		return n.layout.leafOf[rank], n.layout.job.NodeOf(rank)
	}
	return n.layout.parents[end], n.layout.nodes[end]
}

// work books d on a process's core, from a time on or as soon after as it is free, and returns when that ends.
func (n *Network) work(process int, from, d sim.Time, cause record.Cause) sim.Time {
	if process == 0 {
		n.load.FrontEndBusy += d
	}
	start := max(n.freeAt[process], from)
	n.freeAt[process] = start.Add(d)
	if n.machine.Engine().Recorder() != nil {
		n.noteWork(process, start, cause)
	}
	return n.freeAt[process]
}

// noteWork continues the path of a process's core, or that of the packet if the core was free.
func (n *Network) noteWork(process int, start sim.Time, cause record.Cause) {
	r := n.machine.Engine().Recorder()
	if n.paths == nil {
		n.paths = make([]*record.Path, len(n.freeAt))
		n.tree = &record.Tree{Parents: n.layout.parents, Busy: make([]int64, len(n.freeAt))}
		r.Tree = cmp.Or(r.Tree, n.tree)
	}
	path := n.paths[process]
	if path == nil || path.End() < int64(start) {
		path = r.For(int64(start), record.Waiting)
	}
	n.paths[process] = r.Limited(path, int64(n.freeAt[process]), cause, "core of a tree process")
	n.tree.Busy[process] += int64(n.freeAt[process] - start)
	r.Follow(n.paths[process])
}
