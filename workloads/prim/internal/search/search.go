// Package search is the workload pim-search, which runs TS on the DPUs of a whole networked machine.
package search

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/internal/base/device"
	"hpcsim/machine"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/shared"
	"hpcsim/workloads/internal/unfelt"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/timeseries"
)

const kindName = "pim-search"

// Kind returns the workload. Scenarios can name the given strategies.
func Kind(strategies []aggregation.Strategy) workloads.Kind {
	kind := workloads.Kind{
		Name: kindName, Summary: "a time series read through TAPIOCA, searched on the nodes' DPUs and reduced over a tree",
		Read:      func(keys *settings.Table) workloads.Workload { return read(keys, strategies) },
		Work:      []string{"elements"},
		WorkKeys:  []string{"elements", "query_length", "series", "query", "series_column", "query_column"},
		Explain:   explain,
		Summarise: timeseries.Summarise,
	}
	for _, p := range phases {
		kind.Phases, kind.Columns = append(kind.Phases, p.metric), append(kind.Columns, workloads.Column{Header: p.header, Name: p.metric})
	}
	kind.Columns = append(kind.Columns, workloads.Column{Header: "padding", Name: "padding_share", Usual: "0%"}, workloads.Column{Header: "limit", Name: "limit"})
	return kind
}

// A workload is the [workload] table of pim-search, which joins MPI ranks and DPUs.
type workload struct {
	// ts has the whole series, and the DPUs of one rank.
	ts timeseries.Problem
	// hostsPerNode is the most MPI ranks on a node.
	hostsPerNode    int
	matchAt, fanOut int
	reading         aggregation.Options
	// Check sets this.
	tree *overlay.Layout
}

func read(keys *settings.Table, strategies []aggregation.Strategy) *workload {
	w := &workload{ts: timeseries.Problem{Options: new(harness.Options)}}
	o := &w.ts
	o.Elements = settings.Int("elements", "values in the generated series").Default(1 << 20).AtLeast(2).AtMost(harness.MaxElements).Read(keys)
	w.matchAt = settings.Int("match_at", "where a copy of the query is planted in the generated series, from 0; by default drawn by the seed").AtLeast(0).Read(keys)
	o.Series = timeseries.ReadInput(keys, "")
	o.Series.Correct()
	o.DPUs = settings.Int("dpus", "DPUs of each MPI rank; by default as many as a node has for each").AtLeast(1).Read(keys)
	o.Tasklets = harness.ReadTasklets(keys)
	o.BlockSize = int(harness.BlockSizeKey("").Default(timeseries.UsualBlockSize).Read(keys))
	w.reading = aggregation.Options{
		Aggregators: shared.Aggregators("ranks that read the file for the others").Read(keys),
		BufferSize:  shared.BufferSize().Default(sim.MiB).Read(keys),
		Strategy:    shared.ReadStrategy(keys, strategies),
	}
	w.fanOut = shared.ReadFanOut(keys)
	return w
}

func (w *workload) Check(keys *settings.Table, p *platform.Platform) {
	if p.NodeDPUs == nil {
		keys.Reject("kind", "is "+kindName+", which needs DPUs in the nodes, and the machine has no [machine.pim]", "add machine.pim.dpu_ranks = 4, for 256 DPUs in each node")
		return
	}
	w.ts.Seed = p.Seed
	w.checkDPUs(keys, p)
	w.ts.CheckBlockSize(keys)
	if w.checkSeries(keys); keys.OK() {
		setup := harness.Setup{Benchmark: w.ts.Benchmark(), Options: w.ts.Options}
		setup.CheckFit(keys, harness.Site{Config: p.NodeDPUs, KeyPrefix: device.DPU.KeyPrefix(), ProgramKey: "kind", HostsPerNode: w.hostsPerNode})
		w.checkBuffers(keys, p)
		w.placeTree(keys, p)
	}
}

func (w *workload) checkDPUs(keys *settings.Table, p *platform.Platform) {
	o, c, onNode := &w.ts, p.NodeDPUs, map[int]int{}
	o.Hosts = p.Job.Ranks()
	for rank := range o.Hosts {
		onNode[p.Job.NodeOf(rank)]++
		w.hostsPerNode = max(w.hostsPerNode, onNode[p.Job.NodeOf(rank)])
	}
	most := c.DPUsEach(w.hostsPerNode)
	if o.DPUs = cmp.Or(o.DPUs, most); most == 0 {
		usable := c.RanksFor(c.DPUs())
		keys.Reject("kind", fmt.Sprintf("is %s, in which each MPI rank takes whole ranks of DPUs: a node has %d MPI ranks, and DPUs for %d", kindName, w.hostsPerNode, usable),
			fmt.Sprintf("set job.ranks_per_node = %d or less, or raise machine.pim.dpu_ranks", usable))
	} else if o.DPUs > most {
		keys.Reject("dpus", fmt.Sprintf("cannot be %d: a node has %d usable DPUs, and with %d MPI ranks on it each can have %d", o.DPUs, c.DPUs(), w.hostsPerNode, most),
			fmt.Sprintf("use at most %d, or raise machine.pim.dpu_ranks", most))
	}
}

func (w *workload) checkSeries(keys *settings.Table) {
	o := &w.ts
	if o.Prepare(keys); !keys.OK() {
		return
	}
	if o.Elements < o.Hosts {
		keys.Reject(keys.FirstGiven("series", "elements"), fmt.Sprintf("gives %d values to %d ranks", o.Elements, o.Hosts), "use a longer series, or a smaller job")
	}
	switch last := o.Elements - len(o.Series.Query); {
	case o.Series.Values != nil:
		keys.Unused("with `series` and `query` files", "match_at")
	case !keys.Given("match_at"):
		w.matchAt = sim.NewStream(o.Seed, "planted match", 0).IntN(last + 1)
	case w.matchAt > last:
		keys.Reject("match_at", fmt.Sprintf("cannot be %d: the last window of %d values in %d starts at %d", w.matchAt, len(o.Series.Query), o.Elements, last), fmt.Sprintf("use at most %d", last))
	}
}

func (w *workload) checkBuffers(keys *settings.Table, p *platform.Platform) {
	// A run beyond these would take days, and nearly always has a buffer size without its unit.
	const mostBlocks, mostFences = 1 << 22, 1 << 28
	size, blocks := w.reading.BufferSize, w.blocks()
	rounds := harness.CeilDiv(blocks, w.reading.Aggregators)
	if tiers := p.Spec.Tiers; tiers != nil && !slices.ContainsFunc(tiers, func(t machine.Tier) bool { return t.Holds(2 * size) }) {
		keys.Reject("buffer_size", fmt.Sprintf("cannot be %v: no memory of a node holds two such buffers", size), "use a smaller buffer")
	} else if blocks > mostBlocks || rounds*w.ts.Hosts > mostFences {
		keys.Reject(keys.FirstGiven("buffer_size", "elements"), fmt.Sprintf("cuts %v into %d blocks of %v, for %d rounds of %d ranks", w.fileSize(), blocks, size, rounds, w.ts.Hosts),
			"use a larger buffer_size, more aggregators or a shorter series")
	}
}

func (w *workload) placeTree(keys *settings.Table, p *platform.Platform) {
	tree := shared.TreeOver(keys, w.fanOut, w.ts.Hosts)
	if tree == nil {
		return
	}
	var err error
	if w.tree, err = overlay.Place(tree, p.Topology, p.Job, overlay.PlaceOptions{}); err != nil {
		keys.Reject("fanout", "is too small: "+err.Error(), "raise it")
	}
}

// Memory counts the DPUs, the ranks, and the series: in the file, for the serial answer, and on the ranks.
func (w *workload) Memory(p *platform.Platform) sim.Bytes {
	const perRank, perBlock, copies, nearby = 16 * sim.KiB, 100, 6, 0.25
	o := &w.ts
	return harness.MemoryOfDPUs(p.NodeDPUs, o.Hosts*o.DPUs) + copies*w.fileSize() + o.Series.Memory() + sim.Bytes(perBlock*w.blocks()) +
		workloads.MemoryOfJob(p, perRank+copies*w.bytesOf(len(o.Series.Query))) + workloads.MemoryOfFlows(p, float64(o.Hosts), nearby)
}

// PacketHops counts the series on its way from storage, and the query on its way to each host.
func (w *workload) PacketHops(p *platform.Platform) float64 {
	queries := float64(w.ts.Hosts) * cost.Packets(&p.Spec, w.bytesOf(len(w.ts.Series.Query)))
	return (cost.Packets(&p.Spec, w.fileSize()) + queries) * max(cost.RoutersAtRandom(p), 1)
}

func (*workload) Unfelt() []string { return slices.Concat(unfelt.Compute, unfelt.CPU, unfelt.Alltoall) }
