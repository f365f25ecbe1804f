package prim

import (
	"fmt"
	"io"

	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// What bounds a kernel.
const (
	pipelineBound = "pipeline"
	dmaBound      = "DMA engine"
	waitBound     = "waiting tasklets"
)

// result reports the mean of the timed repetitions. Whole is the time of the host program with everything else that it did.
func (o *options) result(c *pim.Config, timed []repetition, whole pim.Times) *workloads.Result {
	mean := func(of func(repetition) sim.Time) sim.Time {
		var total sim.Time
		for _, r := range timed {
			total += of(r)
		}
		return total / sim.Time(len(timed))
	}
	last, elapsed := timed[len(timed)-1], mean(func(r repetition) sim.Time { return r.times.Total() })
	result := workloads.NewResult(elapsed, last.check)
	for name, of := range map[string]func(repetition) sim.Time{
		"alloc_s": func(r repetition) sim.Time { return r.times.Alloc }, "load_s": func(r repetition) sim.Time { return r.times.Load },
		"write_s": func(r repetition) sim.Time { return r.times.Write }, "kernel_s": func(r repetition) sim.Time { return r.times.Kernel },
		"read_s": func(r repetition) sim.Time { return r.times.Read }, "free_s": func(r repetition) sim.Time { return r.times.Free },
		"inter_dpu_s": func(r repetition) sim.Time { return r.interDPU },
	} {
		result.Metrics[name] = mean(of).Seconds()
	}
	cpu, cycles, m := c.HostTime(last.hostOperations), float64(last.counters.Cycles), result.Metrics
	m["cpu_s"], m["whole_program_s"] = cpu.Seconds(), whole.Total().Seconds()
	m["energy_J"], m["all_dimms_energy_J"] = c.Energy(o.dpus, elapsed), c.Energy(pim.AllDPUs, elapsed)
	m["dpus"], m["elements"], m["launches"] = float64(o.dpus), float64(o.elements), float64(last.launches)
	m["padding_share"], m["kernel_cycles"] = 1-float64(o.elements)/float64(last.padded), cycles
	m["pipeline_share"], m["dma_share"] = float64(last.counters.Instructions)/cycles, float64(last.counters.DMACycles)/cycles
	limit := kernelLimit(m["pipeline_share"], m["dma_share"])
	result.NameLimit(limit, limit)
	workloads.SetDetail(result, "padded_elements", last.padded)
	if o.estimated != "" {
		result.Notes = append(result.Notes, fmt.Sprintf("estimated instruction counts in %s: %s", o.name, o.estimated))
	}
	if last.describe != nil {
		last.describe(result)
	}
	if o.name == timeSeriesName {
		result.Files = append(result.Files, workloads.File{Name: "ts.log", Write: func(w io.Writer) error { return o.writeLog(w, timed, c.RanksFor(o.dpus), cpu) }})
	}
	return result
}

func kernelLimit(pipeline, dma float64) string {
	const saturated = 0.8
	if pipeline >= saturated && pipeline >= dma {
		return pipelineBound
	} else if dma >= saturated {
		return dmaBound
	}
	return waitBound
}
