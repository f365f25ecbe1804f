package traffic

import (
	"context"
	"fmt"

	"hpcsim/internal/record"
	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// Sendrecv returns the workload in which every rank passes messages to the next, as in the Intel MPI Benchmarks.
func Sendrecv() workloads.Kind {
	return workloads.Kind{
		Name: "sendrecv", Summary: "the time of one step in which every rank sends to the next and receives from the one before",
		Read: func(keys *settings.Table) workloads.Workload {
			s := &sendrecv{
				size:       settings.Size("size", "bytes in each message").Default(8).AtMost(256 * sim.GiB).Read(keys),
				iterations: settings.Int("iterations", "steps, which follow each other with no barrier between them").Default(100).AtLeast(1).AtMost(maxIterations).Read(keys),
			}
			onGPUs := isOnGPUs(keys)
			if protocol := readProtocol(keys, onGPUs); onGPUs {
				return &callsOnGPUs{call: gpu.Call{Op: gpu.Shift, Size: s.size, Protocol: protocol}, iterations: s.iterations}
			}
			return s
		},
		UsesGPUs: isOnGPUs,
		Columns:  []workloads.Column{{Header: "bandwidth", Name: "bandwidth_Bps"}, {Header: "limit", Name: "limit"}},
		Work:     []string{"ranks"},
		WorkKeys: []string{"size"},
	}
}

type sendrecv struct {
	size       sim.Bytes
	iterations int
}

func (s *sendrecv) Check(keys *settings.Table, p *platform.Platform) {
	if p.Job.Ranks() == 1 {
		keys.Reject("kind", "needs two ranks, and the job has one", "raise job.nodes or job.ranks_per_node")
	}
}

func (s *sendrecv) Memory(p *platform.Platform) sim.Bytes {
	const deeperStack = 1200 // which only some ranks need
	return workloads.MemoryOfJob(p, deeperStack) + cost.Transfers{Count: float64(p.Job.Ranks()), Size: s.size, Reach: 1}.Memory(p)
}

func (s *sendrecv) PacketHops(p *platform.Platform) float64 {
	ranks := p.Job.Ranks()
	return float64(ranks) * float64(s.iterations) * cost.Mean(ranks, func(rank int) float64 { return cost.Message(p, rank, (rank+1)%ranks, s.size) })
}

func (s *sendrecv) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world, ranks := p.NewWorld(), p.Job.Ranks()
	err := world.Run(ctx, func(c *mpi.Comm) {
		token := mpi.Sized[int]{Value: c.Rank(), Size: s.size}
		for range s.iterations {
			token = mpi.Sendrecv(c, (c.Rank()+1)%ranks, (c.Rank()+ranks-1)%ranks, 0, token)
		}
		if want := (c.Rank() + ranks - s.iterations%ranks) % ranks; token.Value != want {
			c.Abort(workloads.WrongAnswer("it ended with the token of rank %d, not of rank %d", token.Value, want))
		}
	})
	if err != nil {
		return nil, err
	}
	record.From(ctx).Spans(record.Span{Whole: fmt.Sprintf("all %d steps", s.iterations), Reported: "their mean"})
	result := workloads.NewResult(world.Elapsed()/sim.Time(s.iterations), "every token went round the ring")
	result.SetBandwidth(float64(s.size) * float64(ranks))
	result.SetLimit(world.Network(), world.Elapsed())
	return result, nil
}
