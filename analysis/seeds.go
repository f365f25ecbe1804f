package analysis

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"hpcsim/workloads"
)

const seedKey = "seed"

// A spread describes one metric over several seeds.
type spread struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"stddev"`
	// Margin is half of the mean's 95% confidence interval, by Student's t.
	Margin float64 `json:"ci95"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

func spreadOf(values []float64) spread {
	s := spread{Mean: values[0], Min: slices.Min(values), Max: slices.Max(values)}
	if n := float64(len(values)); s.Min < s.Max {
		s.Mean, s.Deviation = stat.MeanStdDev(values, nil)
		s.Margin = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * s.Deviation / math.Sqrt(n)
	}
	return s
}

// A setting is the runs that differ only in their seed. Its own Run has their means.
type setting struct {
	workloads.Run
	kind    workloads.Kind
	seeds   []workloads.Run
	spreads map[string]spread
}

func isSeed(p workloads.Param) bool { return p.Key == seedKey }

func (s *Study) hasSeeds() bool { return slices.ContainsFunc(s.Outcomes[0].Params, isSeed) }

// settings leaves out the runs that failed.
func (s *Study) settings() (all []*setting) {
	runs, kinds := s.succeeded()
	if !s.hasSeeds() {
		for _, run := range runs {
			all = append(all, &setting{Run: run, kind: kinds[run.Result]})
		}
		return all
	}
	for _, group := range workloads.GroupBy(runs, func(key string) bool { return key != seedKey }) {
		// A point that is listed twice is still one sample.
		first, seen := group.Runs[0], map[string]bool{}
		group.Runs = slices.DeleteFunc(group.Runs, func(run workloads.Run) bool {
			repeated := seen[run.Param(seedKey)]
			seen[run.Param(seedKey)] = true
			return repeated
		})
		mean := &workloads.Result{Check: first.Check, Metrics: map[string]float64{}, Details: commonDetails(group.Runs)}
		one := &setting{workloads.Run{Params: slices.DeleteFunc(slices.Clone(first.Params), isSeed), Result: mean}, kinds[first.Result], group.Runs, map[string]spread{}}
		for name := range first.Metrics {
			var values []float64
			for _, run := range group.Runs {
				if value, ok := run.Metrics[name]; ok {
					values = append(values, value)
				}
			}
			one.spreads[name] = spreadOf(values)
			mean.Metrics[name] = one.spreads[name].Mean
		}
		all = append(all, one)
	}
	return all
}

// commonDetails takes those of the run whose time is the median.
func commonDetails(runs []workloads.Run) map[string]json.RawMessage {
	return maps.Clone(slices.SortedStableFunc(slices.Values(runs), byTime)[(len(runs)-1)/2].Details)
}

// lead returns how much longer another setting takes, seed by seed, and on how many seeds both ran.
func (s *setting) lead(other *setting) (lead spread, pairs int) {
	mine := map[string]float64{}
	for _, run := range s.seeds {
		mine[run.Param(seedKey)] = run.Seconds()
	}
	var differences []float64
	for _, run := range other.seeds {
		if seconds, ok := mine[run.Param(seedKey)]; ok {
			differences = append(differences, run.Seconds()-seconds)
		}
	}
	if differences == nil {
		return spread{}, 0
	}
	return spreadOf(differences), len(differences)
}

// tiesWith reports whether a slower setting is within 1%, or within what the seeds can explain.
func (s *setting) tiesWith(slower *setting) bool {
	lead, pairs := s.lead(slower)
	return workloads.Tied(s.Seconds(), slower.Seconds()) || pairs > 1 && lead.Mean <= lead.Margin
}
