package traffic

import (
	"context"
	"fmt"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Collective returns the workload that times one MPI collective.
func Collective() workloads.Kind {
	return workloads.Kind{
		Name: "collective", Summary: "the time of one MPI collective, by a chosen algorithm",
		Read:     readCollective,
		Columns:  []workloads.Column{{Header: "ran as", Name: "algorithm"}, {Header: "messages", Name: "messages"}, {Header: "limit", Name: "limit"}},
		Work:     []string{"ranks"},
		WorkKeys: []string{"op", "size"},
	}
}

type collective struct {
	op         mpi.Collective
	size       sim.Bytes
	algorithm  mpi.Algorithm
	iterations int
	realBytes  sim.Bytes
}

const maxIterations = 1_000_000

var collectives = []mpi.Collective{
	mpi.OpBarrier, mpi.OpBcast, mpi.OpReduce, mpi.OpAllreduce, mpi.OpGather, mpi.OpScatter, mpi.OpAllgather, mpi.OpAlltoall, mpi.OpScan,
}

func readCollective(keys *settings.Table) workloads.Workload {
	var algorithms []mpi.Algorithm
	for _, op := range collectives {
		algorithms = append(algorithms, op.Algorithms()...)
	}
	slices.Sort(algorithms)
	algorithms = append([]mpi.Algorithm{mpi.Auto}, slices.Compact(algorithms)...)
	return &collective{
		op:         settings.Choice("op", "the collective", collectives...).Default(mpi.OpAllreduce).Read(keys),
		size:       settings.Size("size", "for each rank; for each pair in an alltoall").Default(8).AtMost(256 * sim.GiB).Read(keys),
		algorithm:  settings.Choice("algorithm", "how it runs; auto chooses by size", algorithms...).Default(mpi.Auto).Read(keys),
		iterations: settings.Int("iterations", "how often it runs, each time from a common start").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys),
		realBytes:  settings.Size("real_bytes", "most data, over all ranks, to really move and compare; a larger run carries sizes, in the same time").Default(4 * sim.MiB).AtMost(sim.GiB).Read(keys),
	}
}

func (w *collective) Check(keys *settings.Table, p *platform.Platform) {
	if w.op == mpi.OpBarrier {
		keys.Unused("on a barrier", "size")
	}
	switch offered := w.op.Algorithms(); {
	case w.algorithm != mpi.Auto && !slices.Contains(offered, w.algorithm):
		list := string(mpi.Auto)
		for _, algorithm := range offered {
			list += ", " + string(algorithm)
		}
		keys.Reject("algorithm", fmt.Sprintf("cannot be %q for %s", w.algorithm, w.op), "use one of "+list)
	case w.algorithm == mpi.Hardware && !p.MPI.HardwareCollectives:
		keys.Reject("algorithm", `cannot be "hardware": this machine has no hardware collectives`, `use "auto", or a preset such as "mira"`)
	case w.algorithm == mpi.Hardware && !p.MPI.OffersHardware(p.Topology, p.Job):
		keys.Reject("algorithm", `cannot be "hardware": the job's nodes do not fill a rectangular block`,
			fmt.Sprintf(`use "auto", or all %d nodes`, p.Topology.Nodes()))
	}
}

func (w *collective) Memory(p *platform.Platform) sim.Bytes {
	const nearby, waitingMessage = 0.25, 300
	ranks := float64(p.Job.Ranks())
	flows, reach, perRank := ranks, nearby, sim.Bytes(0)
	if w.op == mpi.OpAlltoall {
		if reach = 1; w.algorithm == mpi.Linear {
			flows, perRank = ranks*ranks, waitingMessage*sim.Bytes(ranks)
		}
	}
	if gathers := w.op == mpi.OpAllgather || w.op == mpi.OpGather || w.op == mpi.OpScatter || w.op == mpi.OpAlltoall; w.size <= p.Spec.PacketSize && !gathers || w.algorithm == mpi.Hardware {
		flows = 0
	}
	return workloads.MemoryOfJob(p, perRank) + workloads.MemoryOfFlows(p, flows, reach) + 4*max(w.realBytes-4*sim.MiB, 0)
}

func (w *collective) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	ranks := p.Job.Ranks()
	values := float64(ranks)
	if w.op == mpi.OpAllgather || w.op == mpi.OpAlltoall {
		values *= float64(ranks)
	}
	const costOfAValue = 256
	if values*float64(w.size+costOfAValue) <= float64(w.realBytes) {
		return w.measure(ctx, p, realSamples(w.size).trial(w.op, ranks), "every byte of the result equals the serial answer")
	}
	if w.op == mpi.OpAlltoall {
		return w.measure(ctx, p, w.sizedAlltoall, "sizes only: every rank received the bytes due to it")
	}
	return w.measure(ctx, p, sizedSamples(w.size).trial(w.op, ranks), "sizes only: a token from each rank gives the serial answer")
}

func (w *collective) sizedAlltoall(c *mpi.Comm) bool {
	received, due := mpi.AlltoallSized(c, w.size), w.size*sim.Bytes(c.Size()-1)
	// Bruck's algorithm also brings a rank the blocks that it passes on.
	return received == due || received > due && c.World().Algorithm(w.op) == mpi.Bruck
}

func (w *collective) measure(ctx context.Context, p *platform.Platform, run trial, check string) (*workloads.Result, error) {
	world := p.NewWorld()
	err := world.Run(ctx, func(c *mpi.Comm) {
		c = c.Using(w.algorithm)
		for iteration := range w.iterations {
			if iteration > 0 {
				c.Align()
			}
			if !run(c) {
				c.Abort(workloads.WrongAnswer("%s did not give the serial answer", string(w.op)))
			}
		}
	})
	if err == nil && w.op == mpi.OpBarrier {
		check, err = "in a second run, no rank left before a late one had entered", w.checkBarrier(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	result := workloads.NewResult(world.Elapsed()/sim.Time(w.iterations), check)
	result.Metrics["messages"] = float64(world.Messages()) / float64(w.iterations)
	result.SetLimit(world.Network(), world.Elapsed())
	if world.Algorithm(w.op) == mpi.Hardware {
		result.NameLimit("collective hardware", "collective hardware")
	}
	workloads.SetDetail(result, "algorithm", world.Algorithm(w.op))
	return result, nil
}

// checkBarrier is a run of its own, because the timed ranks all enter at once and so prove nothing.
func (w *collective) checkBarrier(ctx context.Context, p *platform.Platform) error {
	const late = 3600 * sim.Second
	return p.NewWorld().Run(ctx, func(c *mpi.Comm) {
		if c.Rank() == c.Size()-1 {
			c.Process().Sleep(late)
		}
		if c.Using(w.algorithm).Barrier(); c.Now() < late {
			c.Abort(workloads.WrongAnswer("it left the barrier before the last rank had entered"))
		}
	})
}
