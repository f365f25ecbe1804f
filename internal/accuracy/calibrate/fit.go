package calibrate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/optimize"

	"hpcsim/workloads"
)

// Options say what to fit.
type Options struct {
	Kinds []workloads.Kind
	// Overrides name the machine to start from, and what the files do not say.
	Overrides []string
	// Keys are those to fit, or nil for the usual ones.
	Keys     []string
	HoldOut  float64
	MaxRanks int
	// Evaluations bounds each search.
	Evaluations int
	// Report, if not nil, is called after each evaluation.
	Report func(evaluations int)
}

// A Calibration is the outcome of a fit.
type Calibration struct {
	Keys  []Key
	Rows  []Row
	Notes []string
}

// A Key is one that was to be fitted.
type Key struct {
	Name  string `json:"key"`
	Start string `json:"start"`
	Value string `json:"value"`
	// Uncertainty is one standard error, as a share of the value.
	Uncertainty float64 `json:"uncertainty_share,omitempty"`
	// Undetermined says why the data cannot determine the key.
	Undetermined string `json:"undetermined,omitempty"`
}

// A Row is a measurement with its predictions.
type Row struct {
	Measurement
	HeldOut       bool
	Before, After float64
}

// A fitting is a search under way. A knob's place is the logarithm of its factor.
type fitting struct {
	*model
	Options
	training []int
	knobs    []knob
	places   []float64
	// undetermined gives the reason for each knob that has been set aside, and doubts that for one which is still fitted.
	undetermined, doubts map[string]string
	frozen               []frozenKnob
	settled              bool
}

// A frozenKnob has been set aside at a place other than its start.
type frozenKnob struct {
	knob
	place float64
}

// Fit fits the keys to most of the data, and compares the result with all of it.
func Fit(ctx context.Context, data *Data, o Options) (*Calibration, error) {
	m, err := newModel(ctx, data, o)
	if err != nil {
		return nil, err
	}
	if o.Keys == nil {
		o.Keys = usualKeys(m.runs, m.measurements)
	}
	all, err := newKnobs(o.Keys, m.runs[0].point)
	if err != nil {
		return nil, err
	}
	f := &fitting{model: m, Options: o, knobs: slices.Clone(all), places: make([]float64, len(all)), undetermined: map[string]string{}, doubts: map[string]string{}}
	heldOut, everything := holdOut(m.measurements, o.HoldOut), make([]int, len(m.measurements))
	for i := range everything {
		if everything[i] = i; !heldOut[i] {
			f.training = append(f.training, i)
		}
	}
	before, err := m.predict(everything, nil)
	if err != nil {
		return nil, err
	}
	uncertainties := f.search()
	after, err := m.predict(everything, f.overrides(f.places))
	if err != nil {
		return nil, err
	}
	c := &Calibration{Keys: f.describe(all, uncertainties), Notes: data.Notes}
	if !f.settled {
		c.Notes = append(c.Notes, fmt.Sprintf("the search had not settled after %d evaluations; raise --evaluations, or fit fewer keys", o.Evaluations))
	}
	for i, measurement := range m.measurements {
		c.Rows = append(c.Rows, Row{measurement, heldOut[i], before[i], after[i]})
	}
	return c, nil
}

// fewestToShare is how many rows it takes to spare any from the fit.
const fewestToShare = 4

// holdOut picks evenly from each series. Repeats of one setting stay together, unless a series has too few settings.
func holdOut(measurements []Measurement, share float64) []bool {
	held, bySeries := make([]bool, len(measurements)), map[string][]int{}
	if len(measurements) < fewestToShare {
		return held
	}
	for i, m := range measurements {
		bySeries[m.Series] = append(bySeries[m.Series], i)
	}
	for _, series := range bySeries {
		const fewSettings = 3
		units, unitOf := make([]int, len(series)), map[string]int{}
		for place, i := range series {
			key := strings.Join(measurements[i].Overrides, "\n")
			if _, seen := unitOf[key]; !seen {
				unitOf[key] = len(unitOf)
			}
			units[place] = unitOf[key]
		}
		count := len(unitOf)
		if count < fewSettings {
			for place := range units {
				units[place] = place
			}
			count = len(units)
		}
		taken := min(int(math.Ceil(share*float64(count)-1e-9)), count-1)
		for k := range taken {
			for place, unit := range units {
				held[series[place]] = held[series[place]] || unit == (2*k+1)*count/(2*taken)
			}
		}
	}
	return held
}

func (f *fitting) overrides(places []float64) (overrides []string) {
	for i, k := range f.knobs {
		overrides = append(overrides, k.overrides(places[i])...)
	}
	for _, k := range f.frozen {
		overrides = append(overrides, k.overrides(k.place)...)
	}
	return overrides
}

// residuals returns the logarithm of predicted over measured for the training rows, or nil if that machine is not possible.
func (f *fitting) residuals(places []float64) []float64 {
	const tiny = 1e-30
	values, err := f.predict(f.training, f.overrides(places))
	if err != nil {
		return nil
	}
	for place, i := range f.training {
		values[place] = math.Log(max(values[place], tiny) / f.measurements[i].Value)
	}
	return values
}

// loss is quadratic for errors of a few percent and linear beyond, so that an outlier cannot pull the fit far.
func (f *fitting) loss(places []float64) float64 {
	const knee, farthest, impossible = 0.05, 14, 1e6
	if slices.ContainsFunc(places, func(p float64) bool { return math.Abs(p) > farthest }) {
		return impossible
	}
	residuals, sum := f.residuals(places), 0.0
	if residuals == nil {
		return impossible
	}
	for _, r := range residuals {
		sum += math.Hypot(r, knee) - knee
	}
	return sum / float64(len(residuals))
}

// search minimises the loss, and sets aside one at a time the knobs that the data cannot determine.
func (f *fitting) search() (uncertainties []float64) {
	f.setAsideIdle()
	f.settled = true
	for f.minimise(); len(f.knobs) > 0 && f.ctx.Err() == nil; {
		var worst int
		var reason string
		if uncertainties, worst, reason = f.assess(); worst < 0 {
			break
		}
		// The knob goes back to its start, unless the data rule that out.
		const worse, slight = 1.25, 1e-3
		k, place, others, best := f.knobs[worst], f.places[worst], slices.Delete(slices.Clone(f.places), worst, worst+1), f.loss(f.places)
		f.setAside(worst, reason)
		if f.minimise(); f.loss(f.places) > worse*best+slight {
			f.places, f.frozen = others, append(f.frozen, frozenKnob{k, place})
			f.undetermined[k.name] += "; this is one value that fits, and its start does not"
		}
	}
	return uncertainties
}

func (f *fitting) setAside(i int, reason string) {
	f.undetermined[f.knobs[i].name] = reason
	f.knobs, f.places = slices.Delete(f.knobs, i, i+1), slices.Delete(f.places, i, i+1)
}

// minimise uses Nelder and Mead's method, which needs no derivatives of a simulation that moves in
// steps. Its simplex can collapse early, so it starts again from its answer while that still helps.
func (f *fitting) minimise() {
	const enough = 1e-5
	if len(f.knobs) == 0 {
		return
	}
	best, limit := f.loss(f.places), f.evaluations+f.Evaluations
	for size := 1.0; f.evaluations < limit && f.ctx.Err() == nil; size = 0.3 {
		result, _ := optimize.Minimize(optimize.Problem{Func: f.loss}, f.places,
			&optimize.Settings{FuncEvaluations: limit - f.evaluations, Converger: &optimize.FunctionConverge{Absolute: enough / 10, Relative: 1e-3, Iterations: 10 + 8*len(f.places)}},
			&optimize.NelderMead{SimplexSize: size})
		if result == nil || result.F >= best {
			return
		}
		gain := best - result.F
		if best, f.places = result.F, result.X; gain < max(enough, best/100) {
			return
		}
	}
	f.settled = false
}

func (f *fitting) describe(all []knob, uncertainties []float64) (keys []Key) {
	for _, k := range all {
		i := slices.IndexFunc(f.knobs, func(fitted knob) bool { return fitted.name == k.name })
		for _, key := range k.keys {
			described := Key{Name: key.name, Start: key.written, Value: key.written, Undetermined: f.undetermined[k.name]}
			if i >= 0 && i < len(uncertainties) {
				described.Value, described.Uncertainty, described.Undetermined = key.at(math.Exp(f.places[i])), uncertainties[i], f.doubts[k.name]
			}
			if j := slices.IndexFunc(f.frozen, func(frozen frozenKnob) bool { return frozen.name == k.name }); j >= 0 {
				described.Value = key.at(math.Exp(f.frozen[j].place))
			}
			keys = append(keys, described)
		}
	}
	return keys
}
