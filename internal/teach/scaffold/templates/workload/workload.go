package main

import (
	"context"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

var vectorSumKind = workloads.Kind{
	Name:    "vector-sum", // what a scenario gives as workload.kind; it must differ from the built-in names
	Summary: "every rank gets the sum of all ranks' vectors",
	// Each key is declared once. Checks, error messages and sweeps follow from that.
	Read: func(keys *settings.Table) workloads.Workload {
		return vectorSum{
			elements: settings.Int("elements", "in each rank's vector").Default(1024).AtLeast(1).AtMost(1 << 24).Read(keys),
			method:   settings.Choice("method", "a ring written by hand, or MPI's allreduce", "ring", "library").Default("ring").Read(keys),
		}
	},
	Columns:  []workloads.Column{{Header: "limit", Name: "limit"}},
	WorkKeys: []string{"elements"}, // runs that differ in these are not ranked against each other
}

type vectorSum struct {
	elements int
	method   string
}

// ringSum runs on every rank. Each vector goes once round the ring, and each rank adds what passes.
func ringSum(c *mpi.Comm, mine []int64) []int64 {
	const tag = 0
	right, left := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	sum, passing := slices.Clone(mine), mine
	for range c.Size() - 1 {
		passing = mpi.Sendrecv(c, right, left, tag, passing)
		for i, value := range passing {
			sum[i] += value
		}
		c.Compute(sim.Time(len(sum)) * sim.Nanosecond) // plain Go takes no simulated time
	}
	return sum
}

// Check is where keys.Reject refuses keys that do not suit each other or the machine. Here all do.
func (vectorSum) Check(keys *settings.Table, p *platform.Platform) {}

// Memory lets hpcsim refuse a run that is too large for your computer.
func (w vectorSum) Memory(p *platform.Platform) sim.Bytes {
	const stack, vectors = 4 * sim.KiB, 4
	return workloads.MemoryOfJob(p, stack+vectors*8*sim.Bytes(w.elements))
}

func (w vectorSum) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world := p.NewWorld()
	err := world.Run(ctx, func(c *mpi.Comm) {
		mine := make([]int64, w.elements)
		for i := range mine {
			mine[i] = int64(c.Rank()+1) * int64(i+1)
		}
		if w.method == "ring" {
			w.verify(c, ringSum(c, mine))
		} else {
			w.verify(c, mpi.Allreduce(c, mine, mpi.Each(mpi.Sum[int64]())))
		}
	})
	if err != nil {
		return nil, err
	}
	result := workloads.NewResult(world.Elapsed(), "every rank's sum matches the closed form")
	result.SetLimit(world.Network(), world.Elapsed())
	return result, nil
}

// verify ends the run unless element i is (i + 1) × (1 + 2 + … + ranks).
func (w vectorSum) verify(c *mpi.Comm, sum []int64) {
	if len(sum) != w.elements {
		c.Abort(workloads.WrongAnswer("the sum has %d elements, not %d", len(sum), w.elements))
	}
	ranks := int64(c.Size())
	for i, got := range sum {
		if want := int64(i+1) * ranks * (ranks + 1) / 2; got != want {
			c.Abort(workloads.WrongAnswer("element %d is %d, not %d", i, got, want))
		}
	}
}
