// Package nccl plans collectives on GPUs as NCCL 2.23 does. It chooses an algorithm and a protocol, says who sends
// which chunk to whom, and checks the answer. It knows nothing of time.
package nccl

import "math/bits"

// An Op is what a call does.
type Op string

// The operations. The last three are grouped sends and receives, for which there is no choice of algorithm.
const (
	Allreduce     Op = "allreduce"
	Allgather     Op = "allgather"
	ReduceScatter Op = "reduce-scatter"
	Broadcast     Op = "bcast"
	Reduce        Op = "reduce"
	Alltoall      Op = "alltoall"
	Shift         Op = "sendrecv"
	Send          Op = "send"
)

// IsExchange reports whether an operation is made of sends and receives.
func (o Op) IsExchange() bool { return o == Alltoall || o == Shift || o == Send }

// steps returns how many a chunk takes round a ring of some ranks.
func (o Op) steps(ranks int) int {
	if o == Allreduce {
		return 2 * (ranks - 1)
	}
	return ranks - 1
}

func (o Op) isChain() bool { return o == Broadcast || o == Reduce }

// An Algorithm is the shape of a collective's channels.
type Algorithm string

// The algorithms.
const (
	Ring   Algorithm = "ring"
	Tree   Algorithm = "tree"
	Direct Algorithm = "direct"
)

// A Protocol is how the receiver of a chunk learns that it is there.
type Protocol int

// The protocols.
const (
	LL Protocol = iota
	LL128
	Simple
	Protocols
)

// ProtocolNames has the name of each.
var ProtocolNames = [Protocols]string{"ll", "ll128", "simple"}

// Inflation returns the bytes on the wire for one of data. The rest are flags.
func (p Protocol) Inflation() float64 { return [Protocols]float64{2, 128.0 / 120, 1}[p] }

// Slots is how many chunks a connection's buffer holds.
const Slots = 8

// MaxChannels is the most that a communicator has.
const MaxChannels = 32

func floorLog2(n int) int { return bits.Len(uint(n)) - 1 }

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
