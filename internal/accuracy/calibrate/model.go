package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"hpcsim/internal/accuracy/calibrate/internal/benchmarks"
	"hpcsim/internal/base/cores"
	"hpcsim/internal/scenario"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A run is one simulation that some measurements are compared with.
type run struct {
	overrides []string
	point     *scenario.Point // on the machine that the fit starts from
	rows      []int
	io        *ioRun
	// known has the costs of the rows on each machine that has been tried, by the hash of its overrides.
	known map[uint64][]float64
}

// A model predicts the cost of each measurement: its time, or the inverse of its rate.
type model struct {
	ctx          context.Context
	kinds        []workloads.Kind
	measurements []Measurement
	runs         []run
	runOf        []int // by measurement
	seed         maphash.Seed
	simulations  atomic.Int64
	// calls is the length to which runs of IOR and mdtest are shortened.
	calls int
	// equipment are the keys that gave the starting machine its GPUs.
	equipment []string
	// spare rows take no part in the search, and are held out. They are all that the thinned series hold out.
	spare   []bool
	thinned map[string]bool
}

// evaluations counts the work so far in simulations of every run.
func (m *model) evaluations() int { return int(m.simulations.Load()) / len(m.runs) }

// asCost turns a measurement's value into a cost, and a cost back.
func (m Measurement) asCost(value float64) float64 {
	if (m.Metrics[0] == "bandwidth_Bps" || m.Metrics[0] == benchmarks.FileRate) && value > 0 {
		return 1 / value
	}
	return value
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

func isCollective(m Measurement) bool {
	return slices.Contains(m.Overrides, "workload.kind=collective")
}

// overridesFor leaves out the user's keys that are for another kind of row, so that one command can fit a file of many.
func overridesFor(m Measurement, given []string, anyCollective bool) []string {
	if isOnGPUs(m) {
		return gpuOverrides(m, given)
	}
	overrides := layered(given, m.Overrides)
	if isCollective(m) || m.io != nil && m.io.movesData() {
		overrides = append(overrides, "workload.real_bytes=0") // the times are the same, and come sooner
	}
	return slices.DeleteFunc(overrides, func(o string) bool { return anyCollective && !isCollective(m) && keyOf(o) == "workload.algorithm" })
}

// Without a bound from the user, jobs of up to usualRanks are used, and each file's smallest job of up to mostRanks.
const usualRanks, mostRanks = 64, 512

// newModel checks every run, and leaves out those with too many ranks to repeat hundreds of times.
func newModel(ctx context.Context, data *Data, o Options) (*model, error) {
	m, index := &model{ctx: ctx, kinds: slices.Concat(o.Kinds, benchmarks.Kinds()), seed: maphash.MakeSeed(), thinned: map[string]bool{}, calls: cmp.Or(o.Calls, usualCalls)}, map[string]int{}
	var err error
	if m.equipment, err = m.equip(data, o.Overrides); err != nil {
		return nil, err
	}
	o.Overrides = slices.Concat(o.Overrides, m.equipment)
	anyCollective := slices.ContainsFunc(data.Measurements, isCollective)
	most := func(measurement Measurement) int {
		if measurement.io != nil {
			return cmp.Or(o.MaxRanks, mostIORanks)
		}
		return cmp.Or(o.MaxRanks, mostRanks)
	}
	points, runs, ranks, smallest := map[string]*scenario.Point{}, []run{}, []int{}, map[string]int{}
	for _, measurement := range data.Measurements {
		overrides := overridesFor(measurement, o.Overrides, anyCollective)
		key, count := strings.Join(overrides, "\n"), ranksIn(overrides)
		if count <= most(measurement) && points[key] == nil {
			checked := overrides
			if measurement.io != nil {
				checked = briefest(overrides, *measurement.io)
			}
			if points[key], err = m.prepare(checked); err != nil {
				return nil, blameRow(err, measurement)
			}
		}
		if point := points[key]; point != nil && point.Kind.Name == "pingpong" {
			count = 2
		} else if point != nil {
			count = point.Platform.Job.Ranks()
		}
		if family := familyOf(measurement, points[key]); measurement.io == nil && (count > 2 || isCollective(measurement)) {
			smallest[family] = min(count, cmp.Or(smallest[family], count))
		}
		runs, ranks = append(runs, run{overrides: overrides, point: points[key], io: measurement.io, known: map[uint64][]float64{}}), append(ranks, count)
	}
	fewestSkipped, crowded := math.MaxInt, 0
	for i, measurement := range data.Measurements {
		tooLarge := ranks[i] > most(measurement) || measurement.io == nil && ranks[i] > cmp.Or(o.MaxRanks, max(usualRanks, smallest[familyOf(measurement, runs[i].point)]))
		if tooLarge && (!isOnGPUs(measurement) || ranks[i] > cmp.Or(o.MaxRanks, mostGPUsToCheck)) {
			fewestSkipped = min(fewestSkipped, ranks[i])
			continue
		}
		if sharesInterfaces(measurement, runs[i].point) {
			crowded++
			continue
		}
		key := strings.Join(runs[i].overrides, "\n")
		if _, seen := index[key]; !seen {
			index[key], m.runs = len(m.runs), append(m.runs, runs[i])
		}
		m.runs[index[key]].rows = append(m.runs[index[key]].rows, len(m.measurements))
		m.measurements, m.runOf, m.spare = append(m.measurements, measurement), append(m.runOf, index[key]), append(m.spare, tooLarge)
	}
	const crowding = "the split communicators shared a node's interfaces, and only one is simulated"
	if crowded > 0 && m.runs == nil {
		return nil, settings.Problems{{Origin: data.Measurements[0].Origin, Message: crowding, Remedy: "give machine.interfaces if each GPU has its own, or else run nccl-tests without NCCL_TESTS_SPLIT"}}
	} else if crowded > 0 {
		data.Notes = append(data.Notes, fmt.Sprintf("%d measurements are skipped, since %s", crowded, crowding))
	}
	if skipped := len(data.Measurements) - len(m.measurements) - crowded; m.runs == nil {
		return nil, settings.Problems{{Origin: data.Measurements[0].Origin, Message: fmt.Sprintf("every measurement has more than %d ranks", most(data.Measurements[0])), Remedy: "give the size of the job with job.nodes=N, or raise --max-ranks"}}
	} else if skipped > 0 {
		data.Notes = append(data.Notes, fmt.Sprintf("%d measurements of %d ranks or more are skipped; raise --max-ranks to use them", skipped, fewestSkipped))
	}
	m.spareGPURows(o.HoldOut)
	return m, nil
}

// familyOf names the measurements whose smallest job is used even if it is large. A log of nccl-tests seldom has more than one job.
func familyOf(m Measurement, point *scenario.Point) string {
	if !isOnGPUs(m) {
		return m.Origin.File
	}
	return fmt.Sprint("GPUs ", byKey(m.Overrides)["workload.op"], point == nil || len(point.Platform.Job.Nodes()) > 1)
}

// sharesInterfaces reports whether the other communicators of a run would have slowed the one that is simulated.
func sharesInterfaces(m Measurement, point *scenario.Point) bool {
	return m.gpu != nil && m.gpu.Ranks > m.gpu.PerNode && m.gpu.Busy > m.gpu.PerNode && m.gpu.Busy/m.gpu.PerNode > max(point.Platform.Spec.Interfaces, 1)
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

// each calls work for every place in a list of rows. Those of one run take turns, since they share what is known of it.
func (m *model) each(rows []int, work func(place, row int)) {
	places := make([][]int, len(m.runs))
	for place, row := range rows {
		places[m.runOf[row]] = append(places[m.runOf[row]], place)
	}
	cores.Each(m.ctx, len(places), func(r int) {
		for _, place := range places[r] {
			work(place, rows[place])
		}
	})
}

// cost returns a row's cost on a machine with more overrides, or NaN if that cannot be simulated.
func (m *model) cost(row int, machine []string) (float64, error) {
	r, key := &m.runs[m.runOf[row]], maphash.String(m.seed, strings.Join(machine, "\n"))
	if r.known[key] == nil {
		m.simulations.Add(1)
		costs, err := m.simulate(r, machine)
		if err != nil {
			return math.NaN(), err
		}
		r.known[key] = costs
	}
	return r.known[key][slices.Index(r.rows, row)], nil
}

func (m *model) result(overrides []string) (*workloads.Result, error) {
	if m.ctx.Err() != nil {
		return nil, context.Cause(m.ctx)
	}
	point, err := m.prepare(overrides)
	if err != nil {
		return nil, err
	}
	return point.Workload.Run(m.ctx, point.Platform)
}

func (m *model) simulate(r *run, machine []string) ([]float64, error) {
	if r.io != nil {
		cost, err := m.simulateIO(r, machine, m.calls)
		return slices.Repeat([]float64{cost}, len(r.rows)), blameRow(err, m.measurements[r.rows[0]])
	}
	result, err := m.result(slices.Concat(r.overrides, machine))
	if err != nil {
		return nil, err
	}
	costs := make([]float64, len(r.rows))
	for place, row := range r.rows {
		measurement := m.measurements[row]
		for _, metric := range measurement.Metrics {
			value, ok := result.Metrics[metric]
			if !ok && metric != "bandwidth_Bps" { // which a run that took no time lacks
				return nil, settings.Problems{{Origin: measurement.Origin, Message: "this run has no metric " + metric, Remedy: "it has " + strings.Join(result.MetricNames(), ", ")}}
			}
			costs[place] += measurement.asCost(value)
		}
	}
	return costs, nil
}

// costs returns those of some rows, or the first error.
func (m *model) costs(rows []int, machine []string) ([]float64, error) {
	costs, failures := make([]float64, len(rows)), make([]error, len(rows))
	m.each(rows, func(place, row int) { costs[place], failures[place] = m.cost(row, machine) })
	if err := cmp.Or(context.Cause(m.ctx), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	return costs, nil
}
