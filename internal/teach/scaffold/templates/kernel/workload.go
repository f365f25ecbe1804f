package main

import (
	"context"
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

var squaresKind = workloads.Kind{
	Name:     "squares", // what a scenario gives as workload.kind; it must differ from the built-in names
	Summary:  "DPUs square each element of a vector",
	UsesDPUs: true,
	// Each key is declared once. Checks, error messages and sweeps follow from that.
	Read: func(keys *settings.Table) workloads.Workload {
		return squares{
			elements: settings.Int("elements", "on all DPUs together").Default(1 << 16).AtLeast(1).AtMost(1 << 30).Read(keys),
			dpus:     settings.Int("dpus", "to allocate").Default(4).AtLeast(1).Read(keys),
			tasklets: settings.Int("tasklets", "on each DPU").Default(16).AtLeast(1).AtMost(24).Read(keys),
		}
	},
	Columns:  []workloads.Column{{Header: "write", Name: "write_s"}, {Header: "kernel", Name: "kernel_s"}, {Header: "read", Name: "read_s"}},
	Phases:   []string{"write_s", "kernel_s", "read_s"},
	WorkKeys: []string{"elements"}, // runs that differ in these are not ranked against each other
}

type squares struct{ elements, dpus, tasklets int }

// Check refuses keys that do not suit the machine.
func (w squares) Check(keys *settings.Table, p *platform.Platform) {
	if w.dpus > p.PIM.DPUs() {
		keys.Reject("dpus", fmt.Sprintf("cannot be %d: the machine has %d", w.dpus, p.PIM.DPUs()), "use fewer")
	} else if sim.Bytes(shareOf(w.elements, w.dpus))*elementSize > p.PIM.MRAM {
		keys.Reject("elements", fmt.Sprintf("is too many for DPUs with %v of MRAM each", p.PIM.MRAM), "use fewer elements or more DPUs")
	}
}

// Memory lets hpcsim refuse a run that is too large for your computer.
func (w squares) Memory(p *platform.Platform) sim.Bytes {
	const copies = 3 // the input, the host's buffer and the MRAM
	return sim.Bytes(w.dpus) * (p.PIM.WRAM + copies*elementSize*sim.Bytes(shareOf(w.elements, w.dpus)))
}

func (w squares) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	input := make([]int32, w.elements)
	for i := range input {
		input[i] = int32(i%1000 + 2)
	}
	var output []int32
	times, err := pim.Run(ctx, p.PIM, func(h *pim.Host) { output = squareOnDPUs(h, input, w.dpus, w.tasklets) })
	if err != nil {
		return nil, err
	}
	for i, value := range input {
		if want := value * value; output[i] != want {
			return nil, workloads.WrongAnswer("element %d is %d on the DPUs and %d on the host", i, output[i], want)
		}
	}
	result := workloads.NewResult(times.Write+times.Kernel+times.Read, "every element matches the host's")
	result.Metrics["write_s"] = times.Write.Seconds()
	result.Metrics["kernel_s"] = times.Kernel.Seconds()
	result.Metrics["read_s"] = times.Read.Seconds()
	return result, nil
}
