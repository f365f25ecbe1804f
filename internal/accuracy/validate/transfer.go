package validate

import (
	"context"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// transferKind times one parallel transfer of MRAM. It moves no data, so it is no workload for users.
func transferKind() workloads.Kind {
	return workloads.Kind{Name: "dpu-transfer", UsesDPUs: true, Read: func(keys *settings.Table) workloads.Workload {
		t := transfer{dpus: settings.Int("dpus", "").Read(keys), size: settings.Int("size", "").Read(keys)}
		if settings.Choice("direction", "", "write", "read").Read(keys) == "read" {
			t.direction = pim.FromDPU
		}
		return t
	}}
}

type transfer struct {
	dpus, size int
	direction  pim.Direction
}

func (transfer) Check(*settings.Table, *platform.Platform) {}

func (t transfer) Run(_ context.Context, p *platform.Platform) (*workloads.Result, error) {
	return workloads.NewResult(pim.TransferTime(p.PIM, t.dpus, t.direction, true, t.size), ""), nil
}
