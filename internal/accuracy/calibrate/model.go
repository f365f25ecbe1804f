package calibrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/base/cores"
	"hpcsim/internal/scenario"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A run is one simulation that some measurements are compared with.
type run struct {
	overrides []string
	point     *scenario.Point // on the machine that the fit starts from
}

// A model predicts the measurements.
type model struct {
	ctx          context.Context
	kinds        []workloads.Kind
	measurements []Measurement
	runs         []run
	runOf        []int // by measurement
	evaluations  int
	report       func(evaluations int)
}

func (m *model) prepare(overrides []string) (*scenario.Point, error) {
	opened, err := scenario.FromOverrides(overrides...)
	if err != nil {
		return nil, err
	} else if opened.Len() > 1 {
		return nil, settings.Problems{{Origin: opened.Params(0)[0].Value.Origin(), Message: "a calibration cannot sweep a key", Remedy: "give it one value"}}
	}
	return opened.Prepare(0, m.kinds)
}

// overridesFor leaves out the user's keys that are for another kind of row, so that one command can fit a file of many.
func overridesFor(m Measurement, given []string) []string {
	sizesJob := slices.ContainsFunc(m.Overrides, func(o string) bool { return strings.HasPrefix(o, "job.nodes=") || strings.HasPrefix(o, "job.ranks=") })
	return append(slices.DeleteFunc(slices.Clone(given), func(o string) bool {
		return sizesJob && (strings.HasPrefix(o, "job.nodes=") || strings.HasPrefix(o, "job.ranks="))
	}), m.Overrides...)
}

// newModel checks every run, and leaves out those with too many ranks to repeat hundreds of times.
func newModel(ctx context.Context, data *Data, o Options) (*model, error) {
	const tooLarge = -1
	m, index, skipped := &model{ctx: ctx, kinds: o.Kinds, report: o.Report}, map[string]int{}, 0
	for _, measurement := range data.Measurements {
		overrides := overridesFor(measurement, o.Overrides)
		if slices.Contains(overrides, "workload.kind=collective") {
			overrides = append(overrides, "workload.real_bytes=0") // the times are the same, and come sooner
		}
		key := strings.Join(overrides, "\n")
		if _, seen := index[key]; !seen {
			if index[key] = tooLarge; ranksIn(overrides) <= o.MaxRanks {
				point, err := m.prepare(overrides)
				if err != nil {
					return nil, blameRow(err, measurement)
				} else if point.Platform.Job.Ranks() <= o.MaxRanks || point.Kind.Name == "pingpong" {
					index[key], m.runs = len(m.runs), append(m.runs, run{overrides, point})
				}
			}
		}
		if index[key] == tooLarge {
			skipped++
		} else {
			m.measurements, m.runOf = append(m.measurements, measurement), append(m.runOf, index[key])
		}
	}
	if skipped > 0 && m.runs == nil {
		return nil, settings.Problems{{Origin: data.Measurements[0].Origin, Message: fmt.Sprintf("every measurement has more than %d ranks", o.MaxRanks), Remedy: "give the size of the job with job.nodes=N, or raise --max-ranks"}}
	} else if skipped > 0 {
		data.Notes = append(data.Notes, fmt.Sprintf("%d measurements of more than %d ranks are skipped; raise --max-ranks to use them", skipped, o.MaxRanks))
	}
	return m, nil
}

// ranksIn returns the ranks that some overrides name outright, or 0.
func ranksIn(overrides []string) (ranks int) {
	for _, override := range overrides {
		_, _ = fmt.Sscanf(override, "job.ranks=%d", &ranks)
	}
	return ranks
}

// blameRow points a problem at the measurement, unless it lies in what the user typed or in a machine file.
func blameRow(err error, m Measurement) error {
	var problems settings.Problems
	if !errors.As(err, &problems) {
		return err
	}
	for i, p := range problems {
		if p.Origin.File == "" && (p.Origin.Argument == "" || slices.Contains(m.Overrides, p.Origin.Argument)) {
			problems[i].Origin = m.Origin
		}
	}
	return problems
}

// predict returns a value for each of some measurements, on a machine with more overrides.
func (m *model) predict(chosen []int, machine []string) ([]float64, error) {
	var needed []int
	for _, i := range chosen {
		needed = append(needed, m.runOf[i])
	}
	slices.Sort(needed)
	needed = slices.Compact(needed)
	results, failures := make([]*workloads.Result, len(m.runs)), make([]error, len(needed))
	cores.Each(m.ctx, len(needed), func(i int) {
		point, err := m.prepare(slices.Concat(m.runs[needed[i]].overrides, machine))
		if failures[i] = err; err == nil {
			results[needed[i]], failures[i] = point.Workload.Run(m.ctx, point.Platform)
		}
	})
	if m.evaluations++; m.report != nil {
		m.report(m.evaluations)
	}
	for _, err := range append(failures, context.Cause(m.ctx)) {
		if err != nil {
			return nil, err
		}
	}
	values := make([]float64, len(chosen))
	for place, i := range chosen {
		result := results[m.runOf[i]]
		for _, metric := range m.measurements[i].Metrics {
			value, ok := result.Metrics[metric]
			if !ok && metric != "bandwidth_Bps" { // which a run that took no time lacks
				return nil, settings.Problems{{Origin: m.measurements[i].Origin, Message: "this run has no metric " + metric, Remedy: "it has " + strings.Join(result.MetricNames(), ", ")}}
			}
			values[place] += value
		}
	}
	return values, nil
}
