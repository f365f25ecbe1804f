// Package program is the workload that runs a user's own MPI program, in C, C++ or Fortran. The program's ranks live in
// child processes, and each has a proxy here that makes its calls on the simulated machine.
package program

import (
	"path/filepath"
	"strconv"
	"strings"

	"hpcsim/internal/input/sdk"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/mpiio"
	"hpcsim/workloads/internal/unfelt"
)

// Kind returns the workload that runs a program. Its MPI-IO can use the given strategies beside the built-in ones.
func Kind(extra ...aggregation.Strategy) workloads.Kind {
	var strategies []mpiio.Strategy
	for _, strategy := range extra {
		strategies = append(strategies, strategy)
	}
	return workloads.Kind{
		Name: "program", Summary: "your own MPI program in C, C++ or Fortran, or your own UPMEM host and kernel; see `hpcsim sdk`",
		AlsoOnServers: true,
		Read: func(keys *settings.Table) workloads.Workload {
			w := readWorkload(keys)
			w.io = mpiio.ReadSettings(keys.Table("io"), strategies)
			return w
		},
		Columns: []workloads.Column{
			{Header: "compute", Name: "compute_s"}, {Header: "communication", Name: "communication_s", Usual: "0"}, {Header: "I/O", Name: "io_s", Usual: "0"},
			{Header: "alloc", Name: "alloc_s"}, {Header: "load", Name: "load_s"}, {Header: "write", Name: "write_s"}, {Header: "kernel", Name: "kernel_s"}, {Header: "read", Name: "read_s"},
			{Header: "free", Name: "free_s"}, {Header: "energy", Name: "energy_J"},
			{Header: "messages", Name: "messages", Usual: "0"}, {Header: "limit", Name: "limit"},
		},
		Phases:   []string{"compute_s", "communication_s", "io_s", "alloc_s", "load_s", "write_s", "kernel_s", "read_s", "free_s"},
		WorkKeys: []string{"command"},
	}
}

// A computing is a way to find how long the code between two calls takes.
type computing string

const (
	measured computing = "measured"
	counted  computing = "counted"
	none     computing = "none"
)

// computings is in the order of the runtime's numbers.
var computings = []computing{measured, counted, none}

type workload struct {
	command      []string
	computing    computing
	blockTime    sim.Time
	measuredFrom sim.Time
	stackSize    sim.Bytes
	processes    string
	shareFrom    sim.Bytes // 0 for never

	dpuCount int // 0 for all

	listedInputs []string
	io           mpiio.Settings

	// Check sets these.
	binary         *binary
	inputs         []input
	scenarioFolder string
	kernelFiles    *kernelFiles
	namesDPUs      bool // whether the command has {dpus}
	shares         bool // whether all ranks are in one process
}

func readWorkload(keys *settings.Table) *workload {
	return &workload{
		command:      settings.List(settings.Text("command", "the program and its arguments, in which {ranks} and {nodes} stand for the job's, and {dpus} for `dpus`")).Required().Read(keys),
		computing:    settings.Choice("compute", "how the code between MPI calls is timed: by its CPU time here, by its basic blocks, or not at all", computings...).Default(measured).Read(keys),
		blockTime:    settings.Duration("block_time", "counted: the time of one basic block; the default is assumed").Default(sim.Nanosecond).AtLeast(1).AtMost(sim.Millisecond).Read(keys),
		measuredFrom: settings.Duration("measured_from", "measured: less computing than this between two calls counts as none, since it is mostly the cost of measuring; the default is assumed").Default(200 * sim.Nanosecond).Read(keys),
		dpuCount:     settings.Int("dpus", "how many DPUs a host gets for DPU_ALLOCATE_ALL; by default all that are free").AtLeast(1).Read(keys),
		listedInputs: settings.List(settings.Path("inputs", "files and folders to copy into each run's folder, besides those that the arguments name")).Read(keys),
		shareFrom:    settings.Size("share_memory_from", "allocations of this size or more all share the same pages, which makes the program's data meaningless").AtLeast(4 * sim.KiB).Read(keys),
		stackSize:    settings.Size("stack_size", "of each rank").Default(8 * sim.MiB).AtLeast(64 * sim.KiB).AtMost(64 * sim.GiB).Read(keys),
		processes:    settings.Choice("processes", "whether the ranks share one process or have one each; auto shares where the program allows it", "auto", "one", "per-rank").Default("auto").Read(keys),
	}
}

func (*workload) Unfelt() []string { return unfelt.CPU }

// StartsProgram marks the workload for the lab and the lessons, which refuse it, and for the pacing of the garbage collector.
func (*workload) StartsProgram() {}

// maxProcesses is about what Linux's default limits on processes and open files allow.
const maxProcesses = 16384

func (w *workload) Check(keys *settings.Table, p *platform.Platform) {
	if err := sdk.Available(); err != nil {
		keys.Reject("kind", "cannot be used here", err.Error())
		return
	} else if len(w.command) == 0 || w.command[0] == "" {
		keys.Reject("command", "names no program", `write it like command = ["./app", "input"]`)
		return
	}
	w.io.Check(keys.Table("io"), p)
	sizes := strings.NewReplacer("{ranks}", strconv.Itoa(p.Job.Ranks()), "{nodes}", strconv.Itoa(len(p.Job.Nodes())), "{dpus}", strconv.Itoa(w.dpuCount))
	if w.namesDPUs = strings.Contains(strings.Join(w.command, " "), "{dpus}"); w.namesDPUs && w.dpuCount == 0 {
		keys.Reject("command", "has {dpus}, and workload.dpus is not set", "set it, as in dpus = 64")
		return
	}
	for i, word := range w.command {
		w.command[i] = sizes.Replace(word)
	}
	var unfit *unfitness
	if w.binary, unfit = inspect(w.command[0], keys.Origin("command").File); unfit != nil {
		keys.Reject("command", unfit.complaint, unfit.remedy)
		return
	}
	keys.AddInput(w.binary.path)
	w.scenarioFolder = filepath.Dir(keys.Origin("command").File)
	w.inputs = w.findInputs(keys)
	if w.computing != measured {
		keys.Unused("unless computing is measured", "measured_from")
	}
	w.checkDPUs(keys, p)
	if w.computing != counted {
		keys.Unused("unless computing is counted", "block_time")
	} else if !w.binary.counts {
		keys.Reject("compute", "cannot be counted, since the program does not count its basic blocks", "rebuild it with the wrappers of `hpcsim sdk`, or use measured or none")
	}
	w.chooseProcesses(keys, p.Job.Ranks())
}

func (w *workload) chooseProcesses(keys *settings.Table, ranks int) {
	b := w.binary
	w.shares = b.rebuilt && (w.processes == "one" || w.processes == "auto" && b.needsOwnProcess == "")
	switch {
	case w.processes == "one" && !b.rebuilt:
		keys.Reject("processes", "cannot be one for a binary as it is", "rebuild the program with the wrappers of `hpcsim sdk`")
	case w.shares || ranks <= maxProcesses:
	case b.rebuilt && w.processes == "auto":
		keys.Reject("command", "needs a process for each rank, since "+b.needsOwnProcess+", and the limit is "+strconv.Itoa(maxProcesses),
			`use fewer ranks, or set processes = "one" if the ranks can share that`)
	default:
		keys.Reject("command", "would need "+strconv.Itoa(ranks)+" processes, and the limit is "+strconv.Itoa(maxProcesses),
			"use fewer ranks, or rebuild the program with the wrappers of `hpcsim sdk`, so that they share one")
	}
}

// Memory counts ranks that have a few messages each under way. What the program allocates cannot be known beforehand.
func (w *workload) Memory(p *platform.Platform) sim.Bytes {
	const proxy, guest, process = 6 * sim.KiB, 5 * sim.KiB, 400 * sim.KiB
	if w.shares {
		return workloads.MemoryOfJob(p, proxy+guest+w.binary.globals)
	}
	return workloads.MemoryOfJob(p, proxy+process)
}
