package pim

import (
	"context"

	"hpcsim/machine/pim/internal/dpucode"
)

// A dpu is one allocated processor with its memories.
type dpu struct {
	config *Config
	// index counts from the start of the allocation, and place from that of the rank, disabled DPUs included.
	index, place  int
	rank          *rank
	image         *image
	mram          mram
	wram          []byte
	heapTop       int
	prepared      Buffer
	log           []byte
	counters      Counters
	counter       perfCounter
	misalignments []misalignment
	// profiled asks for a profile of each launch of a compiled kernel.
	profiled   bool
	profile    *kernelProfile
	semaphores earlierSemaphores
	faulted    bool
}

func (d *dpu) line() int { return d.place / dpusPerLine }

// Counters describe the latest launch of a DPU.
type Counters struct {
	Cycles int64
	// Instructions leaves out those that spin on a mutex.
	Instructions int64
	// DMACycles is how long the DMA engine was busy.
	DMACycles int64
}

func (d *dpu) load(im *image) {
	d.image, d.heapTop = im, im.heapStart
	if im.compiled != nil {
		im.compiled.load(d)
		return
	}
	d.wram = alignedBytes((int(d.config.WRAM) - im.stacks) / dmaAlignment * dmaAlignment)
}

// execute runs the kernel to its end, and now and then reports the events since the last time.
func (d *dpu) execute(ctx context.Context, report func(events int), log *taskletLog) error {
	p := &pipeline{ctx: ctx, report: report, log: log, dpu: d, spacing: d.config.issueSpacing, tasklets: make([]Tasklet, d.image.tasklets)}
	p.objects.heap.name = "heap"
	p.objects.all = Barrier{lock: Mutex{name: "all"}, size: len(p.tasklets)}
	for i := range p.tasklets {
		p.tasklets[i] = Tasklet{id: i, pipe: p, costs: &d.config.costs}
	}
	if c := d.image.compiled; c != nil {
		p.compiled = c.launch(d)
		if d.profiled {
			p.profile = &launchProfile{places: map[dpucode.Place]*placeProfile{}}
		}
	}
	d.log = nil
	err := p.run()
	d.counters = Counters{Cycles: p.cycles(), Instructions: p.instructions, DMACycles: p.engine.busy / ticksPerCycle}
	d.counter.offset = d.counter.value(p)
	if p.profile != nil && err == nil {
		d.profile = p.summary()
	}
	return err
}
