package aggregation

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/shared"
	"hpcsim/workloads/internal/unfelt"
)

// Kind returns the aggregation workload. Scenarios can name the given strategies beside the built-in ones.
func Kind(extra ...Strategy) workloads.Kind {
	strategies := append(Strategies(), extra...)
	early := &earlyFiles{}
	return workloads.Kind{
		Name: "aggregation", Summary: "a checkpoint written or read through TAPIOCA, collective MPI-IO or independent I/O",
		Read: func(keys *settings.Table) workloads.Workload {
			w := readWorkload(keys, strategies, early.readPattern)
			w.realBytes = settings.Size("real_bytes", "most data, over all ranks, to really move and compare; a larger run carries sizes, in the same time").Default(realBytesLimit).AtMost(realBytesLimit).Read(keys)
			return w
		},
		Ranks: early.ranks,
		Columns: []workloads.Column{
			{Header: "bandwidth", Name: "bandwidth_Bps"},
			{Header: "election", Name: "election_s"}, {Header: "aggregation", Name: "aggregation_s"}, {Header: "I/O", Name: "io_s"},
			{Header: "metadata", Name: "metadata_s", Usual: "0"},
			{Header: "busiest bridge", Name: "busiest_bridge_share"}, {Header: "lock wait", Name: "lock_wait_share", Usual: "0%"}, {Header: "buffers in", Name: "tiers", Usual: "ddr"}, {Header: "limit", Name: "limit"},
		},
		Phases: []string{"election_s", "aggregation_s", "io_s", "metadata_s"}, Work: []string{"data_bytes"},
		WorkKeys: []string{"direction", "pattern", "file", "darshan_file", "darshan_layer", "bytes_per_rank", "segments", "particles_per_rank", "layout", "imbalance", "array", "element_size"},
		Explain:  explain,
	}
}

type workload struct {
	method    method
	direction storage.Direction
	pattern   pattern
	options   Options
	hints     hints
	// deferredOpen says that only the aggregators open a file.
	deferredOpen bool
	realBytes    sim.Bytes
	// Check sets these.
	driver *driver
	layout *layout
}

const (
	maxBlocks = 1 << 25
	maxFences = 1 << 31 // rounds × ranks
	// maxCollectiveCalls bounds ranks × calls, each of which costs the simulator several collectives.
	maxCollectiveCalls = 1 << 24
)

func readWorkload(keys *settings.Table, strategies []Strategy, readPattern func(*settings.Table) pattern) *workload {
	w := &workload{
		method:    settings.Choice("method", "TAPIOCA, ROMIO-style collective buffering, or each rank by itself", tapioca, mpiIO, independent).Default(tapioca).Read(keys),
		direction: settings.Choice("direction", "whether the files are written or read", storage.Writing, storage.Reading).Default(storage.Writing).Read(keys),
		pattern:   readPattern(keys),
	}
	w.options = readOptions(keys, strategies)
	w.options.Offset = w.pattern.offset
	w.hints = readHints(keys)
	w.deferredOpen = settings.Bool("deferred_open", "whether only the aggregators open a file, and not every rank").Default(true).Read(keys)
	return w
}

func readOptions(keys *settings.Table, strategies []Strategy) Options {
	options := Options{
		Aggregators:    shared.Aggregators("ranks that write or read each file for the others; mpi-io has a default of its own").Read(keys),
		BufferSize:     shared.BufferSize().Read(keys),
		Strategy:       shared.ReadStrategy(keys, strategies),
		Variant:        settings.Choice("variant", "the published code's arithmetic, or that with its defects repaired", Original, Corrected).Default(Original).Read(keys),
		Weights:        settings.Choice("weights", "the latency and bandwidth that elections reckon with: TAPIOCA's constants, or the machine's", Published, Physical).Default(Published).Read(keys),
		SplitElections: settings.Choice("election_comm", "how each election's communicator is made", "group", "split").Default("group").Read(keys) == "split",
		Tier:           settings.Text("tier", "the memory tier of the buffers; auto leaves it to the strategy").Default("auto").Read(keys),
		Domains:        settings.Choice("domains", "which blocks of a file an aggregator gets", RoundRobin, Contiguous).Default(RoundRobin).Read(keys),
		NoPipelining:   !settings.Bool("pipelining", "whether one buffer fills while the other is written").Default(true).Read(keys),
	}
	if options.Tier == "auto" {
		options.Tier = ""
	}
	return options
}

func (w *workload) Check(keys *settings.Table, p *platform.Platform) {
	if w.method != tapioca {
		keys.Unused("unless the method is tapioca", "variant", "weights", "election_comm", "domains", "pipelining")
	} else {
		w.noteUnusedByElections(keys)
	}
	if w.method != mpiIO {
		keys.Unused("unless the method is mpi-io", "data_sieving", "size_exchange")
	}
	if w.method == independent {
		keys.Unused("on independent I/O", "strategy", "aggregators", "buffer_size", "tier", "deferred_open")
	} else {
		w.checkBuffers(keys, p)
	}
	if w.method == mpiIO {
		w.chooseDriver(keys, p)
	}
	if w.pattern.check(keys, p.Job.Ranks()); !keys.OK() {
		return
	}
	w.layout = w.pattern.assignFiles(p)
	if w.build(keys, p.Seed); keys.OK() && w.method != independent {
		w.checkEffort(keys)
	}
}

func (w *workload) chooseDriver(keys *settings.Table, p *platform.Platform) {
	if _, w.hints.bridgeRing = w.options.Strategy.(bridgeRing); !w.hints.bridgeRing {
		keys.Unused("on mpi-io, unless it is bridge-ring", "strategy")
	}
	if w.driver = chooseDriver(w.hints, w.direction, p.Storage, p.MPI.Library); w.driver.dealsStripes() {
		keys.Unused("on MPI-IO's writes to Lustre, which take one stripe at a time", "buffer_size")
	}
}

func (w *workload) noteUnusedByElections(keys *settings.Table) {
	switch w.options.Strategy.(type) {
	case shortestPath, longestPath, uniform, random, balanced, bridgeRing:
		keys.Unused("unless the strategy is topology-aware, memory-aware or contention-aware", "weights")
	}
	if w.options.Aggregators == 1 {
		keys.Unused("with one aggregator", "domains")
	}
}

func (w *workload) Unfelt() []string {
	keys := slices.Concat(unfelt.Devices, unfelt.Compute, unfelt.CPU)
	if w.method == mpiIO {
		return keys
	}
	keys = append(keys, unfelt.Alltoall...)
	if w.method == independent {
		return slices.Concat(keys, unfelt.Tiers, unfelt.Collectives)
	}
	return keys
}

func (w *workload) memoryOfAnAggregator() sim.Bytes {
	if w.method == tapioca {
		return buffersEach * w.options.BufferSize
	}
	return w.options.BufferSize
}

// blocksOf cuts a file as the method will, or for MPI-IO about so.
func (w *workload) blocksOf(file fileLayout) cutting {
	options := w.options
	if w.method == mpiIO {
		options.BufferSize = w.driver.windowSize()
	}
	return newCutting(file.covered, options)
}

func (w *workload) checkBuffers(keys *settings.Table, p *platform.Platform) {
	if _, err := usableTiers(p.Spec.Tiers, w.options.Tier, 0); err != nil {
		choices := "auto"
		for _, tier := range p.Spec.Tiers {
			choices += ", " + tier.Name
		}
		keys.Reject("tier", "cannot be used: "+err.Error(), "use one of "+choices)
		return
	}
	usable, err := usableTiers(p.Spec.Tiers, w.options.Tier, w.memoryOfAnAggregator())
	if err != nil {
		keys.Reject("buffer_size", fmt.Sprintf("cannot be %v: %v", w.options.BufferSize, err), "use a smaller buffer or a larger tier")
	}
	if w.hints.bufferSize = w.options.BufferSize; usable != nil {
		w.hints.tier, w.hints.buffer = p.Spec.Tiers[usable[0]].Name, machine.InTier(usable[0])
	}
	if keys.Given("aggregators") {
		w.hints.aggregators = w.options.Aggregators
	}
}

// checkEffort refuses a run that would take days, which is nearly always a buffer size without its unit.
func (w *workload) checkEffort(keys *settings.Table) {
	var blocks, fences, calls float64
	for _, file := range w.layout.files {
		cut := w.blocksOf(file)
		blocks, calls = blocks+float64(cut.blocks), calls+float64(file.calls)*float64(len(file.ranks))
		if w.method == tapioca || w.hints.sizeExchange == simulatedExchange {
			fences += float64(cut.rounds) * float64(len(file.ranks))
		}
	}
	if calls > maxCollectiveCalls && w.method == mpiIO && w.pattern.transferSize > 0 && w.pattern.file == "" {
		keys.Reject("transfer_size", fmt.Sprintf("makes %.0f collective calls over all ranks, and the limit is %d", calls, maxCollectiveCalls),
			"use larger transfers, or less data and scale the time; a size needs its unit, as in \"1 MiB\"")
	} else if blocks > maxBlocks && w.method == mpiIO && w.driver.dealsStripes() {
		keys.Reject(w.pattern.sizeKey(), fmt.Sprintf("makes %.0f stripes of %v, which MPI-IO writes one by one; the limit is %d", blocks, w.driver.blockSize, maxBlocks),
			"use a larger machine.storage.stripe_size or less data")
	} else if blocks > maxBlocks || fences > maxFences {
		keys.Reject(keys.FirstGiven("buffer_size", w.pattern.sizeKey()),
			fmt.Sprintf("cuts %v into %.0f blocks, for which the ranks would fence %.3g times; the limits are %d and %.3g", w.layout.total, blocks, fences, maxBlocks, float64(maxFences)),
			"use larger buffers, more aggregators or less data")
	}
}

// PacketHops counts the data's way to storage, and before that to an aggregator, each as far as between any two ranks.
func (w *workload) PacketHops(p *platform.Platform) float64 {
	legs := 2.0
	if w.method == independent {
		legs = 1
	}
	return legs * cost.Packets(&p.Spec, w.layout.total) * max(cost.RoutersAtRandom(p), 1)
}
