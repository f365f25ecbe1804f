package skeleton

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/grid"
)

// A wavefront sweeps across the grid from a corner. A rank can compute a block only when its upstream neighbours have.
type wavefront struct {
	*compute
	direction
	size           sim.Bytes
	blocks, sweeps int

	sizes []sim.Bytes // of a block's message, by dimension in use; Check sets them
}

// The tags of phases other than halos lie above those of any border.
const (
	wavefrontTag = 1000 + iota
	pipelineTag
)

func readWavefront(keys *settings.Table, name string) *wavefront {
	w := &wavefront{
		compute: readParallel(keys, name, " in one sweep"),
		size:    settings.Size("size", "bytes that cross a face of the base job in one sweep, which scale as a halo's do").Default(64 * sim.KiB).Read(keys),
		blocks:  settings.Int("blocks", "into how many a rank cuts its work, so that its neighbours can begin sooner").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys),
		sweeps:  settings.Int("sweeps", "how many there are, each from the next corner of the grid").Default(1).AtLeast(1).AtMost(maxIterations).Read(keys),
	}
	w.dimensions = settings.Int("dimensions", "dimensions of the grid of ranks, which is as even as possible; by default workload.grid, if there is one").Default(2).AtLeast(1).AtMost(grid.MaxDimensions).Read(keys)
	w.names, w.repeats = readAlong(keys, "the axes of workload.grid that a sweep crosses; by default all"), float64(w.sweeps)
	return w
}

func (w *wavefront) check(keys *settings.Table, p *platform.Platform, j *job) {
	if w.compute.check(keys, p, j); w.fit(keys, j) {
		for _, d := range w.along {
			w.sizes = append(w.sizes, scaleSize(keys, w.size, w.face(j, d)/float64(w.blocks), maxSize))
		}
	}
}

func (w *wavefront) pieces() int { return w.blocks * w.sweeps }

func (w *wavefront) memory(p *platform.Platform, _ int) sim.Bytes {
	return workloads.MemoryOfJob(p, deeperStack)
}

func (w *wavefront) Messages(p *platform.Platform) (all, dense float64) {
	return float64(p.Job.Ranks()) * float64(w.pieces()*len(w.along)), 0
}

func (w *wavefront) PacketHops(p *platform.Platform) (hops float64) {
	for i, d := range w.along {
		hops += hopsToNext(p, w.grid.Stride(d), w.sizes[i]) * float64(w.pieces())
	}
	return hops
}

// hopsToNext estimates the packet-hops of a message from each rank to the one a stride ahead.
func hopsToNext(p *platform.Platform, stride int, size sim.Bytes) float64 {
	ranks := p.Job.Ranks()
	return float64(ranks) * cost.Mean(ranks, func(rank int) float64 { return cost.Message(p, rank, (rank+stride)%ranks, size) })
}

func (w *wavefront) start(int) performance {
	return performance{run: w.run, describe: func(r *phaseReport) {
		w.describe(r)
		r.Grid, r.Faces, r.Pieces = w.sides(), w.sizes, w.blocks
	}}
}

// A front is what a block's message says: which block it is, and the longest chain of ranks that it has come through.
type front struct{ piece, ranks int }

func (w *wavefront) run(c *mpi.Comm, _ int) {
	type neighbour struct {
		rank int
		size sim.Bytes
	}
	at := w.grid.Place(c.Rank())
	for sweep := range w.sweeps {
		var upstream, downstream []neighbour
		corner, fromCorner := sweep^sweep>>1, 0 // each corner is next to the last
		for i, d := range w.along {
			behind, step := at[d], w.grid.Stride(d)
			if corner>>i&1 == 1 {
				behind, step = w.grid.Sides[d]-1-behind, -step
			}
			if fromCorner += behind; behind > 0 {
				upstream = append(upstream, neighbour{c.Rank() - step, w.sizes[i]})
			}
			if behind+1 < w.grid.Sides[d] {
				downstream = append(downstream, neighbour{c.Rank() + step, w.sizes[i]})
			}
		}
		for block := range w.blocks {
			due := front{sweep*w.blocks + block, fromCorner}
			for _, from := range upstream {
				if got, _ := mpi.Recv[mpi.Sized[front]](c, from.rank, wavefrontTag); got.Value != due {
					c.Abort(workloads.WrongAnswer("the front from rank %d was %+v, and not %+v", from.rank, got.Value, due))
				}
			}
			w.do(c, 1/float64(w.blocks))
			for _, to := range downstream {
				mpi.Send(c, to.rank, wavefrontTag, mpi.Sized[front]{Value: front{due.piece, due.ranks + 1}, Size: to.size})
			}
			c.StopIfCancelled()
		}
	}
}
