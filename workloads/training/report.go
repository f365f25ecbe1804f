package training

import (
	"cmp"
	"fmt"
	"slices"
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
	workloads.SetDetail(result, "data_outermost", s.dataOutermost)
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

// explain says on what the second-best layout loses against the best, and what the other swept keys do to each layout.
func explain(runs []workloads.Run) (lines []string) {
	best, _ := workloads.Extremes(runs)
	byLayout := map[string][]workloads.Run{}
	var layouts []string // from the best
	for _, run := range slices.SortedStableFunc(slices.Values(runs), func(a, b workloads.Run) int { return cmp.Compare(a.Seconds(), b.Seconds()) }) {
		if byLayout[layoutOf(run)] = append(byLayout[layoutOf(run)], run); len(byLayout[layoutOf(run)]) == 1 {
			layouts = append(layouts, layoutOf(run))
		}
	}
	if len(layouts) > 1 && best.Seconds() > 0 {
		line := fmt.Sprintf("Of the layouts of tensor × pipeline × data, %s is best, and computes for %.0f%% of a step.", layouts[0], 100*best.Metrics[parts[inCompute].metric()]/best.Seconds())
		for _, layout := range slices.Compact([]string{layouts[1], layouts[len(layouts)-1]}) {
			if other := byLayout[layout][0]; workloads.Tied(best.Seconds(), other.Seconds()) {
				line += fmt.Sprintf(" %s is as good.", layout)
			} else {
				line += fmt.Sprintf(" %s %s.", layout, loss(best, other))
			}
		}
		lines = append(lines, line)
	}
	var effects []string
	for _, layout := range layouts {
		fastest, slowest := workloads.Extremes(byLayout[layout])
		if isTied := workloads.Tied(fastest.Seconds(), slowest.Seconds()); !isTied {
			effects = append(effects, fmt.Sprintf("With %s, %s %s.", describe(slowest, fastest), layout, loss(fastest, slowest)))
		} else if keys := varying(byLayout[layout]); layout == layouts[0] && keys != "" {
			effects = append(effects, fmt.Sprintf("The time of %s changes by less than 1%% with %s.", layout, keys))
		}
	}
	const mostEffects = 3
	if effects != nil {
		lines = append(lines, strings.Join(effects[:min(len(effects), mostEffects)], " "))
	}
	return lines
}

func layoutOf(run workloads.Run) string {
	layout, _ := workloads.Detail[string](run.Result, "layout")
	if outermost, _ := workloads.Detail[bool](run.Result, "data_outermost"); outermost {
		return layout + " with data outermost"
	}
	return layout
}

// varying names the keys in which some runs differ.
func varying(runs []workloads.Run) string {
	var names []string
	for _, p := range runs[0].Params {
		if workloads.Varies(runs, p.Key) {
			names = append(names, p.Name())
		}
	}
	return strings.Join(names, " and ")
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
