package traffic

import (
	"context"
	"fmt"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/operation"
	"hpcsim/workloads/internal/script"
)

// Collective returns the workload that times one MPI collective.
func Collective() workloads.Kind {
	return workloads.Kind{
		Name: "collective", Summary: "the time of one collective, of MPI or on GPUs, by a chosen algorithm",
		Read: readCollective, UsesGPUs: isOnGPUs,
		Columns:  []workloads.Column{{Header: "ran as", Name: "algorithm"}, {Header: "protocol", Name: "protocol"}, {Header: "bus bandwidth", Name: "bus_bandwidth_Bps"}, {Header: "messages", Name: "messages"}, {Header: "limit", Name: "limit"}},
		Work:     []string{"ranks"},
		WorkKeys: []string{"op", "size"},
	}
}

type collective struct {
	operation.Operation
	iterations   int
	afterBarrier bool
}

const maxIterations = 1_000_000

func readCollective(keys *settings.Table) workloads.Workload {
	onGPUs := isOnGPUs(keys)
	w := &collective{Operation: operation.Read(keys, mpi.OpAllreduce, treeOnGPUs)}
	w.iterations = settings.Int("iterations", "how often the collective runs").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys)
	w.afterBarrier = settings.Choice("start", "whether the ranks begin each call at one instant, or as they leave a barrier, as in the OSU benchmarks", "together", "barrier").Default("together").Read(keys) == "barrier"
	w.RealBytes = settings.Size("real_bytes", "most data, over all ranks, to really move and compare; a larger run carries sizes, in the same time").Default(operation.DefaultRealBytes).AtMost(sim.GiB).Read(keys)
	if protocol := readProtocol(keys, onGPUs); onGPUs {
		keys.Unused("on GPUs", "start", "real_bytes")
		call := gpu.Call{Op: gpu.Op(w.Op), Size: w.Size, Algorithm: strings.TrimPrefix(string(w.Algorithm), string(mpi.Auto)), Protocol: protocol}
		return &callsOnGPUs{call: call, iterations: w.iterations}
	}
	return w
}

func (w *collective) Check(keys *settings.Table, p *platform.Platform) {
	if w.Op == mpi.OpBarrier {
		keys.Unused("on a barrier", "real_bytes")
	}
	w.Operation.Check(keys, p)
}

func (w *collective) Messages(p *platform.Platform) (all, dense float64) {
	all, dense = w.Operation.Messages(p)
	return all * float64(w.iterations), dense * float64(w.iterations)
}

func (w *collective) Memory(p *platform.Platform) sim.Bytes {
	if w.NeedsStack() {
		return w.Operation.Memory(p)
	}
	return w.Operation.Memory(p) - cost.Stack*sim.Bytes(p.Job.Ranks())
}

func (w *collective) PacketHops(p *platform.Platform) float64 {
	return float64(w.iterations) * w.Operation.PacketHops(p)
}

// A timedRank is the state of one rank, which has no stack.
type timedRank struct {
	*mpi.Comm
	spent sim.Time // in its calls, less the time at which it entered the one under way
	calls int32
	at    script.Place
}

func (w *collective) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	trial, check := w.Trial(p.Job.Ranks())
	timing := script.While(func(r *timedRank) bool { return int(r.calls) < w.iterations }, script.Do(
		func(r *timedRank) {
			if w.afterBarrier {
				r.Barrier()
			} else if r.calls > 0 {
				r.Align()
			}
		},
		func(r *timedRank) {
			r.spent -= r.Now()
			trial.Call(r.Using(w.Algorithm))
		},
		func(r *timedRank) {
			if !trial.WasRight(r.Comm) {
				r.Abort(w.WrongAnswer())
			}
			r.spent += r.Now()
			r.calls++
		},
	))
	world, ranks := p.NewWorld(), make([]timedRank, p.Job.Ranks())
	err := world.RunSteps(ctx, func(c *mpi.Comm) bool {
		r := &ranks[c.Rank()]
		r.Comm = c
		return timing.Step(r, &r.at)
	})
	if err == nil && w.Op == mpi.OpBarrier {
		check, err = "in a second run, no rank left before a late one had entered", w.checkBarrier(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	var inCalls float64 // of all ranks, which may be too much for a sim.Time
	var slowest sim.Time
	for i := range ranks {
		inCalls, slowest = inCalls+float64(ranks[i].spent), max(slowest, ranks[i].spent)
	}
	if !w.afterBarrier {
		slowest = world.Elapsed()
	}
	record.From(ctx).Spans(w.span())
	result := workloads.NewResult(slowest/sim.Time(w.iterations), check)
	if w.afterBarrier {
		result.Notes = append(result.Notes, "the barriers between the calls count in the messages and in the limit, but not in the times")
	}
	result.Metrics["mean_time_s"] = inCalls / float64(w.iterations) / float64(p.Job.Ranks()) / float64(sim.Second)
	result.Metrics["messages"] = float64(world.Messages()) / float64(w.iterations)
	result.SetLimit(world.Network(), world.Elapsed())
	if world.Algorithm(w.Op) == mpi.Hardware {
		result.NameLimit("collective hardware", "collective hardware")
	}
	workloads.SetDetail(result, "algorithm", world.Algorithm(w.Op))
	result.RecordDefault(operation.ChosenAlgorithm(world.Algorithm(w.Op)))
	return result, nil
}

func (w *collective) span() record.Span {
	if w.afterBarrier {
		return record.Span{Whole: "every call, with the barrier before it", Reported: "the slowest rank's mean time in a call"}
	}
	return allCalls(w.iterations)
}

func allCalls(count int) record.Span {
	return record.Span{Whole: fmt.Sprintf("all %d calls", count), Reported: "their mean"}
}

// checkBarrier is a run of its own, because the timed ranks all enter at once and so prove nothing.
func (w *collective) checkBarrier(ctx context.Context, p *platform.Platform) error {
	const late = 3600 * sim.Second
	checking := script.Do(
		func(c *mpi.Comm) {
			if c.Rank() == c.Size()-1 {
				c.WithStack(func() { c.Process().Sleep(late) })
			}
		},
		func(c *mpi.Comm) { c.Using(w.Algorithm).Barrier() },
		func(c *mpi.Comm) {
			if c.Now() < late {
				c.Abort(workloads.WrongAnswer("it left the barrier before the last rank had entered"))
			}
		},
	)
	places := make([]script.Place, p.Job.Ranks())
	return p.NewWorld().RunSteps(ctx, func(c *mpi.Comm) bool { return checking.Step(c, &places[c.Rank()]) })
}
