// Package panics finds the line to blame for a panic.
package panics

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

// Place finds the line of the latest panic that is not an unwinding, if there
// is one. A deferred function calls it, while the stack is still there. It prefers the user's
// line to that of a library which the user's code called.
func Place() (place string, found bool) {
	const skipThroughDeferred = 3
	var counters [64]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(skipThroughDeferred, counters[:])])
	within := func(function string, prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
	}
	for more, panicking := true, false; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		here := func() string { return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line) }
		switch name := frame.Function; {
		case name == "runtime.gopanic":
			panicking = true
		case within(name, "hpcsim/sim.(*Process).suspend", "hpcsim/sim.(*Process).Abort"):
			panicking = false
		case within(name, "hpcsim/sim.(*Process).run", "hpcsim/sim.(*Engine).Run"):
			return place, place != ""
		case !panicking || within(name, "runtime.", "internal/", "reflect."):
		case within(name, "hpcsim/sim.", "hpcsim/sim/flow.", "hpcsim/machine.", "hpcsim/machine/mpi.", "hpcsim/machine/storage.", "hpcsim/machine/pim."):
			place = cmp.Or(place, here())
		default:
			return here(), true
		}
	}
	return place, place != ""
}
