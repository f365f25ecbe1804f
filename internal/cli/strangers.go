package cli

import (
	"slices"

	"hpcsim/internal/scenario/together"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// forStrangers returns what the lab and the lessons know. Their scenarios come from other people, so none may start a program.
func (p program) forStrangers() program {
	p.kinds = slices.Clone(p.kinds)
	for i, kind := range p.kinds {
		p.kinds[i].Read = func(keys *settings.Table) workloads.Workload {
			w := kind.Read(keys)
			if together.StartsProgram(w) {
				return refusedProgram{}
			}
			return w
		}
	}
	return p
}

// A refusedProgram never passes its check, so it is never run.
type refusedProgram struct{ workloads.Workload }

func (refusedProgram) Check(keys *settings.Table, _ *platform.Platform) {
	keys.Reject("kind", "would run a program, which the lab and the lessons never do", "use `hpcsim run` on your own computer")
}
