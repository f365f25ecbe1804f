package assumptions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/internal/study/results"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A run is a point of the study with some constants changed.
type run struct {
	point     int
	overrides []string
}

func (r run) id() string {
	return fmt.Sprintf("%d %q", r.point, slices.Sorted(slices.Values(r.overrides)))
}

func check(ctx context.Context, plan *scenario.Plan, kinds []workloads.Kind, memory sim.Bytes, r run) (*scenario.Plan, error) {
	changed, err := plan.Only(r.point, r.overrides...)
	if err != nil {
		return nil, err
	} else if changed.Len() > 1 {
		return nil, settings.Problems{{Origin: settings.Origin{Argument: r.overrides[0]}, Message: "a constant cannot be varied over a range with two dots", Remedy: "list its values, with commas between them"}}
	}
	return changed.Check(ctx, kinds, memory)
}

// A trial is how a run ended. If its values are not valid it was refused, and has only an Error.
type trial struct {
	analysis.Outcome
	refused bool
}

// Options say how the runs are made.
type Options struct {
	study.Options
	// Folder, if not nil, keeps each run, and gives back those that it has.
	Folder *results.Folder
}

// A runner makes each run once.
type runner struct {
	*Inquiry
	Options
	ctx    context.Context
	trials map[string]trial
	// made counts the runs that were not refused, and reused those of them that the folder had.
	made    int
	reused  atomic.Int64
	unsaved atomic.Pointer[error]
}

// A batch is runs as a plan. It keeps no checked point, since they may not fit in memory together.
type batch struct {
	*runner
	runs   []run
	memory []sim.Bytes
	keys   []string // in the folder
}

func (b *batch) Name() string                 { return b.plan.Name() }
func (b *batch) Len() int                     { return len(b.runs) }
func (b *batch) Params(int) []workloads.Param { return nil }
func (b *batch) Memory(i int) sim.Bytes       { return b.memory[i] }
func (b *batch) StartsProgram(i int) bool     { return b.plan.StartsProgram(b.runs[i].point) }

func (b *batch) Point(i int) (*scenario.Point, error) {
	plan, key, err := b.prepare(b.runs[i])
	if err != nil {
		return nil, err
	} else if key != b.keys[i] {
		return nil, errors.New("an input file changed while the study was running; run it again")
	}
	return plan.Point(0)
}

func (r *runner) prepare(one run) (plan *scenario.Plan, key string, err error) {
	if plan, err = check(r.ctx, r.plan, r.kinds, r.Options.Memory, one); err != nil || r.Folder == nil {
		return plan, "", err
	}
	manifest, err := results.NewManifest(plan)
	if err != nil {
		return nil, "", err
	}
	// These are kept without their files, so `hpcsim run` must not find them.
	return plan, manifest.Fingerprint(0) + "-varied", nil
}

func headline(err error) string {
	if problems, ok := errors.AsType[settings.Problems](err); ok {
		return problems[0].Message
	}
	return err.Error()
}

// complete makes those of some runs that have not been made.
func (r *runner) complete(runs []run) {
	b := &batch{runner: r}
	for _, one := range runs {
		if _, known := r.trials[one.id()]; known || r.ctx.Err() != nil {
			continue
		}
		plan, key, err := r.prepare(one)
		if r.trials[one.id()] = (trial{}); err != nil {
			r.trials[one.id()] = trial{analysis.Outcome{Error: headline(err)}, true}
		} else {
			b.runs, b.memory, b.keys = append(b.runs, one), append(b.memory, plan.Memory(0)), append(b.keys, key)
		}
	}
	if b.runs == nil {
		return
	}
	for i, outcome := range study.Run(r.ctx, b, b.options()).Outcomes {
		r.trials[b.runs[i].id()] = trial{Outcome: outcome}
	}
	r.made += len(b.runs)
}

func (b *batch) options() study.Options {
	o := b.Options.Options
	o.Observe, o.Recall = nil, nil
	if report, before := o.Report, b.plan.Len()+b.made; report != nil {
		o.Report = func(s study.Status) {
			s.Finished, s.Points = before+s.Finished, before+s.Points
			report(s)
		}
	}
	o.Keep = func(i int, outcome *analysis.Outcome) {
		if outcome.Result == nil {
			return
		}
		if outcome.Result = (&workloads.Result{Check: outcome.Check, Metrics: outcome.Metrics}); b.Folder != nil {
			if err := b.Folder.Keep(b.keys[i], outcome); err != nil {
				b.unsaved.Store(&err)
			}
		}
	}
	if b.Folder != nil {
		o.Recall = func(i int) (analysis.Outcome, bool) {
			outcome, found := b.Folder.Recall(b.keys[i], b.kinds)
			if found {
				b.reused.Add(1)
			}
			return outcome, found
		}
	}
	return o
}
