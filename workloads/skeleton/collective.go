package skeleton

import (
	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/grid"
	"hpcsim/workloads/internal/operation"
)

// A collective runs among all ranks, or within each line of the grid.
type collective struct {
	operation.Operation
	direction
	scaled bool

	// Check sets these.
	lines int
	first *platform.Platform // whose job is the first line
}

func readCollective(keys *settings.Table, defaultOp mpi.Collective) *collective {
	w := &collective{
		Operation: operation.Read(keys, defaultOp),
		scaled:    settings.Bool("scaled", "whether the data is a rank's part of the problem, and scales with it; otherwise the size is fixed").Default(false).Read(keys),
	}
	w.names, w.dimensions = readAlong(keys, "the axes of workload.grid along which it runs, such as within each row; by default among all ranks"), 1
	return w
}

func (w *collective) check(keys *settings.Table, p *platform.Platform, j *job) {
	if !w.fit(keys, j) {
		return
	}
	members := w.grid.Size(w.along)
	if w.lines, w.first = j.ranks/members, p; w.lines > 1 {
		w.first = w.firstLine(p)
	}
	if w.Op == mpi.OpBarrier {
		keys.Unused("on a barrier", "scaled")
		w.Size = 0
	} else if w.scaled {
		factor := j.share()
		if w.Op == mpi.OpAlltoall { // a rank's part is cut into a piece for each rank
			factor *= float64(grid.Grid{Sides: w.base}.Size(w.along)) / float64(members)
		} else if !j.strong {
			keys.Unused("under weak scaling, except on an alltoall", "scaled")
		}
		w.Size = scaleSize(keys, w.Size, factor, operation.MaxSize)
	}
	w.Check(keys, w.first)
}

func (w *collective) firstLine(p *platform.Platform) *platform.Platform {
	var nodes []int
	for _, rank := range w.grid.FirstLine(w.along) {
		nodes = append(nodes, p.Job.NodeOf(rank))
	}
	line := *p
	line.Job = machine.NewListedJob(nodes, p.Job.RanksPerNode())
	return &line
}

func (w *collective) memory(*platform.Platform, int) sim.Bytes {
	return w.Memory(w.first) * sim.Bytes(w.lines)
}

func (w *collective) PacketHops(*platform.Platform) float64 {
	return w.Operation.PacketHops(w.first) * float64(w.lines)
}

func (w *collective) Messages(*platform.Platform) (all, dense float64) {
	all, dense = w.Operation.Messages(w.first)
	return all * float64(w.lines), dense * float64(w.lines)
}

func (w *collective) start(count int) performance {
	calls := make([]*operation.Calls, w.lines)
	for line := range calls {
		calls[line] = w.Repeat(w.first.Job.Ranks(), count*w.lines)
	}
	var comms []*mpi.Comm // by rank
	within := func(c *mpi.Comm) (*operation.Calls, *mpi.Comm) {
		if comms == nil {
			return calls[0], c
		}
		return calls[w.grid.LineOf(c.Rank(), w.along)], comms[c.Rank()]
	}
	play := performance{
		run:   func(c *mpi.Comm, call int) { ours, line := within(c); ours.Run(line, call) },
		begin: func(c *mpi.Comm, call int) func() { ours, line := within(c); return ours.Begin(line, call) },
		describe: func(r *phaseReport) {
			if r.Op, r.Algorithm, r.Size, r.Along = w.Op, calls[0].Algorithm(), w.Size, w.names; r.Calls > 0 {
				r.defaults = append(r.defaults, operation.ChosenAlgorithm(r.Algorithm))
			}
			if w.names != nil {
				r.Grid = w.sides()
			}
		},
	}
	if w.lines > 1 && count > 0 {
		groups := w.grid.Lines(w.along)
		comms = make([]*mpi.Comm, w.lines*groups[0].Size())
		play.prepare = func(c *mpi.Comm) { comms[c.Rank()] = c.FromGroup(groups[w.grid.LineOf(c.Rank(), w.along)]) }
	}
	return play
}
