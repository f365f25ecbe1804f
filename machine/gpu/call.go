package gpu

import (
	"fmt"
	"slices"

	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
)

// An Op is what a call does.
type Op string

// The operations. The root of a broadcast or a reduce is the first rank of the communicator.
const (
	Allreduce     = Op(nccl.Allreduce)
	Allgather     = Op(nccl.Allgather)
	ReduceScatter = Op(nccl.ReduceScatter)
	Broadcast     = Op(nccl.Broadcast)
	Reduce        = Op(nccl.Reduce)
	Alltoall      = Op(nccl.Alltoall)
	// Shift has every rank send to the next, and the last to the first.
	Shift = Op(nccl.Shift)
	// Send is a message from the first rank of a communicator of two to the second.
	Send = Op(nccl.Send)
)

// Ops returns every operation.
func Ops() []Op {
	return []Op{Allreduce, Allgather, ReduceScatter, Broadcast, Reduce, Alltoall, Shift, Send}
}

// Algorithms returns those that a call of the operation can ask for.
func (o Op) Algorithms() []string {
	switch {
	case o == Allreduce:
		return []string{string(nccl.Ring), string(nccl.Tree)}
	case nccl.Op(o).IsExchange():
		return nil
	}
	return []string{string(nccl.Ring)}
}

// Protocols returns the names of those that a call can ask for.
func Protocols() []string { return slices.Clone(nccl.ProtocolNames[:]) }

// A Call is one collective.
type Call struct {
	Op Op
	// Size is for each rank, or for each pair in an alltoall or a reduce-scatter.
	Size sim.Bytes
	// Algorithm and Protocol are chosen by NCCL's rule if they are empty.
	Algorithm, Protocol string
	// Tag only has to be the same on all ranks.
	Tag int
	// Replays, unless it is 0, makes this stand for so many calls in a row. The communicator simulates only the first
	// such call, and the first after each fault of the network. Any other holds its ranks for as long as that did, and loads no link.
	Replays int
}

func (c Call) String() string { return fmt.Sprintf("%s of %v with tag %d", c.Op, c.Size, c.Tag) }

// shape leaves out what does not change how a call runs.
func (c Call) shape() Call {
	c.Tag, c.Replays = 0, 0
	return c
}

func (c Call) check(ranks int) error {
	switch {
	case !slices.Contains(Ops(), c.Op):
		return fmt.Errorf("GPUs have no operation %q", c.Op)
	case c.Size < 0 || c.Replays < 0 || float64(c.Size)*float64(ranks) > 1<<62:
		return fmt.Errorf("%v is out of range", c)
	case c.Op == Send && ranks != 2:
		return fmt.Errorf("a send needs a communicator of two ranks, not of %d", ranks)
	case c.Algorithm != "" && !slices.Contains(c.Op.Algorithms(), c.Algorithm):
		return fmt.Errorf("%s on GPUs has no algorithm %q", c.Op, c.Algorithm)
	case c.Protocol != "" && !slices.Contains(Protocols(), c.Protocol):
		return fmt.Errorf("GPUs have no protocol %q", c.Protocol)
	}
	return nil
}

// A Method says how a call runs.
type Method struct {
	Algorithm, Protocol string
	Channels            int
	// Transfers is how many are simulated, and NetworkBytes what they carry between nodes.
	Transfers, NetworkBytes float64
}

// ErrWrongAnswer marks the failure of a run in which a collective did not give the serial answer.
var ErrWrongAnswer = nccl.ErrWrongAnswer
