// Package operation runs one collective on made-up data and checks its result, for the collective workload and for skeletons.
package operation

import (
	"fmt"
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// An Operation is a collective with its settings, on made-up data whose result is checked.
type Operation struct {
	Op mpi.Collective
	// Size is for each rank, or for each pair in an alltoall or a reduce-scatter.
	Size      sim.Bytes
	Algorithm mpi.Algorithm
	// RealBytes is the most data, over all ranks, that is really moved.
	RealBytes sim.Bytes
}

// MaxSize is the largest Size of an Operation.
const MaxSize = 256 * sim.GiB

// DefaultRealBytes is the RealBytes that Read gives.
const DefaultRealBytes = 4 * sim.MiB

// Collectives returns those that an Operation can be.
func Collectives() []mpi.Collective {
	return []mpi.Collective{
		mpi.OpBarrier, mpi.OpBcast, mpi.OpReduce, mpi.OpAllreduce, mpi.OpGather, mpi.OpScatter, mpi.OpAllgather, mpi.OpAlltoall, mpi.OpScan,
		mpi.OpReduceScatter,
	}
}

// Read reads the keys op, size and algorithm, which may also be one of some others.
func Read(keys *settings.Table, defaultOp mpi.Collective, algorithms ...mpi.Algorithm) Operation {
	for _, op := range Collectives() {
		algorithms = append(algorithms, op.Algorithms()...)
	}
	slices.Sort(algorithms)
	algorithms = append([]mpi.Algorithm{mpi.Auto}, slices.Compact(algorithms)...)
	return Operation{
		Op:        settings.Choice("op", "which collective runs", Collectives()...).Default(defaultOp).Read(keys),
		Size:      settings.Size("size", "bytes for each rank, or for each pair in an alltoall or a reduce-scatter").Default(8).AtMost(MaxSize).Read(keys),
		Algorithm: settings.Choice("algorithm", "how the collective runs; auto chooses by size", algorithms...).Default(mpi.Auto).Read(keys),
		RealBytes: DefaultRealBytes,
	}
}

// Check rejects an algorithm that the collective or the machine does not have.
func (o Operation) Check(keys *settings.Table, p *platform.Platform) {
	if o.Op == mpi.OpBarrier {
		keys.Unused("on a barrier", "size")
	}
	switch offered := o.Op.Algorithms(); {
	case o.Algorithm != mpi.Auto && !slices.Contains(offered, o.Algorithm):
		list := string(mpi.Auto)
		for _, algorithm := range offered {
			list += ", " + string(algorithm)
		}
		keys.Reject("algorithm", fmt.Sprintf("cannot be %q for %s", o.Algorithm, o.Op), "use one of "+list)
	case o.Algorithm == mpi.Hardware && !p.MPI.HardwareCollectives:
		keys.Reject("algorithm", `cannot be "hardware": this machine has no hardware collectives`, `use "auto", or a preset such as "mira"`)
	case o.Algorithm == mpi.Hardware && !p.MPI.OffersHardware(p.Topology, p.Job):
		keys.Reject("algorithm", `cannot be "hardware": the job's nodes do not fill a rectangular block`,
			fmt.Sprintf(`use "auto", or all %d nodes`, p.Topology.Nodes()))
	}
}

// Memory estimates that of a job that runs the operation.
func (o Operation) Memory(p *platform.Platform) sim.Bytes {
	const nearby, waitingMessage, inParts = 0.25, 300, 400
	ranks := float64(p.Job.Ranks())
	forecast := private.Of(&p.MPI).Forecaster(p.Job)(o.Op, o.Algorithm, o.Size)
	if forecast.Dense && p.MPI.DenseByNode {
		const usualPartners = 4
		forecast.AtOnce = min(forecast.AtOnce, usualPartners*float64(len(p.Job.Nodes())))
	}
	flows, reach, perRank := ranks, nearby, sim.Bytes(0)
	if forecast.AtOnce > ranks && o.Algorithm != mpi.Hardware {
		perRank = sim.Bytes(waitingMessage * forecast.AtOnce / ranks)
	}
	if forecast.Algorithm == mpi.Rabenseifner { // its messages shrink, and so pass through every pool of the network model
		perRank += inParts
	}
	if o.Op == mpi.OpAlltoall {
		flows, reach = forecast.AtOnce, 1
	}
	atOnce := cost.Transfers{Count: flows, Size: o.Size, Reach: reach}
	if o.Algorithm == mpi.Hardware {
		atOnce.Count = 0
	} else if o.Op == mpi.OpAllgather || o.Op == mpi.OpGather || o.Op == mpi.OpScatter || o.Op == mpi.OpAlltoall || o.Op == mpi.OpReduceScatter {
		atOnce.Size = max(o.Size, p.Spec.PacketSize+1) // blocks travel together
	}
	return workloads.MemoryOfJob(p, perRank) + atOnce.MemoryOfMessages(p) + 4*max(o.RealBytes-DefaultRealBytes, 0)
}

// Messages estimates those of one call that are simulated one by one, and how many of them could move by node.
func (o Operation) Messages(p *platform.Platform) (all, dense float64) {
	if o.Algorithm == mpi.Hardware || o.Algorithm == mpi.Auto && p.MPI.HardwareCollectives && slices.Contains(o.Op.Algorithms(), mpi.Hardware) {
		return 0, 0
	}
	return cost.MessagesOf(p, private.Of(&p.MPI).Forecaster(p.Job)(o.Op, o.Algorithm, o.Size))
}

// NeedsStack reports whether the call of a [Trial] borrows one.
func (o Operation) NeedsStack() bool {
	return o.Op != mpi.OpBarrier && o.Op != mpi.OpBcast && o.Op != mpi.OpReduce && o.Op != mpi.OpAllreduce
}

// PacketHops estimates those of one call.
func (o Operation) PacketHops(p *platform.Platform) float64 {
	return cost.CollectivesOn(p).PacketHops(o.Op, o.Algorithm, o.Size)
}

// Trial returns one call of the operation, and says how its answer is checked.
func (o Operation) Trial(ranks int) (trial Trial, check string) {
	return o.trial(ranks, o.RealBytes, func(c *mpi.Comm) mpi.Algorithm { return c.World().Algorithm(o.Op) })
}

// valuesFor returns the size of a rank's value, and whether all of them are small enough to be real.
func (o Operation) valuesFor(ranks int, realBytes sim.Bytes) (size sim.Bytes, isReal bool) {
	values := float64(ranks)
	if o.Op == mpi.OpAllgather || o.Op == mpi.OpAlltoall || o.Op == mpi.OpReduceScatter {
		values *= float64(ranks)
	}
	if size = o.Size; o.Op == mpi.OpReduceScatter {
		size *= sim.Bytes(ranks)
	}
	const costOfAValue = 256
	return size, values*float64(o.Size+costOfAValue) <= float64(realBytes)
}

// trial moves real data if that is at most realBytes, and says how it checks. It asks ranAs, after a call, which algorithm ran.
func (o Operation) trial(ranks int, realBytes sim.Bytes, ranAs func(*mpi.Comm) mpi.Algorithm) (trial Trial, check string) {
	if size, isReal := o.valuesFor(ranks, realBytes); isReal {
		return realSamples(size).trial(o.Op, ranks), "every byte of the result equals the serial answer"
	} else if o.Op != mpi.OpAlltoall {
		return sizedSamples(size).trial(o.Op, ranks), "sizes only: a token from each rank gives the serial answer"
	}
	return withStack(ranks, func(c *mpi.Comm) bool { return o.isDue(c, mpi.AlltoallSized(c, o.Size), ranAs) }), "sizes only: every rank received the bytes due to it"
}

// isDue checks the bytes of an alltoall. Bruck's algorithm also brings a rank the blocks that it passes on.
func (o Operation) isDue(c *mpi.Comm, received sim.Bytes, ranAs func(*mpi.Comm) mpi.Algorithm) bool {
	due := o.Size * sim.Bytes(c.Size()-1)
	return received == due || received > due && ranAs(c) == mpi.Bruck
}

// WrongAnswer is the error for a call that failed its check.
func (o Operation) WrongAnswer() error {
	return workloads.WrongAnswer("%s did not give the serial answer", string(o.Op))
}

// Calls are the repeats of an Operation on one world, between which the ranks may do other things.
type Calls struct {
	operation Operation
	realBytes sim.Bytes // of one call
	trial     Trial
	starter   starter // nil until it is needed
	ranAs     mpi.Algorithm
	// No rank is more than one barrier ahead of another, so two records take turns.
	barriers [2]struct {
		entered int
		latest  sim.Time
	}
}

// Repeat prepares count calls on a world of some ranks.
func (o Operation) Repeat(ranks, count int) *Calls {
	calls := &Calls{operation: o, realBytes: o.RealBytes / sim.Bytes(max(count, 1))}
	calls.trial, _ = o.trial(ranks, calls.realBytes, calls.noteAlgorithm)
	return calls
}

// noteAlgorithm keeps what the first rank to return saw, since it may go on to a call by another algorithm.
func (s *Calls) noteAlgorithm(c *mpi.Comm) mpi.Algorithm {
	if s.ranAs == "" {
		if s.ranAs = s.operation.Algorithm; s.ranAs == mpi.Auto {
			s.ranAs = c.World().Algorithm(s.operation.Op)
		}
	}
	return s.ranAs
}

// Algorithm returns the one that ran, or "" before the first call.
func (s *Calls) Algorithm() mpi.Algorithm { return s.ranAs }

// Run makes a rank's call of that number, from 0. A wrong answer ends the run.
func (s *Calls) Run(c *mpi.Comm, call int) {
	s.enter(c, call)
	s.trial.Call(c.Using(s.operation.Algorithm))
	s.leave(c, call, s.trial.WasRight(c))
}

func (s *Calls) enter(c *mpi.Comm, call int) {
	record := &s.barriers[call%2]
	record.entered, record.latest = record.entered+1, max(record.latest, c.Now())
}

func (s *Calls) leave(c *mpi.Comm, call int, right bool) {
	if record := &s.barriers[call%2]; s.operation.Op == mpi.OpBarrier {
		right = record.entered == (call/2+1)*c.Size() && c.Now() >= record.latest
	}
	if s.noteAlgorithm(c); !right {
		c.Abort(s.operation.WrongAnswer())
	}
}
