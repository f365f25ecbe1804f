package study

import (
	"fmt"
	"slices"

	"hpcsim/internal/base/ulimit"
	"hpcsim/internal/study/memory"
	"hpcsim/sim"
)

// newGuard returns what keeps the process within its memory, if it is called often.
func (r *runner) newGuard() func() {
	var pacer *memory.Pacer
	if r.OwnsProcess {
		pacer = memory.NewPacer(r.expectedMemory(), r.Memory, startsPrograms(r.plan))
	}
	return func() {
		if pacer.Adjust(); r.Memory > 0 && memory.Exceeds(r.Memory) {
			r.stopLargest()
		}
	}
}

// expectedMemory is that of the largest runs side by side. A sweep also gets room for what its earlier runs leave behind.
func (r *runner) expectedMemory() (total sim.Bytes) {
	const mostLeftBehind = sim.GiB
	needs := make([]sim.Bytes, r.plan.Len())
	for i := range needs {
		needs[i] = r.plan.Memory(i)
	}
	slices.Sort(needs)
	for _, need := range needs[max(len(needs)-r.Workers, 0):] {
		total += need
	}
	if len(needs) > r.Workers {
		total += min(total, mostLeftBehind)
	}
	return total
}

func startsPrograms(plan Plan) bool {
	for i := range plan.Len() {
		if plan.StartsProgram(i) {
			return true
		}
	}
	return false
}

type outOfMemory sim.Bytes

func (limit outOfMemory) Error() string {
	return fmt.Sprintf("the process passed its memory limit of %v; use fewer ranks or --workers, or %s", sim.Bytes(limit), ulimit.Remedy(int64(limit), "raise --max-memory"))
}

// stopLargest ends one run, unless one is still giving its memory back.
func (r *runner) stopLargest() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	largest := -1
	for i, a := range r.running {
		if a.stopped {
			return
		} else if largest < 0 || r.plan.Memory(i) > r.plan.Memory(largest) || r.plan.Memory(i) == r.plan.Memory(largest) && i > largest {
			largest = i
		}
	}
	if a := r.running[largest]; a != nil {
		a.stopped = true
		a.stop(outOfMemory(r.Memory))
	}
}
