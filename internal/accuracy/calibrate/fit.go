package calibrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Options say what to fit.
type Options struct {
	Kinds []workloads.Kind
	// Overrides name the machine to start from, and what the files do not say.
	Overrides []string
	// Keys are those to fit, or nil for the usual ones.
	Keys    []string
	HoldOut float64
	// MaxRanks is that of the largest job to use, or 0 for the usual choice.
	MaxRanks int
	// Calls is how many reads, writes or opens to simulate of a long run of IOR or mdtest, or 0 for the usual number.
	Calls int
	// Evaluations bounds the search, as Timeout does unless it is zero.
	Evaluations int
	Timeout     time.Duration
	// Report, if not nil, is called as the search goes on.
	Report func(evaluations int)
}

// A Calibration is the outcome of a fit.
type Calibration struct {
	Keys  []Key
	Rows  []Row
	Notes []string
	// Unfinished says why the search ended early, if it did.
	Unfinished string
	// Failure says why the fitted machine does not describe the measurements, if it does not.
	Failure string

	// caveat ends the machine file's line of validation.
	caveat string
	// pathKeys are the machine's keys that name files.
	pathKeys []string
	// equipment are the keys that gave the starting machine its GPUs.
	equipment []string
}

// A Key is one that was to be fitted.
type Key struct {
	Name  string `json:"key"`
	Start string `json:"start"`
	Value string `json:"value"`
	// Uncertainty is one standard error, as a share of the value.
	Uncertainty float64 `json:"uncertainty_share,omitempty"`
	// The data allow a limit any value that is at least From and less than Below.
	From  string `json:"from,omitempty"`
	Below string `json:"below,omitempty"`
	// Undetermined says why the data cannot determine the key.
	Undetermined string `json:"undetermined,omitempty"`
}

// A Row is a measurement with its predictions.
type Row struct {
	Measurement
	HeldOut       bool
	Before, After float64
}

// A fitting is a search under way.
type fitting struct {
	*model
	Options
	stop  context.CancelCauseFunc
	knobs []knob
	// training are the rows that are fitted to, among everything that is not spare.
	training, everything []int
	// held knobs stay at their starts.
	held     []bool
	findings []finding
	// ranges has the last scan of each limit, and lastSlopes those last measured for each row.
	ranges     []scan
	lastSlopes [][]float64
	// scannedAt is the best setting after each limit's last turn.
	scannedAt []setting
	// best is the setting so far, and predicted its cost for every row, so that stopping needs no more work.
	best      setting
	predicted []float64
}

// A finding is what the data say of a knob, beside its place.
type finding struct {
	uncertainty, from, below float64
	doubt                    string
}

// A budgetSpent ends the search as an interruption does.
type budgetSpent struct{ error }

// Fit fits the keys to most of the data, and compares the result with all of it.
// If ctx ends during the search, it returns the best fit so far.
func Fit(ctx context.Context, data *Data, o Options) (*Calibration, error) {
	bounded, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	m, err := newModel(bounded, data, o)
	if err != nil {
		return nil, err
	}
	usual := o.Keys == nil
	var beyond []Key
	if usual {
		o.Keys, beyond = m.storageKeys()
		o.Keys, beyond = append(m.usualKeys(o.Overrides), o.Keys...), append(beyond, m.gpuKeysBeyond()...)
	}
	f := &fitting{model: m, Options: o, stop: stop}
	if f.knobs, err = newKnobs(o.Keys, m.runs[0].point); err != nil {
		return nil, err
	}
	if i := f.knobNamed("header_size"); usual && i >= 0 {
		const longestHeader = 256 // with more room, it would stand in for any latency
		f.knobs[i].most = max(f.knobs[i].start, longestHeader/f.knobs[i].keys[0].base)
	}
	f.held, f.findings = make([]bool, len(f.knobs)), make([]finding, len(f.knobs))
	f.scannedAt = make([]setting, len(f.knobs))
	f.ranges, f.lastSlopes = make([]scan, len(f.knobs)), make([][]float64, len(m.measurements))
	for i, k := range f.knobs {
		f.best, f.held[i] = append(f.best, k.start), usual && (slices.Contains(refinements, k.name) || isGPURefinement(k))
	}
	before, err := m.costs(f.divideRows(), nil)
	if err != nil {
		return nil, err
	}
	if f.predicted = slices.Clone(before); o.Timeout > 0 {
		timer := time.AfterFunc(o.Timeout, func() { stop(budgetSpent{fmt.Errorf("the search reached its --timeout of %v", o.Timeout)}) })
		defer timer.Stop()
	}
	f.search()
	c := f.outcome(before, slices.Concat(data.Notes, m.storageNotes(), m.gpuNotes()))
	c.Keys = append(c.Keys, beyond...)
	f.noteShortening(c)
	c.caveat += m.gpuCaveat()
	if f.predictSpareRows(ctx, c); c.Unfinished == "" && len(c.Rows) == len(before) {
		c.Failure = failure(c.Rows, func(row int) bool { return usual || f.isFelt(row, before) })
	}
	return c, nil
}

// divideRows chooses the rows to fit to, and returns all.
func (f *fitting) divideRows() (rows []int) {
	for row := range f.measurements {
		rows = append(rows, row)
	}
	f.everything = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return f.spare[row] })
	heldOut := holdOut(f.measurements, f.HoldOut)
	f.keepTellingRuns(heldOut)
	f.training = slices.DeleteFunc(slices.Clone(f.everything), func(row int) bool { return heldOut[row] && !f.thinned[f.measurements[row].Series] })
	return rows
}

func (f *fitting) search() {
	f.keep(f.refine(f.seedGPUs(f.seedStorage(f.seeded(f.best))), f.keep))
	f.findLimits("eager_limit", "local_eager_limit", "short_limit")
	f.admitRefinements()
	if f.findLimits(slices.Collect(maps.Keys(limits))...) {
		f.admitRefinements()
	}
	f.settleLimits()
	f.liftCeilings()
	f.holdUndetermined()
	f.doubtCeilings()
}

func (f *fitting) stopped() bool {
	if f.Report != nil {
		f.Report(f.evaluations())
	}
	if f.evaluations() > f.Evaluations {
		f.stop(budgetSpent{fmt.Errorf("the search had not settled after --evaluations %d", f.Evaluations)})
	}
	return f.ctx.Err() != nil
}

func (f *fitting) overrides(s setting) (overrides []string) {
	for i, k := range f.knobs {
		for _, key := range k.keys {
			if s[i] != k.start {
				overrides = append(overrides, key.name+"="+k.value(key, s[i]))
			}
		}
	}
	return overrides
}

// costAt is NaN for a machine that cannot be simulated.
func (f *fitting) costAt(row int, s setting) float64 {
	cost, _ := f.cost(row, f.overrides(s))
	return cost
}

// A trial is a setting with the costs of the training rows, which are nil if it could not be simulated.
type trial struct {
	at    setting
	costs []float64
	loss  float64
}

func (f *fitting) try(s setting) trial {
	var costs []float64
	if !f.stopped() {
		costs, _ = f.costs(f.training, f.overrides(s))
	}
	return trial{s, costs, f.loss(costs)}
}

// keep makes a trial the best so far.
func (f *fitting) keep(t trial) {
	if costs, err := f.costs(f.everything, f.overrides(t.at)); err == nil && t.costs != nil {
		f.best = t.at
		for place, row := range f.everything {
			f.predicted[row] = costs[place]
		}
	}
}

func (f *fitting) outcome(before []float64, notes []string) *Calibration {
	c := &Calibration{Notes: notes, equipment: f.equipment}
	if cause := context.Cause(f.ctx); errors.As(cause, new(budgetSpent)) {
		c.Unfinished = cause.Error()
	} else if cause != nil {
		c.Unfinished = "the search was interrupted"
	}
	for i, k := range f.knobs {
		found := f.findings[i]
		if c.Unfinished != "" {
			found = finding{doubt: "the search stopped early"}
		}
		for _, key := range k.keys {
			described := Key{Name: key.name, Start: key.written, Value: k.value(key, f.best[i]), Uncertainty: found.uncertainty, Undetermined: found.doubt}
			if found.below > 0 {
				described.From, described.Below = key.format(found.from), key.format(found.below)
			}
			c.Keys = append(c.Keys, described)
		}
	}
	for row, m := range f.measurements {
		c.Rows = append(c.Rows, Row{m, !slices.Contains(f.training, row), m.asCost(before[row]), m.asCost(f.predicted[row])})
	}
	for _, d := range f.runs[0].point.Declarations() {
		if d.Type == settings.PathType {
			c.pathKeys = append(c.pathKeys, d.Name)
		}
	}
	return c
}
