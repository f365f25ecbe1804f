package study

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"hpcsim/analysis"
	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/base/panics"
	"hpcsim/internal/base/private"
	"hpcsim/internal/base/warnings"
	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study/observe"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// runOrAbandon gives up on a run that has been stopped and does not end, which only a user's own code can bring about.
func runOrAbandon(ctx context.Context, plan Plan, i int, observed *record.Options) analysis.Outcome {
	// A million ranks take seconds to unwind.
	grace, ended := 2*time.Second+time.Duration(plan.Memory(i)/sim.GB)*5*time.Second, make(chan analysis.Outcome, 1)
	go func() { ended <- runPoint(ctx, plan, i, observed) }()
	select {
	case outcome := <-ended:
		return outcome
	case <-ctx.Done():
	}
	select {
	case outcome := <-ended:
		return outcome
	case <-time.After(grace):
		return analysis.Outcome{Error: fmt.Sprintf("%v, and did not stop: look for a plain Go loop or channel that waits for another rank or tasklet", context.Cause(ctx))}
	}
}

func runPoint(ctx context.Context, plan Plan, i int, observed *record.Options) (outcome analysis.Outcome) {
	if err := simulate(ctx, plan, i, observed, &outcome); err != nil {
		outcome.Result, outcome.Recording, outcome.Error = nil, nil, excerpt.Values(err.Error())
	}
	return outcome
}

func simulate(ctx context.Context, plan Plan, i int, observed *record.Options, outcome *analysis.Outcome) (err error) {
	defer panics.OutsideRanks(&err)
	point, err := plan.Point(i)
	if err != nil {
		return err
	}
	outcome.Kind, outcome.Machine = point.Kind, describe(point.Platform)
	outcome.Expectations = Expectations(point.Expectations)
	ctx, warned := warnings.With(ctx)
	watched, noteStorage := watchStorage(point.Platform)
	if observed != nil {
		outcome.Result, outcome.Recording, err = observe.Run(ctx, point.Workload, watched, *observed)
	} else {
		outcome.Result, err = point.Workload.Run(ctx, watched)
	}
	if err != nil {
		return err
	} else if outcome.Result == nil || outcome.Metrics == nil {
		return errors.New("the workload's Run returned neither an error nor a result from workloads.NewResult")
	}
	if outcome.Details == nil {
		outcome.Details = map[string]json.RawMessage{}
	}
	usedStorage := noteStorage(outcome.Result)
	outcome.Validation = validationLine(point, outcome.Result, usedStorage)
	outcome.Notes = slices.Concat(outcome.Notes, warned.Sorted(), point.Platform.Notes())
	outcome.Metrics["nodes"], outcome.Metrics["ranks"] = float64(len(point.Platform.Job.Nodes())), float64(point.Platform.Job.Ranks())
	if point.Platform.HasNetwork() {
		workloads.SetDetail(outcome.Result, "network_model", point.Platform.Spec.Model)
	}
	if described := point.Platform.Faults.Describe(); described != nil {
		workloads.SetDetail(outcome.Result, "faults", described)
	}
	if share := private.Of(point.Platform.Faults).NoiseShare(point.Platform.Job.Ranks()); share > 0 && point.FeelsNoise {
		outcome.Metrics["expected_noise_share"] = share
	}
	settleDefaults(outcome.Result, point)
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
	if !p.HasNetwork() {
		return p.String()
	}
	nodes := len(p.Job.Nodes())
	text := fmt.Sprintf("%s on %s", analysis.Count(p.Job.Ranks(), "rank"), analysis.Count(nodes, "node"))
	if available := len(machine.ComputeNodes(p.Topology)); nodes < available {
		text += " of " + analysis.Count(available, "")
	}
	return text + "; " + p.String()
}

// Expectations gives those of a scenario the form in which results carry them.
func Expectations(stated []scenario.Expectation) (carried []analysis.Expectation) {
	for _, e := range stated {
		carried = append(carried, analysis.Expectation(e))
	}
	return carried
}
