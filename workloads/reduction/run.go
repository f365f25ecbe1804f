package reduction

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/script"
)

// A run is the workload on one world.
type run struct {
	*workload
	world       *mpi.World
	combineRate sim.Rate
	known       []knowledge // by rank
	log         []dumpLog
	tool        *treeTool // nil for collate

	arithmetic arithmetic
	scratch    []float64
	single     [1]float64
}

// A dumpLog holds the outcome of a dump, and when its phases ended.
type dumpLog struct {
	names                             *nameList // of the timers, which only rank 0 learns
	userEvents                        int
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
	}
	return r
}

func (w *workload) simulate(ctx context.Context, p *platform.Platform) (*run, error) {
	r := w.start(p)
	// The check needs only the profiles, so it can use another core meanwhile.
	var serial *summary
	group, inGroup := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		serial, err = w.serial(inGroup, p.Job.Ranks())
		return err
	})
	err := cmp.Or(r.runRanks(inGroup), group.Wait(), context.Cause(ctx))
	for dump := 0; dump < len(r.log) && err == nil; dump++ {
		err = r.log[dump].summary.compare(serial)
	}
	return r, err
}

// A rank is the state of one, which has no stack.
type rank struct {
	unifier
	at     script.Place
	dump   int32
	events int // of all ranks
}

// runRanks runs the application with one method or the other.
func (r *run) runRanks(ctx context.Context) error {
	defer r.arithmetic.start(ctx, !r.carriesData)()
	if t := r.tool; t != nil {
		return runApplication(ctx, r, t.attach(), t.dump(), t.detach())
	}
	return runApplication(ctx, r, nil, newCollator(r).dump(), nil)
}

// A method's state of a rank embeds the application's.
type rankOf[State any] interface {
	*State
	base() *rank
}

func (k *rank) base() *rank { return k }

// runApplication does nothing but dump. All ranks begin each dump at one instant.
func runApplication[State any, R rankOf[State]](ctx context.Context, r *run, before, dump, after script.Script[R]) error {
	own := func(s script.Script[*rank]) script.Script[R] { return script.On(R.base, s) }
	unify := script.On(func(k *rank) *unifier { return &k.unifier }, r.unification())
	program := script.Of(
		own(script.Do(func(k *rank) { k.Comm = k.Dup() })), // so that the tool's messages cannot match the application's
		before,
		script.While(func(k R) bool { return int(k.base().dump) < len(r.log) },
			own(script.Of(script.Do((*rank).Align, r.beginTimers), unify, script.Do(r.beginUserEvents), unify, script.Do(r.endUnifying))),
			dump,
			own(script.Do(r.endDump)),
		),
		after,
	)
	ranks := make([]State, len(r.known))
	if warm := private.Of(r.world).KeepWarm(prefetch.ArrayOf(ranks)); r.tool != nil {
		private.Of(r.tool.network).KeepWarm(warm)
	}
	return r.world.RunSteps(ctx, func(c *mpi.Comm) bool {
		state := R(&ranks[c.Rank()])
		k := state.base()
		if k.Comm == nil {
			k.Comm = c
		}
		return program.Resume(state, &k.at, c.Process())
	})
}

func (r *run) beginTimers(k *rank) {
	if k.dump > 0 {
		r.arithmetic.wait(k.Process())
	} else {
		if k.BeginTiming(); r.tool != nil && k.Rank() == 0 {
			r.tool.network.TakeLoad() // that of the start-up
		}
	}
	r.log[k.dump].start = k.Now()
	k.begin(r.source.timers(k.Rank()))
}

func (r *run) beginUserEvents(k *rank) {
	if r.known[k.Rank()].mapping, k.events = k.mapping(), int(k.count); k.Rank() == 0 {
		r.log[k.dump].names = k.merged
	}
	k.begin(r.source.userEvents(k.Rank()))
}

func (r *run) endUnifying(k *rank) {
	log := &r.log[k.dump]
	if log.unified = max(log.unified, k.Now()); k.Rank() == 0 {
		log.userEvents = int(k.count)
	}
}

func (r *run) endDump(k *rank) {
	k.EndTiming()
	log := &r.log[k.dump]
	log.finished, log.blockedSeconds = max(log.finished, k.Now()), log.blockedSeconds+(k.Now()-log.start).Seconds()
	k.dump++
}

// takeHistograms enters the counters of all ranks in a summary.
func (r *run) takeHistograms(s *summary, cells []int, all *array[int]) {
	r.arithmetic.do(func(ctx context.Context) { s.setHistograms(cells, r.counters(cells).valuesOf(ctx, all)) })
}

// spendOn charges a rank for going through bytes, at the rate at which both methods combine.
func (r *run) spendOn(c *mpi.Comm, bytes sim.Bytes) { c.Process().Charge(r.combineRate.TimeFor(bytes)) }

// spendOnValues charges a rank for a pass over its threads' values of some cells.
func (r *run) spendOnValues(c *mpi.Comm, cells int) {
	c.Process().Charge(r.timeForValues(cells, r.source.threads(c.Rank())))
}

func (r *run) timeForValues(cells, threads int) sim.Time {
	return r.combineRate.TimeFor(8 * sim.Bytes(cells) * sim.Bytes(threads))
}
