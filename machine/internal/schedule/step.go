// Package schedule says who sends which blocks to whom at each step of a collective, for every
// algorithm. A [Plan] lists an algorithm's phases, and a [Ledger] checks that they deliver what
// they should. Ranks are only numbers here: package mpi turns steps into messages and time.
package schedule

// A Pattern gives a rank's k-th step, or false after the last. It knows who talks to whom, and
// nothing of the data. Steps are computed on demand, so that no rank stores a list of them.
type Pattern func(at Position, k int) (Step, bool)

// A Position is a rank in a communicator, seen from the root of a collective.
type Position struct{ Rank, Size, Root int }

// A Step sends, receives, does both at once, or is empty.
type Step struct {
	To, From int  // or Nobody
	Span     Span // what is sent
	Overlaps bool // the next step begins without waiting for this one
}

// Nobody is the peer of a step that does not send, or does not receive.
const Nobody = -1

// A Span is consecutive blocks of data, and may wrap round the end. Block i is
// rank i's share, or the i-th part of a long value.
type Span struct{ First, Count int32 }

// Blocks returns the span of count blocks that begins with first.
func Blocks(first, count int) Span { return Span{int32(first), int32(count)} }

// PartStart cuts length elements into parts that differ by at most one, the longer ones first.
func PartStart(length, parts, part int) int {
	return length/parts*part + min(part, length%parts)
}

var idle = Step{To: Nobody, From: Nobody}

func sendTo(to int, s Span) Step { return Step{To: to, From: Nobody, Span: s} }
func receiveFrom(from int) Step  { return Step{To: Nobody, From: from} }
