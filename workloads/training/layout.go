package training

import (
	"fmt"
	"math"

	"hpcsim/internal/base/factors"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/grid"
	"hpcsim/workloads/internal/stages"
)

// A layout is how many ways the work is divided along each axis.
type layout struct{ tensor, pipeline, data int }

func (l layout) String() string { return fmt.Sprintf("%d × %d × %d", l.tensor, l.pipeline, l.data) }

func (t *training) layoutOf(p *platform.Platform) layout {
	l := t.wanted
	if l.data == 0 {
		l.data = max(1, p.Job.Ranks()/l.tensor/l.pipeline)
	}
	return l
}

func (t *training) microBatches(l layout) int { return t.batch / l.data / t.microBatch }

func (t *training) pipelineOf(l layout) stages.Pipeline {
	return stages.Pipeline{Stages: l.pipeline, MicroBatches: t.microBatches(l), Schedule: t.schedule}
}

// weightsOn returns those on one GPU of a stage.
func (t *training) weightsOn(l layout, stage int) float64 {
	weights := float64(t.layers/l.pipeline) * t.layerWeights()
	for _, end := range []int{0, l.pipeline - 1} {
		if stage == end {
			weights += t.tableWeights()
		}
	}
	return weights / float64(l.tensor)
}

// tokensOn returns a GPU's part of those of a micro-batch.
func (t *training) tokensOn(l layout) float64 {
	return float64(t.microBatch) * float64(t.sequence) / float64(l.tensor)
}

func (t *training) optimizerShards(l layout) float64 {
	if t.shard {
		return float64(l.data)
	}
	return 1
}

// memoryOn returns the bytes that the fullest GPU needs, which is in the first stage or the last.
func (t *training) memoryOn(l layout) (most float64) {
	for _, stage := range []int{0, l.pipeline - 1} {
		kept := float64(t.pipelineOf(l).InFlight(stage)) * float64(t.layers/l.pipeline)
		perToken := kept * t.layerActivations()
		if t.recompute {
			perToken = kept*valueBytes*float64(t.hidden) + t.layerActivations()
		}
		if stage == l.pipeline-1 {
			perToken += gradientBytes * float64(t.vocabulary) * float64(t.pipelineOf(l).InFlight(stage))
		}
		most = max(most, t.weightsOn(l, stage)*(valueBytes+gradientBytes+optimizerBytes/t.optimizerShards(l))+perToken*t.tokensOn(l))
	}
	return most
}

// A flaw is why a layout cannot run, and the key to blame.
type flaw struct{ key, complaint string }

func (t *training) flawOf(l layout, p *platform.Platform) *flaw {
	gpus, copyOfModel := p.Job.Ranks(), l.tensor*l.pipeline
	switch {
	case t.keyHeads%l.tensor != 0:
		return &flaw{"tensor", fmt.Sprintf("cannot be %d: it must divide the %d heads of keys and values", l.tensor, t.keyHeads)}
	case t.layers%l.pipeline != 0:
		return &flaw{"pipeline", fmt.Sprintf("cannot be %d: it must divide the %d layers", l.pipeline, t.layers)}
	case gpus%copyOfModel != 0:
		return &flaw{"pipeline", fmt.Sprintf("makes a copy of the model take %d × %d = %d GPUs, which does not divide the job's %d", l.tensor, l.pipeline, copyOfModel, gpus)}
	case copyOfModel*l.data != gpus:
		return &flaw{"data", fmt.Sprintf("makes a layout of %v = %d GPUs, and the job has %d", l, copyOfModel*l.data, gpus)}
	case t.batch%(l.data*t.microBatch) != 0:
		return &flaw{"batch", fmt.Sprintf("cannot be %d: %d copies of the model with micro-batches of %d need a multiple of %d", t.batch, l.data, t.microBatch, l.data*t.microBatch)}
	case p.GPUs.Memory() > 0 && t.memoryOn(l) > float64(p.GPUs.Memory()):
		return &flaw{"pipeline", fmt.Sprintf("gives the layout %v, which needs %.1f GiB on a GPU that has %.4g GiB", l, t.memoryOn(l)/float64(sim.GiB), float64(p.GPUs.Memory())/float64(sim.GiB))}
	}
	return nil
}

func (t *training) checkLayout(keys *settings.Table, p *platform.Platform) bool {
	wanted := t.layoutOf(p)
	f := t.flawOf(wanted, p)
	if f != nil {
		keys.Reject(keys.FirstGiven(f.key, "tensor"), f.complaint, t.remedy(wanted, p))
	}
	return f == nil
}

func (t *training) remedy(wanted layout, p *platform.Platform) string {
	leaner := *t
	leaner.recompute, leaner.shard, leaner.microBatch, leaner.schedule = true, true, 1, stages.OneForwardOneBackward
	if l, found := t.nearest(wanted, p); found {
		return fmt.Sprintf("the nearest layout that divides the job and fits is tensor = %d, pipeline = %d, data = %d", l.tensor, l.pipeline, l.data)
	} else if l, found := leaner.nearest(wanted, p); found {
		return fmt.Sprintf(`no layout suits these settings; with recompute = true, shard_optimizer = true, micro_batch = 1 and schedule = "1f1b", the nearest is tensor = %d, pipeline = %d, data = %d`, l.tensor, l.pipeline, l.data)
	}
	return fmt.Sprintf("no layout of this model and batch suits %d GPUs; change job.nodes or the batch, or use a smaller model", p.Job.Ranks())
}

// nearest returns the layout without a flaw whose sides differ from the wanted ones by the smallest factors. One that keeps each layer within a node comes first.
func (t *training) nearest(wanted layout, p *platform.Platform) (best layout, found bool) {
	const leavesNode = 100
	least := math.Inf(1)
	for _, tensor := range factors.Divisors(t.keyHeads) {
		for _, pipeline := range factors.Divisors(t.layers) {
			l, distance := layout{tensor, pipeline, max(1, p.Job.Ranks()/tensor/pipeline)}, grid.Apart(tensor, wanted.tensor)+grid.Apart(pipeline, wanted.pipeline)
			if tensor > max(p.Job.RanksPerNode(), wanted.tensor) {
				distance += leavesNode
			}
			if distance < least*(1-1e-9) && t.flawOf(l, p) == nil {
				best, least, found = l, distance, true
			}
		}
	}
	return best, found
}

func nearestDivisor(n, wanted int) (best int) {
	for _, d := range factors.Divisors(n) {
		if best == 0 || grid.Apart(d, wanted) < grid.Apart(best, wanted) {
			best = d
		}
	}
	return best
}

type axis int

const (
	tensorAxis axis = iota
	pipelineAxis
	dataAxis
)

// A placement gives each rank its place along the axes.
type placement struct {
	grid.Grid
	dimension [3]int // of each axis
}

func (t *training) gridOf(l layout) placement {
	if t.dataOutermost {
		return placement{grid.Grid{Sides: []int{l.data, l.pipeline, l.tensor}}, [3]int{2, 1, 0}}
	}
	return placement{grid.Grid{Sides: []int{l.pipeline, l.data, l.tensor}}, [3]int{2, 0, 1}}
}

func (g placement) place(rank int, a axis) int { return g.Place(rank)[g.dimension[a]] }

// line returns the ranks that differ from one only along an axis.
func (g placement) line(rank int, a axis) []int {
	ranks, first := g.FirstLine([]int{g.dimension[a]}), rank-g.place(rank, a)*g.Stride(g.dimension[a])
	for i := range ranks {
		ranks[i] += first
	}
	return ranks
}
