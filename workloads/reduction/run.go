package reduction

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A run is the workload on one world.
type run struct {
	*workload
	world       *mpi.World
	combineRate sim.Rate
	mappings    []numbering // by rank, from the latest unification
	log         []dumpLog
	tool        *treeTool // nil for collate
}

// A dumpLog holds the outcome of a dump, and when its phases ended.
type dumpLog struct {
	summary                           *summary
	start, unified, reduced, finished sim.Time
	blockedSeconds                    float64 // over all ranks
}

func (w *workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	r, err := w.simulate(ctx, p)
	if err != nil {
		return nil, err
	}
	return r.result(), nil
}

func (w *workload) simulate(ctx context.Context, p *platform.Platform) (*run, error) {
	r := &run{workload: w, world: p.NewWorld(), combineRate: p.MPI.ReduceBandwidth, mappings: make([]numbering, p.Job.Ranks()), log: make([]dumpLog, w.dumps)}
	if w.method == tree {
		r.tool = newTreeTool(r, p)
	}
	// The check needs only the profiles, so it can use another core meanwhile.
	var serial *summary
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		serial, err = w.serial(ctx, p.Job.Ranks())
		return err
	})
	err := cmp.Or(r.world.Run(ctx, r.rank), group.Wait())
	for dump := 0; dump < len(r.log) && err == nil; dump++ {
		err = r.log[dump].summary.compare(serial)
	}
	return r, err
}

// rank is the application, which does nothing but dump. All ranks begin each dump at one instant.
func (r *run) rank(c *mpi.Comm) {
	c = c.Dup() // so that the tool's messages cannot match the application's
	if r.tool != nil {
		r.tool.attach(c)
	}
	mine := leafPartial(c.Rank())
	timers, userEvents := r.source.names(c.Rank())
	for dump := range r.log {
		log := &r.log[dump]
		if c.Align(); dump == 0 {
			c.BeginTiming()
		}
		if log.start = c.Now(); r.tool != nil && dump == 0 && c.Rank() == 0 {
			r.tool.network.TakeLoad() // that of the start-up
		}
		events, users := r.unify(c, timers), r.unify(c, userEvents)
		r.mappings[c.Rank()], log.unified = events.mapping, max(log.unified, c.Now())
		if r.tool != nil {
			r.tool.dump(c, mine, events, users)
		} else {
			r.collate(c, log, mine, events, users)
		}
		c.EndTiming()
		log.finished, log.blockedSeconds = max(log.finished, c.Now()), log.blockedSeconds+(c.Now()-log.start).Seconds()
	}
	if r.tool != nil {
		r.tool.detach(c)
	}
}

// spendOn charges a rank for going through bytes, at the rate at which both methods combine.
func (r *run) spendOn(c *mpi.Comm, bytes sim.Bytes) { c.Process().Charge(r.combineRate.TimeFor(bytes)) }

// spendOnValues charges a rank for a pass over its threads' values of some cells.
func (r *run) spendOnValues(c *mpi.Comm, cells int) {
	r.spendOn(c, 8*sim.Bytes(cells)*sim.Bytes(r.source.threads(c.Rank())))
}

// eachValue visits the values that a rank contributes to a column, with the global numbers of their events.
func (r *run) eachValue(rank int, c column, visit func(event int, value float64)) {
	for thread := range r.source.threads(rank) {
		for local, event := range r.mappings[rank] {
			if value, called := r.source.value(rank, thread, local, c.index); called {
				visit(int(event), value)
			}
		}
	}
}

// fillHistograms works out the histograms of some cells, which rise, from the partial of all ranks.
func (r *run) fillHistograms(s *summary, cells []int, all *partial, check func()) {
	bins, width := r.binning.bins, len(s.columns)
	counts := (&folding[int]{
		length: len(cells) * bins, merge: func(a, b int) int { return a + b },
		add: func(into []int, rank int) {
			check()
			mapping, threads, local := r.mappings[rank], r.source.threads(rank), 0
			for i, cell := range cells {
				if event := int32(cell / width); i == 0 || local < len(mapping) && mapping[local] < event {
					skip, _ := slices.BinarySearch(mapping[local:], event)
					local += skip
				}
				if local == len(mapping) || int(mapping[local]) != cell/width {
					continue
				}
				for thread := range threads {
					if value, called := r.source.value(rank, thread, local, s.columns[cell%width].index); called {
						into[i*bins+r.binning.bin(value, s.statistics[cell])]++
					}
				}
			}
		},
	}).evaluate(all)
	for i, cell := range cells {
		s.histograms[cell] = counts[i*bins:][:bins]
	}
}
