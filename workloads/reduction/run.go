package reduction

import (
	"cmp"
	"context"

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
	known       []knowledge // by rank
	log         []dumpLog
	collator    *collator // nil for the tree
	tool        *treeTool // nil for collate

	scratch []float64
	single  [1]float64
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

func (w *workload) start(p *platform.Platform) *run {
	r := &run{workload: w, world: p.NewWorld(), combineRate: p.MPI.ReduceBandwidth, known: make([]knowledge, p.Job.Ranks()), log: make([]dumpLog, w.dumps)}
	if w.method == tree {
		r.tool = newTreeTool(r, p)
	} else {
		r.collator = newCollator(r)
	}
	return r
}

func (w *workload) simulate(ctx context.Context, p *platform.Platform) (*run, error) {
	r := w.start(p)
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
		r.known[c.Rank()].mapping, log.unified = events.mapping, max(log.unified, c.Now())
		if r.tool != nil {
			r.tool.dump(c, events, users)
		} else {
			r.collator.dump(c, log, events, users)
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
