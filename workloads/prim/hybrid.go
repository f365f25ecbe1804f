package prim

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/shared"
)

const searchName = "pim-search"

// SearchKind returns the workload in which MPI ranks read a time series through the aggregation library, search
// it on their nodes' DPUs, and reduce the best match over a tree. Scenarios can name the given strategies too.
func SearchKind(extra ...aggregation.Strategy) workloads.Kind {
	strategies := append(aggregation.Strategies(), extra...)
	kind := workloads.Kind{
		Name: searchName, Summary: "a time series read through TAPIOCA, searched on the nodes' DPUs and reduced over a tree",
		Read:      func(keys *settings.Table) workloads.Workload { return readHybrid(keys, strategies) },
		Work:      []string{"elements"},
		WorkKeys:  []string{"elements", "query_length", "series", "query", "series_column", "query_column"},
		Explain:   explainHybrid,
		Summarise: summarise,
	}
	for _, phase := range hybridPhases {
		kind.Phases, kind.Columns = append(kind.Phases, phase.metric), append(kind.Columns, workloads.Column{Header: phase.header, Name: phase.metric})
	}
	kind.Columns = append(kind.Columns, workloads.Column{Header: "padding", Name: "padding_share", Usual: "0%"}, workloads.Column{Header: "limit", Name: "limit"})
	return kind
}

// A hybrid is the [workload] table of pim-search, which joins MPI ranks and DPUs.
type hybrid struct {
	// ts has the whole series, and the DPUs of one rank.
	ts              options
	matchAt, fanOut int
	reading         aggregation.Options
	// Check sets this.
	tree *overlay.Layout
}

func readHybrid(keys *settings.Table, strategies []aggregation.Strategy) *hybrid {
	w := &hybrid{ts: options{benchmark: timeSeries()}}
	o := &w.ts
	o.elements = settings.Int("elements", "values in the generated series").Default(1 << 20).AtLeast(2).AtMost(maxElements).Read(keys)
	w.matchAt = settings.Int("match_at", "where a copy of the query is planted in the generated series, from 0; by default drawn by the seed").AtLeast(0).Read(keys)
	o.series = readSeriesInput(keys, "")
	o.series.variant = corrected
	o.dpus = settings.Int("dpus", "DPUs of each MPI rank; by default as many as a node has for each").AtLeast(1).Read(keys)
	o.tasklets = readTasklets(keys)
	o.blockSize = int(blockSizeKey("").Default(sim.Bytes(o.benchmark.blockSize)).Read(keys))
	w.reading = aggregation.Options{
		Aggregators: shared.Aggregators("ranks that read the file for the others").Read(keys),
		BufferSize:  shared.BufferSize().Default(sim.MiB).Read(keys),
		Strategy:    shared.ReadStrategy(keys, strategies),
	}
	w.fanOut = shared.ReadFanOut(keys)
	return w
}

func (w *hybrid) Check(keys *settings.Table, p *platform.Platform) {
	if p.NodeDPUs == nil {
		keys.Reject("kind", "is "+searchName+", which needs DPUs in the nodes, and the machine has no [machine.pim]", "add machine.pim.dpu_ranks = 4, for 256 DPUs in each node")
		return
	}
	w.ts.seed = p.Seed
	w.checkDPUs(keys, p)
	w.ts.checkBlockSize(keys)
	if w.checkSeries(keys); keys.OK() {
		w.ts.checkFit(keys, p.NodeDPUs)
		w.checkBuffers(keys, p)
		w.placeTree(keys, p)
	}
}

func (w *hybrid) checkDPUs(keys *settings.Table, p *platform.Platform) {
	o, c, onNode := &w.ts, p.NodeDPUs, map[int]int{}
	o.hosts = p.Job.Ranks()
	for rank := range o.hosts {
		onNode[p.Job.NodeOf(rank)]++
		o.hostsPerNode = max(o.hostsPerNode, onNode[p.Job.NodeOf(rank)])
	}
	most := c.DPUsEach(o.hostsPerNode)
	if o.dpus = cmp.Or(o.dpus, most); most == 0 {
		usable := c.RanksFor(c.DPUs())
		keys.Reject("kind", fmt.Sprintf("is %s, in which each MPI rank takes whole ranks of DPUs: a node has %d MPI ranks, and DPUs for %d", searchName, o.hostsPerNode, usable),
			fmt.Sprintf("set job.ranks_per_node = %d or less, or raise machine.pim.dpu_ranks", usable))
	} else if o.dpus > most {
		keys.Reject("dpus", fmt.Sprintf("cannot be %d: a node has %d usable DPUs, and with %d MPI ranks on it each can have %d", o.dpus, c.DPUs(), o.hostsPerNode, most),
			fmt.Sprintf("use at most %d, or raise machine.pim.dpu_ranks", most))
	}
}

func (w *hybrid) checkSeries(keys *settings.Table) {
	o := &w.ts
	if o.prepareSeries(keys); !keys.OK() {
		return
	}
	if o.elements < o.hosts {
		keys.Reject(keys.FirstGiven("series", "elements"), fmt.Sprintf("gives %d values to %d ranks", o.elements, o.hosts), "use a longer series, or a smaller job")
	}
	switch last := o.elements - len(o.series.query); {
	case o.series.values != nil:
		keys.Unused("with `series` and `query` files", "match_at")
	case !keys.Given("match_at"):
		w.matchAt = sim.NewStream(o.seed, "planted match", 0).IntN(last + 1)
	case w.matchAt > last:
		keys.Reject("match_at", fmt.Sprintf("cannot be %d: the last window of %d values in %d starts at %d", w.matchAt, len(o.series.query), o.elements, last), fmt.Sprintf("use at most %d", last))
	}
}

func (w *hybrid) checkBuffers(keys *settings.Table, p *platform.Platform) {
	// A run beyond these would take days, and nearly always has a buffer size without its unit.
	const mostBlocks, mostFences = 1 << 22, 1 << 28
	size, blocks := w.reading.BufferSize, w.blocks()
	rounds := ceilDiv(blocks, w.reading.Aggregators)
	if tiers := p.Spec.Tiers; tiers != nil && !slices.ContainsFunc(tiers, func(t machine.Tier) bool { return t.Holds(2 * size) }) {
		keys.Reject("buffer_size", fmt.Sprintf("cannot be %v: no memory of a node holds two such buffers", size), "use a smaller buffer")
	} else if blocks > mostBlocks || rounds*w.ts.hosts > mostFences {
		keys.Reject(keys.FirstGiven("buffer_size", "elements"), fmt.Sprintf("cuts %v into %d blocks of %v, for %d rounds of %d ranks", w.fileSize(), blocks, size, rounds, w.ts.hosts),
			"use a larger buffer_size, more aggregators or a shorter series")
	}
}

func (w *hybrid) placeTree(keys *settings.Table, p *platform.Platform) {
	tree := shared.TreeOver(keys, w.fanOut, w.ts.hosts)
	if tree == nil {
		return
	}
	var err error
	if w.tree, err = overlay.Place(tree, p.Topology, p.Job, overlay.PlaceOptions{}); err != nil {
		keys.Reject("fanout", "is too small: "+err.Error(), "raise it")
	}
}

// Memory counts the DPUs, the ranks, and the series: in the file, for the serial answer, and on the ranks.
func (w *hybrid) Memory(p *platform.Platform) sim.Bytes {
	const perRank, perBlock, copies, nearby = 16 * sim.KiB, 100, 6, 0.25
	o := &w.ts
	return memoryOfDPUs(p.NodeDPUs, o.hosts*o.dpus) + copies*w.fileSize() + sim.Bytes(perValueFromFile*len(o.series.values)+perBlock*w.blocks()) +
		workloads.MemoryOfJob(p, perRank+copies*w.bytesOf(len(o.series.query))) + workloads.MemoryOfFlows(p, float64(o.hosts), nearby)
}
