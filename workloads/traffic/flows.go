// Package traffic holds the workloads that exercise a network: plain flows,
// ping-pong, streams of messages, one collective, and a halo exchange.
package traffic

import (
	"context"
	"math"
	"slices"

	"hpcsim/internal/input/table"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Flows returns the workload that moves bytes between nodes with no MPI costs.
func Flows() workloads.Kind {
	return workloads.Kind{
		Name: "flows", Summary: "transfers between nodes, from a pattern or a CSV file, with no MPI costs",
		Read:     readFlows,
		Columns:  []workloads.Column{{Header: "bandwidth", Name: "bandwidth_Bps"}, {Header: "mean flow", Name: "mean_flow_s"}, {Header: "limit", Name: "limit"}},
		Work:     []string{"data_bytes"},
		WorkKeys: []string{"file", "pattern", "size", "max_size", "flows_per_node", "shift"},
	}
}

type flows struct {
	file      string
	pattern   flowPattern
	transfers []transfer // from the file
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
	}
}

func (f *flows) Check(keys *settings.Table, p *platform.Platform) {
	switch {
	case f.file == "":
		f.pattern.check(keys, len(p.Job.Nodes()))
	case keys.Given("pattern"):
		keys.Reject("pattern", "cannot be used with `workload.file`", "give one of the two")
	default:
		keys.Unused("with a file", "size", "max_size", "flows_per_node", "shift")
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
	count, reach := len(f.transfers), 1.0
	if f.file == "" {
		count = f.pattern.count(len(p.Job.Nodes()))
	}
	if f.file == "" && f.pattern.name == "shift" {
		reach = 0.3
	}
	return workloads.MemoryOfFlows(p, float64(count), reach)
}

func (f *flows) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	transfers := f.transfers
	if f.file == "" {
		transfers = f.pattern.generate(p.Job.Nodes(), p.Seed)
	}
	network := p.NewNetwork()
	engine, finishes := network.Engine(), make([]sim.Time, len(transfers))
	ended := func() {}
	if network.Shared() {
		ended = holdOpen(engine, len(transfers))
	}
	for i, t := range transfers {
		finishes[i] = -1
		engine.At(t.start, sim.EventFunc(func() {
			network.Start(machine.Transfer{From: t.from, To: t.to, Size: t.size}, sim.EventFunc(func() { finishes[i] = engine.Now(); ended() }))
		}))
	}
	if err := engine.Run(ctx); err != nil {
		return nil, err
	}

	leastHops := math.MaxInt
	if p.Faults.Any() {
		leastHops = 1 // a detour can be shorter than a dragonfly's route
	}
	var last sim.Time
	var bytes, durations float64
	seconds := make([]float64, len(transfers))
	for i, t := range transfers {
		if finishes[i] < t.start.Add(p.Spec.HopLatency.Times(min(p.Topology.Hops(t.from, t.to), leastHops))) {
			return nil, workloads.WrongAnswer("flow %d never ended, or ended before its latency was over", i)
		}
		last, seconds[i] = max(last, finishes[i]), finishes[i].Seconds()
		bytes, durations = bytes+float64(t.size), durations+(finishes[i]-t.start).Seconds()
	}
	allEnded := last
	if network.Shared() {
		allEnded = engine.Now()
	}
	if busiest, ok := network.Busiest(); ok && busiest.Seconds() > allEnded.Seconds()*(1+1e-9)+1e-12 {
		return nil, workloads.WrongAnswer("%s carried more than its capacity", busiest.Name)
	}
	result := workloads.NewResult(last, "every flow ended, and no resource carried more than its capacity")
	result.SetBandwidth(bytes)
	result.SetLimit(network, last)
	result.Metrics["flows"], result.Metrics["mean_flow_s"] = float64(len(transfers)), durations/float64(len(transfers))
	if f.file != "" {
		workloads.SetDetail(result, "finish_s", seconds)
	}
	if p.MPI.Processor != nil {
		result.Notes = append(result.Notes, "noise and slow nodes have no effect on flows, which use no processor")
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
func holdOpen(engine *sim.Engine, flows int) (ended func()) {
	holder := engine.Spawn("job of flows", 0, func(p *sim.Process) {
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
