// Package training runs one step of training a large language model on GPUs, with tensor, pipeline and data parallelism.
package training

import (
	"fmt"

	"hpcsim/machine/gpu"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/ongpus"
	"hpcsim/workloads/internal/stages"
	"hpcsim/workloads/internal/unfelt"
)

// Kind returns the workload llm-training.
func Kind() workloads.Kind {
	kind := workloads.Kind{
		Name: "llm-training", Summary: "one step of training a transformer on GPUs, with tensor, pipeline and data parallelism",
		Read:     read,
		UsesGPUs: func(*settings.Table) bool { return true },
		Columns:  []workloads.Column{{Header: "layout", Name: "layout"}, {Header: "of peak", Name: "peak_flops_share"}},
		Work:     []string{"model_flops"},
		WorkKeys: []string{"layers", "hidden", "heads", "key_heads", "feed_forward", "gated", "vocabulary", "sequence", "batch"},
		Explain:  explain,
	}
	for _, part := range parts {
		kind.Phases, kind.Columns = append(kind.Phases, part.metric()), append(kind.Columns, workloads.Column{Header: part.name, Name: part.metric()})
	}
	kind.Columns = append(kind.Columns, workloads.Column{Header: "memory", Name: "gpu_memory_bytes"})
	return kind
}

type training struct {
	model
	batch, microBatch int
	wanted            layout // whose data is 0 if it is left to the job
	dataOutermost     bool
	schedule          stages.Schedule
	recompute, shard  bool
	buckets           int
	replay            bool
}

const (
	mostLayers = 1 << 16
	mostWidth  = 1 << 24
	// mostMemory holds for GPUs without a limit of their own, and keeps sizes from overflowing.
	mostMemory = 1e15
	// mostPasses, over all GPUs, are about an hour's work.
	mostPasses = 1 << 29
)

func read(keys *settings.Table) workloads.Workload {
	count := func(name, help string) settings.Key[int] {
		return settings.Int(name, help).AtLeast(1).AtMost(mostWidth)
	}
	t := &training{model: readModel(keys, count)}
	t.batch = count("batch", "sequences in one step, over all the GPUs").Required().Read(keys)
	t.microBatch = count("micro_batch", "sequences that pass through a stage of the pipeline together").Default(1).Read(keys)
	t.wanted = layout{
		tensor:   count("tensor", "GPUs that share each layer's matrices").Default(1).Read(keys),
		pipeline: count("pipeline", "stages, among which the layers are divided").Default(1).Read(keys),
		data:     count("data", "copies of the model, among which the batch is divided; by default as many as the job holds").Read(keys),
	}
	t.dataOutermost = settings.Choice("outermost", "whose partners lie furthest apart among the ranks; those of tensor are always neighbours", "pipeline", "data").Default("pipeline").Read(keys) == "data"
	t.schedule = settings.Choice("schedule", "whether a stage alternates forward and backward passes, or does all forward ones first", stages.OneForwardOneBackward, stages.AllForwardFirst).Default(stages.OneForwardOneBackward).Read(keys)
	t.recompute = settings.Bool("recompute", "whether a backward pass computes the activations again, to save memory").Default(false).Read(keys)
	t.shard = settings.Bool("shard_optimizer", "whether the copies of the model divide the optimizer's state among them").Default(true).Read(keys)
	t.buckets = settings.Int("buckets", "parts in which gradients are reduced, each while the backward pass goes on; 1 overlaps nothing").Default(4).AtLeast(1).AtMost(1024).Read(keys)
	t.replay = settings.Bool("replay", "whether each group simulates a layer's collectives once and reuses their time, which is far faster").Default(true).Read(keys)
	return t
}

func (t *training) Check(keys *settings.Table, p *platform.Platform) {
	if !t.model.check(keys) || !ongpus.Check(keys, "kind", p) || !t.checkLayout(keys, p) {
		return
	}
	l := t.layoutOf(p)
	if passes := 2 * float64(t.microBatches(l)) * float64(p.Job.Ranks()); passes > mostPasses {
		keys.Reject("batch", fmt.Sprintf("makes %.3g passes over all the GPUs, and the limit is %.3g", passes, float64(mostPasses)), "use a smaller batch, or a larger micro_batch")
	}
	if need := t.memoryOn(l); need > mostMemory {
		keys.Reject("hidden", fmt.Sprintf("makes a GPU need %.3g bytes, and the limit is 1 PB", need), "use a smaller model, or more tensor and pipeline parallelism")
	}
	if l.tensor == 1 {
		keys.Unused("without tensor parallelism", "replay")
	}
}

func (t *training) Unfelt() []string { return unfelt.OnGPUs() }

func (t *training) Memory(p *platform.Platform) sim.Bytes {
	const perToken = 8
	l := t.layoutOf(p)
	reducing := ongpus.Idle(p).NewComm(t.gridOf(l).line(0, dataAxis)).Method(t.gradientCall(l, 0)).Transfers * float64(l.tensor*l.pipeline)
	return workloads.MemoryOfJob(p, 14*sim.KiB) + sim.Bytes(perToken*reducing) + cost.Transfers{Count: 2 * float64(p.Job.Ranks()), Size: sim.MiB, Reach: 1}.Memory(p)
}

// traffic estimates the transfers of a step and their bytes between nodes, from the groups of rank 0.
func (t *training) traffic(p *platform.Platform) (transfers, networkBytes float64) {
	gpus, l := ongpus.Idle(p), t.layoutOf(p)
	add := func(ranks []int, call gpu.Call, calls float64) {
		method, groups := gpus.NewComm(ranks).Method(call), float64(p.Job.Ranks()/len(ranks))
		transfers, networkBytes = transfers+method.Transfers*calls*groups, networkBytes+method.NetworkBytes*calls*groups
	}
	g, passes := t.gridOf(l), 2*float64(t.microBatches(l))
	tensorCalls := 2.0
	if !t.replay {
		tensorCalls = 2 * passes * callsInLayer * float64(t.layers/l.pipeline)
	}
	add(g.line(0, tensorAxis), gpu.Call{Op: gpu.Allgather, Size: t.activationShard(l)}, tensorCalls)
	add(g.line(0, dataAxis), t.gradientCall(l, 0), float64(t.bucketsOf(l)+1))
	if l.pipeline > 1 {
		add(g.line(0, pipelineAxis)[:2], gpu.Call{Op: gpu.Send, Size: t.activationShard(l)}, passes)
	}
	return transfers, networkBytes
}

func (t *training) Messages(p *platform.Platform) (all, dense float64) {
	all, _ = t.traffic(p)
	return all, 0
}

func (t *training) PacketHops(p *platform.Platform) float64 {
	_, bytes := t.traffic(p)
	return ongpus.PacketHops(p, bytes)
}
