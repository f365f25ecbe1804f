// Package study runs the points of a scenario on all cores.
package study

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"hpcsim/analysis"
	"hpcsim/internal/base/progress"
	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A Plan is checked points to run.
type Plan interface {
	Name() string
	Len() int
	Params(point int) []workloads.Param
	Memory(point int) sim.Bytes
	StartsProgram(point int) bool
	Point(point int) (*scenario.Point, error)
}

// Options say how much of the computer a study may take.
type Options struct {
	Workers int
	// Memory bounds the whole process, and Timeout each run. Zero is no limit.
	Memory  sim.Bytes
	Timeout time.Duration
	// OwnsProcess lets the study pace the garbage collector.
	OwnsProcess bool
	// Report, if not nil, is called many times a second, from one goroutine.
	Report func(Status)
	// Observe, if not nil, has every run recorded.
	Observe *record.Options
	// Recall, if not nil, returns a point that need not run, and Keep is given each that has. Workers call them at once.
	Recall func(point int) (analysis.Outcome, bool)
	Keep   func(point int, o *analysis.Outcome)
}

// A runner is a study under way.
type runner struct {
	Options
	plan Plan

	mutex    sync.Mutex
	outcomes []analysis.Outcome
	running  map[int]*attempt
	finished int
	events   int64 // of the finished runs
}

type attempt struct {
	meter   progress.Meter
	stop    context.CancelCauseFunc
	stopped bool // for want of memory
}

// Run runs every point, as many at a time as there are workers and memory for. A point that fails
// keeps its place and stops no other. When ctx ends, it returns at once with the points that have finished.
func Run(ctx context.Context, plan Plan, options Options) *analysis.Study {
	r := &runner{Options: options, plan: plan, outcomes: make([]analysis.Outcome, plan.Len()), running: map[int]*attempt{}}
	for i := range r.outcomes {
		r.recall(i)
	}
	guard, done := r.newGuard(), make(chan struct{})
	go func() {
		r.dispatch(ctx)
		close(done)
	}()
	r.watch(ctx, guard, done)
	return r.results(ctx)
}

// recall reports whether a point has been found finished.
func (r *runner) recall(i int) bool {
	if r.Recall == nil {
		return false
	}
	outcome, found := r.Recall(i)
	if found {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.outcomes[i], r.finished = outcome, r.finished+1
	}
	return found
}

func (r *runner) dispatch(ctx context.Context) {
	var group errgroup.Group
	group.SetLimit(r.Workers)
	room := semaphore.NewWeighted(int64(r.Memory))
	for i := range r.plan.Len() {
		if r.outcomes[i].Result != nil {
			continue
		}
		need := int64(min(r.plan.Memory(i), r.Memory))
		if room.Acquire(ctx, need) != nil {
			break
		}
		group.Go(func() error {
			defer room.Release(need)
			// Another process may have finished it meanwhile.
			if ctx.Err() == nil && !r.recall(i) {
				r.attempt(ctx, i)
			}
			return nil
		})
	}
	_ = group.Wait() // failures stay in their outcomes
}

func (r *runner) attempt(whole context.Context, i int) {
	a := new(attempt)
	ctx, stop := context.WithCancelCause(progress.With(whole, &a.meter))
	a.stop = stop
	defer a.stop(nil)
	if r.Timeout > 0 {
		defer time.AfterFunc(r.Timeout, func() { a.stop(fmt.Errorf("the run reached its --timeout of %v", r.Timeout)) }).Stop()
	}
	r.mutex.Lock()
	r.running[i] = a
	r.mutex.Unlock()

	outcome := runOrAbandon(ctx, r.plan, i, r.Observe)
	if context.Cause(ctx) == outOfMemory(r.Memory) {
		debug.FreeOSMemory()
	}
	if r.Keep == nil && outcome.Result != nil {
		outcome.Files = nil // which hold on to the whole run
	} else if r.Keep != nil && (outcome.Result != nil || whole.Err() == nil) {
		r.Keep(i, &outcome)
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.running, i)
	r.outcomes[i], r.finished, r.events = outcome, r.finished+1, r.events+a.meter.State().Events
}

func (r *runner) watch(ctx context.Context, guard func(), done <-chan struct{}) {
	const interval = 10 * time.Millisecond
	// A million ranks take seconds to unwind, and finish that unwatched. A process needs the rest of a second to give their memory back.
	patience := 500 * time.Millisecond
	if r.OwnsProcess {
		patience = 50 * time.Millisecond
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ctx.Done():
			select {
			case <-done:
			case <-time.After(patience):
			}
			return
		case <-ticker.C:
			if guard(); r.Report != nil {
				r.Report(r.status())
			}
		}
	}
}

func (r *runner) status() Status {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := Status{Finished: r.finished, Points: len(r.outcomes), Events: r.events}
	for _, i := range slices.Sorted(maps.Keys(r.running)) {
		state := r.running[i].meter.State()
		s.Running, s.Events = append(s.Running, state), s.Events+state.Events
	}
	return s
}

func (r *runner) results(ctx context.Context) *analysis.Study {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	outcomes := slices.Clone(r.outcomes)
	for i := range outcomes {
		o := &outcomes[i]
		if o.Params = r.plan.Params(i); r.running[i] != nil {
			o.Error = fmt.Sprintf("stopped at virtual time %v: %v", sim.Seconds(r.running[i].meter.State().VirtualSeconds), context.Cause(ctx))
		} else if o.Result == nil && o.Error == "" {
			o.Error = fmt.Sprintf("not started: %v", context.Cause(ctx))
		}
	}
	return &analysis.Study{Name: r.plan.Name(), Outcomes: outcomes}
}
