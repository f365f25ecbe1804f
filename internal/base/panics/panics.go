// Package panics finds the line to blame for a panic, a misuse or a fault.
package panics

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"runtime"
	"slices"
	"strings"
)

type frame struct{ runtime.Frame }

func (f frame) String() string { return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line) }

func (f frame) within(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) })
}

// frames yields the stack of the present process or event, innermost first.
func frames() iter.Seq[frame] {
	var counters [64]uintptr
	stack := runtime.CallersFrames(counters[:runtime.Callers(1, counters[:])])
	return func(yield func(frame) bool) {
		for more := true; more; {
			var f frame
			if f.Frame, more = stack.Next(); f.within("hpcsim/sim.(*Process).run", "hpcsim/sim.(*Engine).fireUntil", "hpcsim/sim.(*Engine).Run") || !yield(f) {
				return
			}
		}
	}
}

// Place finds the line of the latest panic that is not an unwinding, if there
// is one. A deferred function calls it, while the stack is still there. It prefers the user's
// line to that of a library which the user's code called.
func Place() (place string, found bool) {
	panicking := false
	for f := range frames() {
		switch {
		case f.Function == "runtime.gopanic":
			panicking = true
		case f.within("hpcsim/sim.(*Process).suspend", "hpcsim/sim.(*Process).Abort"):
			panicking = false
		case !panicking || f.within("runtime.", "internal/", "reflect."):
		case f.within("hpcsim/sim.", "hpcsim/sim/flow.", "hpcsim/machine.", "hpcsim/machine/mpi.", "hpcsim/machine/internal/schedule.", "hpcsim/machine/storage.", "hpcsim/machine/pim."):
			place = cmp.Or(place, f.String())
		default:
			return f.String(), true
		}
	}
	return place, place != ""
}

// OutsideRanks, when deferred, turns a panic of a workload into an error with its line.
func OutsideRanks(err *error) {
	if value := recover(); value != nil {
		place, _ := Place()
		*err = fmt.Errorf("the workload panicked outside its ranks: %v (%s)", value, place)
	}
}

// LineOutside returns the innermost line on the stack whose function has none of the prefixes, or "".
func LineOutside(prefixes ...string) string {
	for f := range frames() {
		if !f.within("hpcsim/internal/base/panics.") && !f.within(prefixes...) {
			return f.String()
		}
	}
	return ""
}

// UsersLine returns the innermost line on the stack that is not of hpcsim itself, or "".
func UsersLine() string {
	for f := range frames() {
		if strings.HasSuffix(f.File, "_test.go") || !f.within("hpcsim/", "runtime.", "internal/", "iter.", "maps.", "slices.", "sort.", "sync.") {
			return f.String()
		}
	}
	return ""
}
