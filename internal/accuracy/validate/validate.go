// Package validate reruns published experiments on the presets, and sets the predictions beside the measurements.
package validate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hpcsim/analysis"
	"hpcsim/internal/accuracy/measured"
	"hpcsim/internal/accuracy/validate/guidekernels"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A Comparison is a measurement with its prediction.
type Comparison struct {
	measured.Row
	Predicted float64
	// Problem says why there is no prediction. Skipped means that it is the computer's memory, and not a failure.
	Problem string
	Skipped bool
}

// Nearest returns the measured value, or the point of its band that is nearest the prediction.
func (c Comparison) Nearest() float64 { return min(max(c.Predicted, c.Low), c.High) }

// Error returns how far the prediction lies from the measurement, as a signed share of that.
func (c Comparison) Error() float64 { return c.Predicted/c.Nearest() - 1 }

// Factor returns how many times too high or too low the prediction is.
func (c Comparison) Factor() float64 { return max(c.Predicted/c.Nearest(), c.Nearest()/c.Predicted) }

// A Report is the comparisons of one validation.
type Report struct {
	Comparisons []Comparison
	// Unrun counts the rows of the chosen groups that only a fuller validation runs.
	Unrun         int
	unrunContests map[string]bool
	// unfinished are the groups with held-out rows among those.
	unfinished map[string]bool
}

// A batch is the distinct runs of some rows, as one study.
type batch []batchPoint

type batchPoint struct {
	plan  *scenario.Plan
	point int
	keys  string
}

func (b batch) Name() string                         { return "validation" }
func (b batch) Len() int                             { return len(b) }
func (b batch) Params(int) []workloads.Param         { return nil }
func (b batch) Memory(i int) sim.Bytes               { return b[i].plan.Memory(b[i].point) }
func (b batch) StartsProgram(i int) bool             { return b[i].plan.StartsProgram(b[i].point) }
func (b batch) Point(i int) (*scenario.Point, error) { return b[i].plan.Point(b[i].point) }

// Run runs the rows up to a tier, of the given groups or of all.
func Run(ctx context.Context, kinds []workloads.Kind, tier measured.Tier, groups []string, options study.Options) (*Report, error) {
	report, kinds := &Report{unrunContests: map[string]bool{}, unfinished: map[string]bool{}}, append(slices.Clone(kinds), transferKind(), guidekernels.Kind())
	var runs batch
	plans := map[string]*scenario.Plan{}
	for _, row := range Rows() {
		if len(groups) > 0 && !slices.Contains(groups, row.Group) {
			continue
		} else if row.Tier > tier {
			report.Unrun++
			report.unfinished[row.Group] = report.unfinished[row.Group] || !row.Fitted
			report.unrunContests[row.Contest] = true
			continue
		}
		keys := strings.Join(row.Overrides, " ")
		if plans[keys] == nil {
			opened, err := scenario.FromOverrides(row.Overrides...)
			if err == nil {
				plans[keys], err = opened.Check(ctx, kinds, 0)
			}
			if err != nil {
				return nil, err
			}
			for point := 0; point < opened.Len() && (options.Memory == 0 || plans[keys].Memory(point) <= options.Memory); point++ {
				runs = append(runs, batchPoint{plans[keys], point, keys})
			}
		}
		report.Comparisons = append(report.Comparisons, Comparison{Row: row})
	}
	// The largest go first, so that no core is left with a long one at the end.
	slices.SortStableFunc(runs, func(a, b batchPoint) int { return cmp.Compare(b.plan.Memory(b.point), a.plan.Memory(a.point)) })
	byKeys := map[string][]outcome{}
	for i, o := range study.Run(ctx, runs, options).Outcomes {
		byKeys[runs[i].keys] = append(byKeys[runs[i].keys], outcome{o, runs[i].point})
	}
	for i := range report.Comparisons {
		c := &report.Comparisons[i]
		keys := strings.Join(c.Overrides, " ")
		c.predict(byKeys[keys], plans[keys])
	}
	return report, nil
}

type outcome struct {
	analysis.Outcome
	point int
}

func (c *Comparison) predict(outcomes []outcome, plan *scenario.Plan) {
	if c.Skipped = len(outcomes) < plan.Len(); c.Skipped {
		c.Problem = "skipped: it needs " + analysis.Quantity("memory_bytes", float64(plan.Memory(0))) + " of memory"
		return
	}
	// The runs were made by size, and a ratio needs them in the row's order.
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.point, b.point) })
	var metrics []float64
	for _, o := range outcomes {
		if o.Result == nil {
			c.Problem = "failed: " + o.Error
			return
		}
		metrics = append(metrics, o.Metrics[c.Metric])
	}
	c.Predicted = c.Predict(metrics)
}

// Failure returns the first comparison whose run failed.
func (r *Report) Failure() (Comparison, bool) {
	for _, c := range r.Comparisons {
		if c.Problem != "" && !c.Skipped {
			return c, true
		}
	}
	return Comparison{}, false
}
