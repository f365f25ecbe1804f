// Package traffic holds the workloads that exercise a network: plain flows,
// ping-pong, streams of messages, one collective, and a halo exchange.
package traffic

import (
	"context"
	"slices"

	"hpcsim/internal/input/table"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// Flows returns the workload that moves bytes between nodes with no MPI costs.
func Flows() workloads.Kind {
	return workloads.Kind{
		Name: "flows", Summary: "transfers between nodes, from a pattern or a CSV file, at once or at a steady load, with no MPI costs",
		Read: readFlows,
		Columns: []workloads.Column{
			{Header: "accepted load", Name: "accepted_load"}, {Header: "mean latency", Name: "mean_latency_s"}, {Header: "p99 latency", Name: "p99_latency_s"},
			{Header: "state", Name: "state", Usual: "steady"},
			{Header: "bandwidth", Name: "bandwidth_Bps"}, {Header: "mean flow", Name: "mean_flow_s"}, {Header: "limit", Name: "limit"},
		},
		Work:     []string{"data_bytes"},
		WorkKeys: []string{"file", "pattern", "size", "max_size", "flows_per_node", "flows_per_pair", "shift", "hotspot_share", "load", "duration", "warmup"},
	}
}

type flows struct {
	file      string
	pattern   flowPattern
	offer     offer
	transfers []transfer // from the file
	atLoad    bool       // the pattern is offered steadily, and not as one batch
}

type transfer struct {
	from, to int
	size     sim.Bytes
	start    sim.Time
}

func readFlows(keys *settings.Table) workloads.Workload {
	return &flows{
		file:    settings.Path("file", "CSV of src,dst,bytes,start_s in node numbers; start_s is optional").Read(keys),
		pattern: readFlowPattern(keys),
		offer:   readOffer(keys),
	}
}

func (f *flows) Check(keys *settings.Table, p *platform.Platform) {
	f.atLoad = f.file == "" && (keys.Given("load") || f.pattern.name == uniform)
	switch {
	case f.atLoad:
		keys.Unused("at a `load`", "flows_per_pair")
		f.offer.check(keys, p, &f.pattern)
	case f.file == "":
		keys.Unused("without `load`", "duration", "warmup")
		f.pattern.check(keys, p)
	case keys.Given("pattern") || keys.Given("load"):
		keys.Reject(keys.FirstGiven("pattern", "load"), "cannot be used with `workload.file`", "give one of the two")
	default:
		keys.Unused("with a file", "size", "max_size", "flows_per_node", "flows_per_pair", "shift", "hotspot_share", "duration", "warmup")
		if err := f.load(p.Topology); err != nil {
			keys.RejectFile("file", err)
		} else if len(f.transfers) == 0 {
			keys.Reject("file", "holds no flows", "add a row below its header, such as 0,1,1000")
		}
	}
}

func (f *flows) load(topology machine.Topology) error {
	columns := table.Columns{
		Required: []string{"src", "dst", "bytes"}, Optional: []string{"start_s"},
		Akin: map[string][]string{"start_s": {"start", "begin", "time", "timestamp", "t", "at", "when", "delay", "arrival"}},
	}
	return table.Read(f.file, columns, func(row *table.Row) {
		t := transfer{from: row.Index("src", topology.Nodes(), "nodes"), to: row.Index("dst", topology.Nodes(), "nodes"), size: row.Size("bytes")}
		if row.Has("start_s") {
			t.start = row.Seconds("start_s")
		}
		f.transfers = append(f.transfers, t)
	})
}

func (f *flows) Memory(p *platform.Platform) sim.Bytes {
	atOnce := cost.Transfers{Count: float64(f.pattern.senders * f.pattern.flowsEach()), Size: sim.Bytes(f.pattern.meanSize()), Reach: 1}
	if f.file != "" {
		atOnce.Count = float64(len(f.transfers))
		atOnce.Size = sim.Bytes(cost.Mean(len(f.transfers), func(i int) float64 { return float64(f.transfers[i].size) }))
	} else if f.pattern.name == shift || f.pattern.name == neighbour {
		atOnce.Reach = 0.3
	}
	perTransfer := 200.0 // its record and its events
	if f.atLoad {
		atOnce.Count, perTransfer = f.offer.mostUnderWay(p), 100
	}
	return atOnce.Memory(p) + sim.Bytes(perTransfer*atOnce.Count)
}

func (f *flows) PacketHops(p *platform.Platform) (hops float64) {
	if f.file != "" {
		for _, t := range f.transfers {
			hops += cost.Packets(&p.Spec, t.size) * cost.Routers(p, t.from, t.to)
		}
		return hops
	}
	count := float64(f.pattern.senders * f.pattern.flowsEach())
	if f.atLoad {
		count = f.offer.messagesIn(f.offer.duration)
	}
	return count * cost.Packets(&p.Spec, sim.Bytes(f.pattern.meanSize())) * f.pattern.meanRouters(p)
}

func (f *flows) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	run := f.runBatch
	if f.atLoad {
		run = f.offer.run
	}
	result, err := run(ctx, p)
	if err == nil && p.MPI.Processor != nil {
		result.Notes = append(result.Notes, "noise and slow nodes have no effect on flows, which use no processor")
	}
	return result, err
}

func (f *flows) runBatch(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	transfers := f.transfers
	if f.file == "" {
		transfers = f.pattern.batch(p.Job.Nodes(), p.Seed)
	}
	network := p.NewNetwork()
	engine, finishes := network.Engine(), make([]sim.Time, len(transfers))
	recorder, ended := record.From(ctx), func() {}
	if network.Shared() {
		ended = holdOpen(engine, len(transfers), recorder != nil)
	}
	for i, t := range transfers {
		finishes[i] = -1
		engine.At(t.start, sim.EventFunc(func() {
			network.Start(machine.Transfer{From: t.from, To: t.to, Size: t.size}, sim.EventFunc(func() {
				finishes[i] = engine.Now()
				recorder.NoteFlow(transfers[i].from, transfers[i].to, int64(transfers[i].start), int64(finishes[i]))
				ended()
			}))
		}))
	}
	if err := engine.Run(ctx); err != nil {
		return nil, err
	}

	var last sim.Time
	var bytes, durations float64
	seconds := make([]float64, len(transfers))
	for i, t := range transfers {
		if finishes[i] < t.start.Add(t.leastCrossing(p)) {
			return nil, workloads.WrongAnswer("flow %d never ended, or ended before its latency was over", i)
		}
		last, seconds[i] = max(last, finishes[i]), finishes[i].Seconds()
		bytes, durations = bytes+float64(t.size), durations+(finishes[i]-t.start).Seconds()
	}
	if err := checkCapacities(network, last); err != nil {
		return nil, err
	}
	result := workloads.NewResult(last, "every flow ended, and no resource carried more than its capacity")
	result.SetBandwidth(bytes)
	result.SetLimit(network, last)
	result.Metrics["flows"], result.Metrics["mean_flow_s"] = float64(len(transfers)), durations/float64(len(transfers))
	if f.file != "" {
		workloads.SetDetail(result, "finish_s", seconds)
	}
	outside := func(node int) bool { _, found := slices.BinarySearch(p.Job.Nodes(), node); return !found }
	if slices.ContainsFunc(transfers, func(t transfer) bool { return outside(t.from) || outside(t.to) }) {
		result.Notes = append(result.Notes, "the file names nodes of the machine that lie outside the job")
	}
	return result, nil
}

type flowWait struct{}

func (flowWait) Describe() (class, detail string) { return "for its flows", "for its flows" }

// holdOpen keeps a process running until ended has been called some times, so that other jobs see this one at work.
func holdOpen(engine *sim.Engine, flows int, isRecorded bool) (ended func()) {
	// A recorder tells processes apart by their numbers, and would give 0 a timeline.
	number := 1
	if isRecorded {
		number = 2
	}
	holder := engine.Spawn("flows job", number, func(p *sim.Process) {
		if !isRecorded {
			p.Thread().Guest()
		}
		if flows > 0 {
			p.Block(flowWait{}, nil)
		}
	})
	return func() {
		if flows--; flows == 0 {
			holder.Wake()
		}
	}
}
