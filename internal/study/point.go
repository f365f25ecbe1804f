package study

import (
	"context"
	"fmt"
	"math"

	"hpcsim/analysis"
	"hpcsim/internal/observe"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

func runPoint(ctx context.Context, plan Plan, i int, observed *record.Options) (outcome analysis.Outcome) {
	if err := simulate(ctx, plan, i, observed, &outcome); err != nil {
		outcome.Result, outcome.Recording, outcome.Error = nil, nil, err.Error()
	}
	return outcome
}

func simulate(ctx context.Context, plan Plan, i int, observed *record.Options, outcome *analysis.Outcome) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the workload panicked outside its ranks: %v", value)
		}
	}()
	point, err := plan.Point(i)
	if err != nil {
		return err
	}
	outcome.Kind, outcome.Machine = point.Kind, describe(point.Platform)
	outcome.Validation, outcome.Expectations = point.Platform.Validation, point.Expectations
	if observed != nil {
		outcome.Result, outcome.Recording, err = observe.Run(ctx, point.Workload, point.Platform, *observed)
	} else {
		outcome.Result, err = point.Workload.Run(ctx, point.Platform)
	}
	if err != nil {
		return err
	}
	outcome.Metrics["nodes"], outcome.Metrics["ranks"] = float64(len(point.Platform.Job.Nodes())), float64(point.Platform.Job.Ranks())
	if described := point.Platform.Faults.Describe(); described != nil {
		workloads.SetDetail(outcome.Result, "faults", described)
	}
	return checkFinite(outcome.Result)
}

// checkFinite keeps one bad number from making the whole study unwritable as JSON.
func checkFinite(result *workloads.Result) error {
	for _, name := range result.MetricNames() {
		if value := result.Metrics[name]; math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the metric %s is %v", name, value)
		}
	}
	return nil
}

func describe(p *platform.Platform) string {
	if p.PIM != nil {
		return p.String()
	}
	nodes := len(p.Job.Nodes())
	text := fmt.Sprintf("%s on %s", analysis.Count(p.Job.Ranks(), "rank"), analysis.Count(nodes, "node"))
	if available := len(machine.ComputeNodes(p.Topology)); nodes < available {
		text += " of " + analysis.Count(available, "")
	}
	return text + "; " + p.String()
}
