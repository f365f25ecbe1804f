package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/base/factors"
	"hpcsim/sim/settings"
)

// Axes are a grid of ranks whose dimensions have names. A side of 0 is left to the size of the job.
type Axes struct {
	Names []string
	Sides []int
	keys  *settings.Table
}

const auto = "auto"

// ReadAxes reads a table with a key for each axis.
func ReadAxes(keys *settings.Table) Axes {
	a := Axes{Names: keys.GivenKeys(), keys: keys}
	for _, name := range a.Names {
		side := 0
		if value, _ := keys.Peek(name); strings.EqualFold(strings.TrimSpace(value.String()), auto) {
			settings.Choice(name, "", auto).Read(keys)
		} else {
			side = settings.Int(name, `ranks along an axis of this name, or "auto"; the last axis varies fastest`).AtLeast(1).AtMost(1 << 30).Read(keys)
		}
		a.Sides = append(a.Sides, side)
	}
	if len(a.Names) > MaxDimensions {
		keys.Reject(a.Names[MaxDimensions], fmt.Sprintf("is one axis too many, since a grid has at most %d", MaxDimensions), "remove it")
	}
	return a
}

// RejectMisspelt refuses an axis that nothing runs along, if it looks like a slip for another. A sweep or an override would add it silently.
func (a Axes) RejectMisspelt(isUsed func(axis int) bool) {
	const shortest = 3 // x is no slip for y
	for d, name := range a.Names {
		like, ok := settings.Nearest(name, a.Names[:d])
		if ok && !isUsed(d) && len(name) >= shortest && !strings.ContainsAny(name, "0123456789") {
			a.keys.Reject(name, "adds an axis that no phase runs along", fmt.Sprintf("did you mean `%s`? Otherwise give it a name that is less like that", like))
		}
	}
}

// For returns the sides in a job of some ranks, or false if the given ones do not divide it.
func (a Axes) For(ranks int) ([]int, bool) {
	open := 0
	for _, side := range a.Sides {
		if side == 0 {
			open++
		} else if ranks%side != 0 {
			return nil, false
		} else {
			ranks /= side
		}
	}
	if open == 0 {
		return a.Sides, ranks == 1
	}
	sides, chosen := slices.Clone(a.Sides), Even(ranks, open)
	for d := range sides {
		if sides[d] == 0 {
			sides[d], chosen = chosen[0], chosen[1:]
		}
	}
	return sides, true
}

// Fit is For, but rejects the sides and names the nearest that would do.
func (a Axes) Fit(ranks int) ([]int, bool) {
	sides, ok := a.For(ranks)
	if !ok {
		nearest := Nearest(a.Sides, ranks)
		blamed := 0
		for nearest[blamed] == a.Sides[blamed] {
			blamed++
		}
		a.keys.Reject(a.Names[blamed], fmt.Sprintf("does not fit: a grid of %s cannot hold exactly %d ranks", Describe(a.Names, a.Sides), ranks),
			fmt.Sprintf(`the nearest that does is %s; an axis that is "auto" takes whatever is left`, Describe(a.Names, nearest)))
	}
	return sides, ok
}

// Describe writes some sides as they would be typed.
func Describe(names []string, sides []int) string {
	parts := make([]string, len(names))
	for d, name := range names {
		if parts[d] = fmt.Sprintf("%s = %d", name, sides[d]); sides[d] == 0 {
			parts[d] = fmt.Sprintf("%s = %q", name, auto)
		}
	}
	return strings.Join(parts, ", ")
}

// Nearest returns sides that fit a job, and differ from the wanted ones by small factors. Those that are 0 stay so.
func Nearest(wanted []int, ranks int) (best []int) {
	divisors := factors.Divisors(ranks)
	least := math.Inf(1)
	for first := range wanted { // each axis has a turn at choosing first
		sides, left, total := make([]int, len(wanted)), ranks, 0.0
		for i := range wanted {
			d := (first + i) % len(wanted)
			if wanted[d] == 0 {
				continue
			}
			sides[d] = left
			for _, divisor := range divisors {
				if isFree := i+1 < len(wanted) || slices.Contains(wanted, 0); isFree && left%divisor == 0 && Apart(divisor, wanted[d]) < Apart(sides[d], wanted[d]) {
					sides[d] = divisor
				}
			}
			left, total = left/sides[d], total+Apart(sides[d], wanted[d])
		}
		if total < least-1e-9 {
			least, best = total, sides
		}
	}
	return best
}

// Apart returns the logarithm of the factor between two sides.
func Apart(a, b int) float64 { return math.Abs(math.Log(float64(a) / float64(b))) }
