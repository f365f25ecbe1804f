package calibrate

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const noEffect = "it has no effect on the fitted rows"

// moved returns the residuals with one knob moved, or else the present ones.
func (f *fitting) moved(knob int, by float64, present []float64) []float64 {
	places := slices.Clone(f.places)
	places[knob] += by
	if residuals := f.residuals(places); residuals != nil {
		return residuals
	}
	return present
}

// setAsideIdle spares the search the knobs that change nothing even at a hundredfold.
func (f *fitting) setAsideIdle() {
	present := f.residuals(f.places)
	for i := len(f.knobs) - 1; i >= 0 && present != nil; i-- {
		if !slices.ContainsFunc([]float64{1.5, 1 / 1.5, 100, 0.01}, func(factor float64) bool {
			return !floats.EqualApprox(present, f.moved(i, math.Log(factor), present), 1e-9)
		}) {
			f.setAside(i, noEffect)
		}
	}
}

// assess returns each knob's standard error, from the slopes of the residuals and their scatter,
// and the knob that is least determined if that is too uncertain to use, or else -1.
func (f *fitting) assess() (uncertainties []float64, worst int, reason string) {
	// No machine repeats better than leastScatter. The ridge keeps knobs that cannot be told apart from making the matrix singular.
	const step, leastScatter, mostUncertainty, ridge, alike = 0.05, 0.01, 0.4, 1e-7, 0.95
	present, knobs := f.residuals(f.places), len(f.knobs)
	if present == nil {
		return nil, 0, "no machine with it could be simulated"
	}
	slopes := mat.NewDense(len(present), knobs, nil)
	for i := range knobs {
		column := floats.SubTo(make([]float64, len(present)), f.moved(i, step, present), f.moved(i, -step, present))
		floats.Scale(1/(2*step), column)
		slopes.SetCol(i, column)
	}
	var normal, inverse mat.Dense
	normal.Mul(slopes.T(), slopes)
	for i := range knobs {
		normal.Set(i, i, normal.At(i, i)+ridge)
	}
	_ = inverse.Inverse(&normal) // an error only warns of what the uncertainties show
	scatter := max(floats.Norm(present, 2)/math.Sqrt(float64(max(len(present)-knobs, 1))), leastScatter)
	for i := range knobs {
		uncertainties = append(uncertainties, scatter*math.Sqrt(math.Abs(inverse.At(i, i))))
	}
	if worst = floats.MaxIdx(uncertainties); uncertainties[worst] <= mostUncertainty {
		for _, k := range f.knobs {
			if len(present) <= knobs {
				f.doubts[k.name] = "there are no more fitted rows than keys, so its error may be far larger"
			}
		}
		return uncertainties, -1, ""
	}
	if alone := scatter / math.Sqrt(normal.At(worst, worst)); alone > mostUncertainty {
		return uncertainties, worst, "its effect is smaller than the scatter of these measurements"
	}
	var partners []string
	for i, k := range f.knobs {
		if i != worst && math.Abs(inverse.At(i, worst)) > alike*math.Sqrt(math.Abs(inverse.At(i, i)*inverse.At(worst, worst))) {
			partners = append(partners, k.name)
			f.doubts[k.name] = "it cannot be told from " + f.knobs[worst].name + ", so it was fitted with that held fixed"
		}
	}
	if partners == nil {
		return uncertainties, worst, "the other keys can make up for it"
	}
	return uncertainties, worst, "it cannot be told from " + strings.Join(partners, " and ")
}
