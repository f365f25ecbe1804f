package training

import (
	"fmt"
	"strings"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A part of a step is what the GPUs of the first stage, which begin it and end it, spend some of it on.
type part struct{ name, cause string }

const (
	inCompute = iota
	inTensor
	inPipeline
	inData
)

var parts = [...]part{
	inCompute:  {"compute", "computing"},
	inTensor:   {"tensor", "the collectives within layers"},
	inPipeline: {"pipeline", "waiting for other stages"},
	inData:     {"data", "exchanging gradients and weights"},
}

func (p part) metric() string { return p.name + "_s" }

func (s *step) report(p *platform.Platform, world *mpi.World, seconds [len(parts)]float64) *workloads.Result {
	result := workloads.NewResult(world.Elapsed(), s.gpus.Check()+", and every stage got its micro-batches in order")
	// Whatever is left is the wait for the last GPU to have its new weights.
	seconds[inData] = max(result.Seconds()-seconds[inCompute]-seconds[inTensor]-seconds[inPipeline], 0)
	for i, part := range parts {
		result.Metrics[part.metric()] = seconds[i]
	}
	tokens, gpus := float64(s.batch)*float64(s.sequence), float64(p.Job.Ranks())
	result.Metrics["parameters"], result.Metrics["model_flops"] = s.weights(), tokens*s.stepFlops()
	result.Metrics["micro_batches"], result.Metrics["stages"] = float64(s.microBatches(s.layout)), float64(s.pipeline)
	result.Metrics["gpu_memory_bytes"], result.Metrics["messages"] = float64(wholeBytes(s.memoryOn(s.layout))), float64(s.gpus.Transfers())
	if result.Seconds() > 0 {
		result.Metrics["tokens_per_second"] = tokens / result.Seconds()
		if peak := p.GPUs.PeakFlops(); peak > 0 {
			result.Metrics["peak_flops_share"] = tokens * s.stepFlops() / (gpus * peak * result.Seconds())
		}
	}
	workloads.SetDetail(result, "layout", s.layout.String())
	result.Notes = append(s.gpus.Notes(), s.notes(p)...)
	result.SetLimit(world.Network(), world.Elapsed())
	if result.Seconds() > 0 {
		result.ConsiderLimit("the GPUs' computing", seconds[inCompute]/result.Seconds())
	}
	return result
}

func (s *step) notes(p *platform.Platform) []string {
	notes := []string{"every matrix runs at the one share of the peak that machine.gpu.efficiency gives, however small a layout makes it"}
	if p.GPUs.PeakFlops() == 0 {
		notes[0] = "the GPUs' arithmetic takes no time, because machine.gpu.flops is not set"
	}
	if s.replay && s.tensor > 1 {
		notes = append(notes, "the collectives within layers were simulated once for each group and then replayed, so they met no later traffic; workload.replay = false simulates them all")
	}
	return notes
}

// explain says on what the slowest and the second-best layouts lose against the best.
func explain(runs []workloads.Run) (lines []string) {
	best, worst := workloads.Extremes(runs)
	var others []workloads.Run
	for _, run := range runs {
		if layoutOf(run) != layoutOf(best) {
			others = append(others, run)
		}
	}
	if others != nil {
		second, _ := workloads.Extremes(others)
		lines = append(lines, fmt.Sprintf("The best layout of tensor × pipeline × data is %s, which computes for %.0f%% of a step. The next, %s, %s.",
			layoutOf(best), 100*best.Metrics[parts[inCompute].metric()]/best.Seconds(), layoutOf(second), loss(best, second)))
		if worst.Result == second.Result {
			return lines
		}
	}
	if !workloads.Tied(best.Seconds(), worst.Seconds()) {
		lines = append(lines, fmt.Sprintf("The slowest run, with %s, %s.", describe(worst, best), loss(best, worst)))
	}
	return lines
}

func layoutOf(run workloads.Run) string {
	layout, _ := workloads.Detail[string](run.Result, "layout")
	return layout
}

// describe gives the settings in which a run differs from another.
func describe(run, other workloads.Run) string {
	var settings []string
	for _, p := range run.Params {
		if other.Param(p.Key) != p.Value.String() {
			settings = append(settings, p.Name()+" = "+p.Value.String())
		}
	}
	return strings.Join(settings, ", ")
}

// loss names the part on which a run loses most against a better one.
func loss(better, run workloads.Run) string {
	most, lost := inCompute, 0.0
	for i, part := range parts {
		if more := run.Metrics[part.metric()] - better.Metrics[part.metric()]; more > lost {
			most, lost = i, more
		}
	}
	text := fmt.Sprintf("spends %v more on %s", sim.Seconds(lost), parts[most].cause)
	if stages := run.Metrics["stages"]; most == inPipeline && stages > better.Metrics["stages"] {
		return text + fmt.Sprintf(", since it fills %.0f stages with %.0f micro-batches", stages, run.Metrics["micro_batches"])
	}
	return text
}
