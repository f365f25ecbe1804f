package training

import (
	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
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
	workloads.SetDetail(result, "data_outermost", s.dataOutermost)
	if s.tensor > 1 {
		method := s.along(0, tensorAxis).Method(gpu.Call{Op: gpu.Allgather, Size: s.activationShard(s.layout)})
		workloads.SetDetail(result, "tensor_protocol", method.Protocol)
	}
	result.Notes = append(s.gpus.Notes(), s.notes(p)...)
	result.SetLimit(world.Network(), world.Elapsed())
	if result.Seconds() > 0 {
		for _, i := range []int{inCompute, inTensor, inPipeline} { // which the network's own count misses
			result.ConsiderLimit(parts[i].cause, seconds[i]/result.Seconds())
		}
	}
	return result
}

func (s *step) notes(p *platform.Platform) []string {
	notes := []string{"every matrix runs at the one share of the peak that machine.gpu.efficiency gives, however small a layout makes it"}
	if p.GPUs.PeakFlops() == 0 {
		notes[0] = "the GPUs' arithmetic takes no time, because machine.gpu.flops is not set"
	}
	if s.replay && s.tensor > 1 {
		notes = append(notes, "the collectives within layers were simulated once for each group and then replayed, so they met no later traffic and do not count in the load of any link; workload.replay = false simulates them all")
	}
	return notes
}
