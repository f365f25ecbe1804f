package traffic

import (
	"context"
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// Stream returns the workload in which pairs of ranks keep many messages in flight, as bandwidth benchmarks do.
func Stream() workloads.Kind {
	return workloads.Kind{
		Name: "stream", Summary: "the bandwidth of pairs of ranks that each keep many messages in flight",
		Read: func(keys *settings.Table) workloads.Workload {
			return &stream{
				size:   settings.Size("size", "bytes in each message").Default(sim.MiB).AtMost(256 * sim.GiB).Read(keys),
				window: settings.Int("window", "messages that a sender starts before it waits for one reply").Default(64).AtLeast(1).AtMost(1 << 16).Read(keys),
			}
		},
		Columns:  []workloads.Column{{Header: "bandwidth", Name: "bandwidth_Bps"}, {Header: "limit", Name: "limit"}},
		Work:     []string{"data_bytes"},
		WorkKeys: []string{"size", "window"},
	}
}

type stream struct {
	size   sim.Bytes
	window int
}

func (s *stream) Check(keys *settings.Table, p *platform.Platform) {
	if ranks := p.Job.Ranks(); ranks%2 != 0 {
		keys.Reject("kind", fmt.Sprintf("pairs each rank of the first half with one of the second, and the job has %d", ranks), "use an even number of ranks")
	}
}

func (s *stream) Memory(p *platform.Platform) sim.Bytes {
	const deeperStack, perMessage = 2048, 320
	atOnce := cost.Transfers{Count: float64(p.Job.Ranks() / 2 * s.window), Size: s.size, Reach: 1}
	return workloads.MemoryOfJob(p, deeperStack+perMessage*sim.Bytes(s.window)) + atOnce.Memory(p)
}

func (s *stream) PacketHops(p *platform.Platform) float64 {
	pairs := p.Job.Ranks() / 2
	return float64(pairs*s.window) * cost.Mean(pairs, func(rank int) float64 { return cost.Message(p, rank, rank+pairs, s.size) })
}

func (s *stream) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world, pairs := p.NewWorld(), p.Job.Ranks()/2
	err := world.Run(ctx, func(c *mpi.Comm) {
		if c.Rank() < pairs {
			s.send(c, c.Rank()+pairs)
		} else {
			s.receive(c, c.Rank()-pairs)
		}
	})
	if err != nil {
		return nil, err
	}
	result := workloads.NewResult(world.Elapsed(), "every message arrived, in order")
	result.SetBandwidth(float64(s.size) * float64(s.window*pairs))
	result.SetLimit(world.Network(), world.Elapsed())
	return result, nil
}

func (s *stream) send(c *mpi.Comm, to int) {
	sends := make([]*mpi.Request, s.window)
	for i := range sends {
		sends[i] = mpi.Isend(c, to, 0, mpi.Sized[int]{Value: i, Size: s.size})
	}
	mpi.WaitAll(sends...)
	mpi.Recv[int32](c, to, 0)
}

func (s *stream) receive(c *mpi.Comm, from int) {
	receives := make([]*mpi.Pending[mpi.Sized[int]], s.window)
	for i := range receives {
		receives[i] = mpi.Irecv[mpi.Sized[int]](c, from, 0)
	}
	mpi.WaitAll(receives...)
	for i, receive := range receives {
		if got, _ := receive.Wait(); got != (mpi.Sized[int]{Value: i, Size: s.size}) {
			c.Abort(workloads.WrongAnswer("message %d was %+v", i, got))
		}
	}
	mpi.Send(c, from, 0, int32(0))
}
