package training

import (
	"context"
	"math"

	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/ongpus"
	"hpcsim/workloads/internal/stages"
)

// callsInLayer is the allgathers of a pass through a layer, one before attention and one before the feed-forward block. A reduce-scatter follows each.
const callsInLayer = 2

// A step is what all ranks of a run share.
type step struct {
	*training
	layout
	placement
	gpus *gpu.Job
	all  *gpu.Comm
	// lines has the communicators along the tensor and data axes, by axis and line, and hops those from one stage to the next or the one before.
	lines map[[2]int]*gpu.Comm
	hops  map[[2]int]*gpu.Comm
}

// A worker is one rank with its GPU.
type worker struct {
	*step
	*mpi.Comm
	stage           int
	main, gradients *gpu.Stream
	sharers, copies *gpu.Comm
	// Both directions have a neighbour to receive from and one to send to, each with a stream of its own.
	inputs, outputs [2]neighbour
	reduced         *gpu.Task
	spent           [len(parts)]sim.Time
}

// A neighbour has no communicator at an end of the pipeline.
type neighbour struct {
	comm   *gpu.Comm
	stream *gpu.Stream
	last   *gpu.Task
}

func (t *training) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world, l := p.NewWorld(), t.layoutOf(p)
	s := &step{training: t, layout: l, placement: t.gridOf(l), gpus: p.NewGPUs(world), lines: map[[2]int]*gpu.Comm{}, hops: map[[2]int]*gpu.Comm{}}
	s.all = s.gpus.NewComm(ongpus.All(p))
	var seconds [len(parts)]float64
	err := world.Run(ctx, func(c *mpi.Comm) {
		w := s.newWorker(c)
		w.train()
		for i := 0; w.stage == 0 && i < len(parts); i++ {
			seconds[i] += w.spent[i].Seconds() / float64(l.tensor*l.data)
		}
	})
	if err != nil {
		return nil, ongpus.Failure(err)
	}
	return s.report(p, world, seconds), nil
}

func (s *step) newWorker(c *mpi.Comm) *worker {
	rank := c.Rank()
	w := &worker{step: s, Comm: c, stage: s.place(rank, pipelineAxis), main: s.gpus.NewStream(rank), gradients: s.gpus.NewStream(rank)}
	w.sharers, w.copies = s.along(rank, tensorAxis), s.along(rank, dataAxis)
	stride := s.Stride(s.dimension[pipelineAxis])
	for direction, way := range [...]int{1, -1} {
		if before := w.stage - way; before >= 0 && before < s.pipeline {
			w.inputs[direction] = neighbour{comm: s.hop(rank-way*stride, rank), stream: s.gpus.NewStream(rank)}
		}
		if after := w.stage + way; after >= 0 && after < s.pipeline {
			w.outputs[direction] = neighbour{comm: s.hop(rank, rank+way*stride), stream: s.gpus.NewStream(rank)}
		}
	}
	return w
}

func (s *step) along(rank int, a axis) *gpu.Comm {
	key := [2]int{int(a), s.LineOf(rank, []int{s.dimension[a]})}
	if s.lines[key] == nil {
		s.lines[key] = s.gpus.NewComm(s.line(rank, a))
	}
	return s.lines[key]
}

func (s *step) hop(from, to int) *gpu.Comm {
	key := [2]int{from, to}
	if s.hops[key] == nil {
		s.hops[key] = s.gpus.NewComm(key[:])
	}
	return s.hops[key]
}

// await counts the wait for a task, which may be nil, towards a part of the step.
func (w *worker) await(part int, t *gpu.Task) {
	if began := w.Now(); t != nil {
		t.Wait(w.Process())
		w.spent[part] += w.Now() - began
	}
}

func (w *worker) train() {
	pipeline := w.pipelineOf(w.layout)
	for direction := range w.inputs {
		w.pass(&w.inputs[direction], 0)
	}
	for pass := range pipeline.Passes(w.stage) {
		direction, isLast := 0, pass.MicroBatch == pipeline.MicroBatches-1
		if pass.Backward {
			direction = 1
		}
		// The next input is received while this one is worked on.
		if w.await(inPipeline, w.inputs[direction].last); !isLast {
			w.pass(&w.inputs[direction], pass.MicroBatch+1)
		}
		if pass.Backward && isLast {
			w.lastPass(pass)
		} else {
			w.work(pass, 0, w.layers/w.pipeline)
		}
		w.pass(&w.outputs[direction], pass.MicroBatch)
		w.StopIfCancelled()
	}
	w.await(inData, w.reduced)
	w.update()
}

// pass sends a micro-batch to a neighbour, or receives it. The tag makes the run fail if the two disagree about which it is.
func (w *worker) pass(n *neighbour, microBatch int) {
	if n.comm != nil {
		n.last = n.stream.Call(n.comm, gpu.Call{Op: gpu.Send, Size: w.activationShard(w.layout), Tag: microBatch})
	}
}

// lastPass reduces the gradients of each bucket of layers while it goes on through the next.
func (w *worker) lastPass(pass stages.Pass) {
	layers, buckets := w.layers/w.pipeline, w.bucketsOf(w.layout)
	for bucket := range buckets {
		w.work(pass, layers*(buckets-bucket-1)/buckets, layers*(buckets-bucket)/buckets)
		w.reduced = w.gradients.Call(w.copies, w.gradientCall(w.layout, w.stage))
	}
}

// work takes a micro-batch through some of the stage's layers.
func (w *worker) work(pass stages.Pass, first, end int) {
	passes, calls, together := 1.0, callsInLayer, 1
	if pass.Backward {
		passes = 2
	}
	if w.stage == w.pipeline-1 && end == w.layers/w.pipeline {
		w.await(inCompute, w.main.Launch(w.multiplying(passes, w.tableWeights(), 2*w.tableWeights())))
	}
	if pass.Backward && w.recompute {
		passes, calls = 3, 2*callsInLayer
	}
	gather := gpu.Call{Op: gpu.Allgather, Size: w.activationShard(w.layout)}
	if w.replay || w.tensor == 1 {
		together, gather.Replays, calls = end-first, calls*(end-first), 1
	}
	scatter := gather
	scatter.Op = gpu.ReduceScatter
	passes *= float64(together) / float64(calls)
	for range (end - first) / together * calls {
		w.amongSharers(gather)
		// Norms, activations and sums write what is kept and read it again, without much arithmetic.
		w.await(inCompute, w.main.Launch(w.multiplying(passes, w.layerWeights(), w.layerFlops()), gpu.Kernel{Bytes: passes * 2 * w.layerActivations() * w.tokensOn(w.layout)}))
		w.amongSharers(scatter)
	}
}

func (w *worker) amongSharers(call gpu.Call) {
	if w.tensor > 1 {
		w.await(inTensor, w.main.Call(w.sharers, call))
	}
}

// multiplying returns a GPU's part of some passes of a micro-batch through matrices, which cost each token some operations.
func (w *worker) multiplying(passes, weights, flops float64) gpu.Kernel {
	return gpu.Kernel{Flops: passes * flops * w.tokensOn(w.layout), Bytes: passes * valueBytes * weights / float64(w.tensor)}
}

// update agrees on the norm of the gradients, for clipping, and then changes the weights.
func (w *worker) update() {
	w.await(inPipeline, w.main.Call(w.all, gpu.Call{Op: gpu.Allreduce, Size: gradientBytes}))
	own := w.weightsOn(w.layout, w.stage) / w.optimizerShards(w.layout)
	w.await(inCompute, w.main.Launch(gpu.Kernel{Bytes: own * (gradientBytes + 2*optimizerBytes + valueBytes)}))
	if w.shard {
		w.await(inData, w.main.Call(w.copies, gpu.Call{Op: gpu.Allgather, Size: wholeBytes(own * valueBytes)}))
	}
}

func (t *training) bucketsOf(l layout) int { return min(t.buckets, t.layers/l.pipeline) }

// activationShard is a GPU's part of a micro-batch between two layers.
func (t *training) activationShard(l layout) sim.Bytes {
	return wholeBytes(t.tokensOn(l) * float64(t.hidden) * valueBytes)
}

// gradientCall reduces one bucket among the copies of a stage.
func (t *training) gradientCall(l layout, stage int) gpu.Call {
	bytes := t.weightsOn(l, stage) * gradientBytes / float64(t.bucketsOf(l))
	if t.shard {
		return gpu.Call{Op: gpu.ReduceScatter, Size: wholeBytes(bytes / float64(l.data))}
	}
	return gpu.Call{Op: gpu.Allreduce, Size: wholeBytes(bytes)}
}

func wholeBytes(bytes float64) sim.Bytes { return sim.Bytes(math.Ceil(bytes)) }
