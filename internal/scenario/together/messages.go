package together

import (
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

// Messages are roughly those that a run simulates one by one. Dense are those of them that could move by node.
type Messages struct{ All, Dense float64 }

type messageEstimator interface {
	Messages(p *platform.Platform) (all, dense float64)
}

// MessagesOf estimates those of a checked workload. They are 0 if it does not say.
func MessagesOf(w workloads.Workload, p *platform.Platform) (m Messages) {
	if estimator, ok := w.(messageEstimator); ok {
		m.All, m.Dense = estimator.Messages(p)
	}
	return m
}

func (mix jobMix) Messages(p *platform.Platform) (all, dense float64) {
	for _, j := range mix.on(p) {
		m := MessagesOf(j.workload, j.platform)
		all, dense = all+m.All, dense+m.Dense
	}
	return all, dense
}
