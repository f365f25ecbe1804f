package program

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/internal/input/sdk"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const giveDPUs = `use machine.preset = "upmem", or give each node some, as in machine.pim.dpu_ranks = 4`

// checkDPUs checks that the program and the machine suit each other, and finds the program's kernels.
func (w *workload) checkDPUs(keys *settings.Table, p *platform.Platform) {
	config := cmp.Or(p.PIM, p.NodeDPUs)
	w.kernelFiles = &kernelFiles{hostFolder: filepath.Dir(w.binary.path), scenarioFolder: w.scenarioFolder}
	switch {
	case config == nil && w.binary.usesDPUs:
		keys.Reject("command", "names a program that uses DPUs, and the machine has none", giveDPUs)
	case config == nil:
		keys.Unused("on a machine without DPUs", "dpus")
	case w.dpuCount > config.DPUs():
		keys.Reject("dpus", fmt.Sprintf("cannot be %d: the machine has %d", w.dpuCount, config.DPUs()), "use fewer, or more dpu_ranks")
	case w.binary.usesMPI && !w.binary.usesDPUs && !p.HasNetwork():
		keys.Reject("command", "names an MPI program that uses no DPUs, and the machine is a PIM server", `use a preset with a network, such as "cluster"`)
	case w.binary.usesDPUs && w.processes == "one":
		keys.Reject("processes", "cannot be one for a program that uses DPUs", "remove it")
	case w.binary.usesDPUs:
		w.inputs = append(w.inputs, w.kernelFiles.foresee(w.binary.path)...)
		for _, path := range w.kernelFiles.known {
			keys.AddInput(path)
		}
	}
}

// forDPUs adds what a host needs to its libraries and its environment.
func (w *workload) forDPUs(built sdk.Runtime, preloads, environment []string) (_, _ []string) {
	if !w.binary.usesDPUs {
		return preloads, environment
	} else if os.Getenv("OMP_WAIT_POLICY") == "" {
		environment = append(environment, "OMP_WAIT_POLICY=passive") // time stands still for a thread that spins
	}
	return append(preloads, built.DPUs()), environment
}

// A dpuRun is what the hosts of a run share.
type dpuRun struct {
	config      *pim.Config // nil on a machine without DPUs
	cluster     *pim.Cluster
	nodes       int
	hostSpeed   float64
	inNetwork   bool
	inOwnFolder bool
	kernels     []kernel

	askedForAll bool
	launches    int
	// slowest adds up the counters of the slowest DPU of each rank's launches.
	slowest pim.Counters
	// ranksUsed is by node. mostDPUs, at one time, and ownTime are by MPI rank. That is time in which a host's threads computed or slept.
	ranksUsed map[int][]int
	mostDPUs  map[int]int
	ownTime   map[int]sim.Time
	// firstErrors has the cause of the first error of each kind that libdpu returned.
	firstErrors map[pim.Status]string
}

func newDPURun(ctx context.Context, p *platform.Platform, engine *sim.Engine, place *workplace) *dpuRun {
	config := cmp.Or(p.PIM, p.NodeDPUs)
	return &dpuRun{
		config: config, cluster: pim.NewCluster(ctx, engine, config), nodes: len(p.Job.Nodes()), hostSpeed: cmp.Or(p.MPI.ComputeSpeed, 1), inNetwork: p.HasNetwork(), inOwnFolder: place.folder != "",
		ranksUsed: map[int][]int{}, mostDPUs: map[int]int{}, ownTime: map[int]sim.Time{}, firstErrors: map[pim.Status]string{},
	}
}

func (r *dpuRun) noteError(status pim.Status, cause string) {
	r.firstErrors[status] = cmp.Or(r.firstErrors[status], cause)
}

func (r *dpuRun) noteHolding(p *proxy, ranks []int, dpus int) {
	node := p.c.NodeOf(p.c.Rank())
	r.ranksUsed[node] = slices.Compact(slices.Sorted(slices.Values(append(r.ranksUsed[node], ranks...))))
	r.mostDPUs[p.c.Rank()] = max(r.mostDPUs[p.c.Rank()], dpus)
}

// noteLaunch counts one that was just queued, and its cycles when it is over.
func (t *dpuThread) noteLaunch(set pim.Set) {
	run := t.host.dpus
	run.launches++
	private.Of(t.driver).AfterLaunch(set, func(c pim.Counters, err error) {
		run.slowest.Cycles, run.slowest.Instructions, run.slowest.DMACycles = run.slowest.Cycles+c.Cycles, run.slowest.Instructions+c.Instructions, run.slowest.DMACycles+c.DMACycles
		if err != nil {
			run.noteError(pim.ErrFault, causeOf(pim.ErrFault, err))
		}
	})
}

// describeDPUs gives the phases of the host that spent longest in libdpu, and the energy of all.
func (r *run) describeDPUs(result *workloads.Result) {
	var longest *dpuHost
	for i := range r.proxies {
		if d := r.proxies[i].dpuHost; d != nil && (longest == nil || d.main.driver.Times().Total() > longest.main.driver.Times().Total()) {
			longest = d
		}
	}
	if longest == nil {
		return
	}
	m, run, times := result.Metrics, r.dpus, longest.main.driver.Times()
	m["alloc_s"], m["load_s"], m["write_s"] = times.Alloc.Seconds(), times.Load.Seconds(), times.Write.Seconds()
	m["kernel_s"], m["read_s"], m["free_s"] = times.Kernel.Seconds(), times.Read.Seconds(), times.Free.Seconds()
	rest := max(r.elapsed-times.Total(), 0).Seconds()
	if !r.usedMPI {
		m["compute_s"], m["communication_s"] = rest, 0
	} else {
		m["io_s"] = min(m["io_s"], rest)
		m["compute_s"] = min(m["compute_s"]+max(run.ownTime[longest.c.Rank()], 0).Seconds(), rest-m["io_s"])
		m["communication_s"] = rest - m["io_s"] - m["compute_s"]
	}
	m["launches"], m["dpus"], m["energy_J"] = float64(run.launches), 0, 0
	for _, dpus := range run.mostDPUs {
		m["dpus"] += float64(dpus)
	}
	for _, node := range sortedKeys(run.ranksUsed) {
		m["energy_J"] += private.Of(longest.main.driver).Power(run.ranksUsed[node]) * r.elapsed.Seconds()
	}
	m["all_dimms_energy_J"] = run.config.Energy(pim.AllDPUs, r.elapsed) * float64(run.nodes)
	if cycles := float64(run.slowest.Cycles); cycles > 0 {
		m["pipeline_share"], m["dma_share"] = float64(run.slowest.Instructions)/cycles, float64(run.slowest.DMACycles)/cycles
	}
	nameDPULimit(result)
	for _, status := range sortedKeys(run.firstErrors) {
		result.Notes = append(result.Notes, fmt.Sprintf("the host went on after %s: %s", status, settings.Printable(run.firstErrors[status])))
	}
	if r.dpuCount > 0 && !run.askedForAll && !r.namesDPUs {
		result.Notes = append(result.Notes, "workload.dpus had no effect, since the host never asks for DPU_ALLOCATE_ALL and its command has no {dpus}")
	}
}

// nameDPULimit names the longest phase, unless that is the network's.
func nameDPULimit(result *workloads.Result) {
	const saturated = 0.8
	m, kernel := result.Metrics, "waiting tasklets"
	if m["pipeline_share"] >= max(saturated, m["dma_share"]) {
		kernel = "pipeline"
	} else if m["dma_share"] >= saturated {
		kernel = "DMA engine"
	}
	longest := m["communication_s"] + m["io_s"]
	for _, phase := range []struct {
		limit   string
		seconds float64
	}{{"compute", m["compute_s"]}, {"setting up DPUs", m["alloc_s"] + m["load_s"] + m["free_s"]}, {"host transfers", m["write_s"] + m["read_s"]}, {kernel, m["kernel_s"]}} {
		if phase.seconds > longest {
			longest = phase.seconds
			result.NameLimit(phase.limit, phase.limit)
		}
	}
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
