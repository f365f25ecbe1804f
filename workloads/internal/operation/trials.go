package operation

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A Trial runs a collective once on a rank, and finds whether that rank got the right answer.
type Trial struct {
	// Call may end a step of a rank without a stack.
	Call func(c *mpi.Comm)
	// WasRight is asked once the call is over.
	WasRight func(c *mpi.Comm) bool
}

// withStack makes a Trial of a function that blocks.
func withStack(ranks int, run func(c *mpi.Comm) (right bool)) Trial {
	right := make([]bool, ranks)
	return Trial{
		func(c *mpi.Comm) { c.WithStack(func() { right[c.Rank()] = run(c) }) },
		func(c *mpi.Comm) bool { return right[c.Rank()] },
	}
}

// samples makes the values that ranks contribute, and knows the serial answer.
type samples[T any] struct {
	of    func(rank, peer int) T
	op    mpi.Op[T]
	add   func(a, b T) T
	equal func(a, b T) bool
	part  func(whole T, index, of int) T
}

func sampleSource(rank, peer int) *rand.PCG { return rand.NewPCG(uint64(rank)+1, uint64(peer)) }

func realSamples(size sim.Bytes) samples[[]byte] {
	return samples[[]byte]{
		of: func(rank, peer int) []byte {
			value, source := make([]byte, 0, size+8), sampleSource(rank, peer)
			for sim.Bytes(len(value)) < size {
				value = binary.LittleEndian.AppendUint64(value, source.Uint64())
			}
			return value[:size]
		},
		op: mpi.Each(mpi.Sum[byte]()),
		add: func(a, b []byte) []byte {
			sum := slices.Clone(a)
			for i := range sum {
				sum[i] += b[i]
			}
			return sum
		},
		equal: bytes.Equal,
		part:  func(whole []byte, index, of int) []byte { return whole[len(whole)/of*index:][:len(whole)/of] },
	}
}

type token = mpi.Sized[uint64]

func sizedSamples(size sim.Bytes) samples[token] {
	return samples[token]{
		of:    func(rank, peer int) token { return token{Value: sampleSource(rank, peer).Uint64(), Size: size} },
		op:    mpi.OnSized(mpi.Sum[uint64]()),
		add:   func(a, b token) token { return token{Value: a.Value + b.Value, Size: size} },
		equal: func(a, b token) bool { return a == b },
		part:  func(whole token, _, of int) token { return token{Value: whole.Value, Size: size / sim.Bytes(of)} },
	}
}

// serial returns the ranks' values, and the sum up to each.
func (s samples[T]) serial(ranks int) (inputs, sums []T) {
	inputs, sums = make([]T, ranks), make([]T, ranks)
	for rank := range inputs {
		if inputs[rank] = s.of(rank, 0); rank == 0 {
			sums[rank] = inputs[rank]
		} else {
			sums[rank] = s.add(sums[rank-1], inputs[rank])
		}
	}
	return inputs, sums
}

func (s samples[T]) trial(op mpi.Collective, ranks int) Trial {
	const root = 0
	inputs, sums := s.serial(ranks)
	total := sums[ranks-1]
	results := make([]T, ranks)
	// got also forgets the result, so that it cannot pass for that of a later call.
	got := func(c *mpi.Comm, due T) bool {
		var result T
		result, results[c.Rank()] = results[c.Rank()], result
		return s.equal(result, due)
	}
	switch op {
	case mpi.OpBarrier:
		return Trial{(*mpi.Comm).Barrier, func(*mpi.Comm) bool { return true }} // checked apart
	case mpi.OpBcast:
		return Trial{
			func(c *mpi.Comm) { results[c.Rank()] = inputs[c.Rank()]; mpi.BcastInto(c, root, &results[c.Rank()]) },
			func(c *mpi.Comm) bool { return got(c, inputs[root]) },
		}
	case mpi.OpReduce:
		return Trial{
			func(c *mpi.Comm) { mpi.ReduceInto(c, root, inputs[c.Rank()], s.op, &results[c.Rank()]) },
			func(c *mpi.Comm) bool { return got(c, total) || c.Rank() != root },
		}
	case mpi.OpAllreduce:
		return Trial{
			func(c *mpi.Comm) { mpi.AllreduceInto(c, inputs[c.Rank()], s.op, &results[c.Rank()]) },
			func(c *mpi.Comm) bool { return got(c, total) },
		}
	}
	return withStack(ranks, map[mpi.Collective]func(*mpi.Comm) bool{
		mpi.OpScan: func(c *mpi.Comm) bool { return s.equal(mpi.Scan(c, inputs[c.Rank()], s.op), sums[c.Rank()]) },
		mpi.OpGather: func(c *mpi.Comm) bool {
			return slices.EqualFunc(mpi.Gather(c, root, inputs[c.Rank()]), inputs, s.equal) || c.Rank() != root
		},
		mpi.OpScatter: func(c *mpi.Comm) bool { return s.equal(mpi.Scatter(c, root, inputs), inputs[c.Rank()]) },
		mpi.OpAllgather: func(c *mpi.Comm) bool {
			// The ranks share the result, so between them they check all of it.
			opposite := ranks - 1 - c.Rank()
			return s.equal(mpi.Allgather(c, inputs[c.Rank()]).At(opposite), inputs[opposite])
		},
		mpi.OpReduceScatter: func(c *mpi.Comm) bool {
			return s.equal(mpi.ReduceScatter(c, inputs[c.Rank()], s.op), s.part(total, c.Rank(), ranks))
		},
		mpi.OpAlltoall: s.alltoall,
	}[op])
}

// blocksOf returns what a rank sends in an alltoall, and what it must get.
func (s samples[T]) blocksOf(c *mpi.Comm) (outgoing, due []T) {
	outgoing, due = make([]T, c.Size()), make([]T, c.Size())
	for peer := range outgoing {
		outgoing[peer], due[peer] = s.of(c.Rank(), peer), s.of(peer, c.Rank())
	}
	return outgoing, due
}

func (s samples[T]) alltoall(c *mpi.Comm) bool {
	outgoing, due := s.blocksOf(c)
	return slices.EqualFunc(mpi.Alltoall(c, outgoing), due, s.equal)
}
