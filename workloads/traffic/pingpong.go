package traffic

import (
	"context"
	"fmt"
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// PingPong returns the workload that times one message between two ranks.
func PingPong() workloads.Kind {
	return workloads.Kind{
		Name: "pingpong", Summary: "the time of one message between two ranks",
		Read: func(keys *settings.Table) workloads.Workload {
			return &pingPong{
				size: settings.Size("size", "bytes in the message").Default(8).Read(keys),
				pair: settings.List(settings.Int("pair", "the two ranks that exchange it; by default the first and the last").AtLeast(0)).Read(keys),
			}
		},
		Columns:  []workloads.Column{{Header: "bandwidth", Name: "bandwidth_Bps"}, {Header: "hops", Name: "hops"}, {Header: "protocol", Name: "protocol"}},
		WorkKeys: []string{"size", "pair"},
	}
}

type pingPong struct {
	size sim.Bytes
	pair []int
}

func (w *pingPong) Check(keys *settings.Table, p *platform.Platform) {
	last := p.Job.Ranks() - 1
	switch {
	case last == 0:
		keys.Reject("kind", "needs two ranks, and the job has one", "raise job.nodes or job.ranks_per_node")
	case w.pair == nil:
		w.pair = []int{0, last}
	case len(w.pair) != 2 || w.pair[0] == w.pair[1] || slices.Max(w.pair) > last:
		keys.Reject("pair", fmt.Sprintf("must be two different ranks from 0 to %d", last), fmt.Sprintf("write it like pair = [0, %d]", last))
	}
}

// Memory counts no stacks, since all ranks but two end at once.
func (w *pingPong) Memory(p *platform.Platform) sim.Bytes { return workloads.MemoryOfJob(p, -3000) }

func (w *pingPong) PacketHops(p *platform.Platform) float64 {
	return 2 * cost.Message(p, w.pair[0], w.pair[1], w.size)
}

func (w *pingPong) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	type ball = mpi.Sized[int]
	const served = 41
	ping, pong, world := w.pair[0], w.pair[1], p.NewWorld()
	var returned ball
	var hops int
	err := world.Run(ctx, func(c *mpi.Comm) {
		switch c.Rank() {
		case ping:
			hops = private.Of(world).Hops(ping, pong, w.size)
			mpi.Send(c, pong, 0, ball{Value: served, Size: w.size})
			returned, _ = mpi.Recv[ball](c, pong, 0)
		case pong:
			b, _ := mpi.Recv[ball](c, ping, 0)
			b.Value++
			mpi.Send(c, ping, 0, b)
		}
	})
	if err != nil {
		return nil, err
	}
	if returned != (ball{Value: served + 1, Size: w.size}) {
		return nil, workloads.WrongAnswer("the reply was %+v", returned)
	}
	record.From(ctx).Spans(record.Span{Whole: "the round trip", Reported: "half of it"})
	result := workloads.NewResult(world.Elapsed()/2, "the reply matches the message")
	result.SetBandwidth(float64(w.size))
	result.Notes = cost.Report(world.Network(), result.Metrics, result.Notes)
	result.Metrics["hops"] = float64(hops)
	protocol := "eager"
	if local := p.Job.NodeOf(ping) == p.Job.NodeOf(pong); local && p.MPI.NeedsLocalHandshake(w.size) || !local && p.MPI.NeedsHandshake(w.size) {
		protocol = "rendezvous"
	}
	workloads.SetDetail(result, "protocol", protocol)
	return result, nil
}
