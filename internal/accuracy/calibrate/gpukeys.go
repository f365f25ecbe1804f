package calibrate

import (
	"fmt"
	"slices"

	"hpcsim/analysis"
	"hpcsim/sim"
)

// A gpuNeed is a kind of row, without which a key of the GPUs is not fitted.
type gpuNeed string

const (
	anyCall       gpuNeed = "any run on GPUs"
	withinNode    gpuNeed = "a run with several GPUs of a node"
	oneNode       gpuNeed = "a run on one node"
	twoJobs       gpuNeed = "short calls of two jobs or operations"
	acrossNodes   gpuNeed = "a run on several nodes"
	ringAcross    gpuNeed = "a collective other than alltoall on several nodes"
	treeAcross    gpuNeed = "an allreduce on more than two nodes"
	sendingAcross gpuNeed = "an alltoall or a sendrecv on several nodes"
)

// gpuKeys are all the keys of GPUs that are fitted, beside the bandwidths of the links. Of two that cannot be told apart, the earlier is.
var gpuKeys = []struct {
	name  string
	needs gpuNeed
	// usual is where the key starts on a machine that had no GPUs. The latencies are those that NCCL's rule expects.
	usual        string
	isRefinement bool
}{
	{"gpu.nccl.ll_local_latency", oneNode, "0.6 us", false},
	{"gpu.nccl.ll_network_latency", acrossNodes, "2.7 us", false},
	{"gpu.nccl.simple_local_latency", oneNode, "3.4 us", false},
	{"gpu.nccl.simple_network_latency", acrossNodes, "14 us", false},
	{"gpu.nccl.ll128_local_latency", oneNode, "1.9 us", false},
	{"gpu.nccl.ll128_network_latency", ringAcross, "4 us", false},
	{"gpu.nccl.launch_overhead", twoJobs, "6.6 us", false},
	{"gpu.nccl.peer_overhead", sendingAcross, "", false},
	{"gpu.nccl.send_bandwidth", sendingAcross, "", true},
	{"gpu.nccl.ll_bandwidth", ringAcross, "", true},
	{"gpu.nccl.tree_efficiency", treeAcross, "", true},
	{"gpu.nccl.rendezvous_latency", acrossNodes, "", true},
	{"gpu.nccl.refill_gap", ringAcross, "", true},
	{"gpu.nccl.ll_refill_gap", ringAcross, "", true},
	{"gpu.nccl.short_overhead", sendingAcross, "", true},
}

// isGPURefinement is false for a bandwidth that the machine already limits, since that may hide all the others.
func isGPURefinement(k knob) bool {
	for _, key := range gpuKeys {
		if key.name == k.name {
			return key.isRefinement && !(k.keys[0].isRate() && k.start != 0)
		}
	}
	return false
}

func (m *model) usesGPUs(r run) bool { return isOnGPUs(m.measurements[r.rows[0]]) }

// gpuRows returns the kinds of row that the measurements have.
func (m *model) gpuRows() map[gpuNeed]bool {
	const short = 64 << 10
	has, jobs := map[gpuNeed]bool{}, map[string]bool{}
	for _, r := range m.runs {
		if m.usesGPUs(r) && !m.spare[r.rows[0]] {
			op, _, _ := r.point.Value("workload.op")
			job := r.point.Platform.Job
			nodes, sends := len(job.Nodes()), op == "alltoall" || r.point.Kind.Name == "sendrecv"
			if size, _, _ := r.point.Value("workload.size"); units["size"].parse(size) <= short {
				jobs[fmt.Sprint(op, nodes, job.Ranks())] = true
			}
			for need, met := range map[gpuNeed]bool{
				anyCall: true, twoJobs: len(jobs) > 1, oneNode: nodes == 1, withinNode: job.Ranks() > nodes, acrossNodes: nodes > 1,
				ringAcross: nodes > 1 && !sends, treeAcross: nodes > 2 && op == "allreduce", sendingAcross: nodes > 1 && sends,
			} {
				has[need] = has[need] || met
			}
		}
	}
	return has
}

// fabricKey is the bandwidth between the GPUs of a node.
func (m *model) fabricKey() string {
	if fabric, _, _ := m.runs[0].point.Value("machine.gpu.fabric"); fabric == "pcie" {
		return "gpu.pcie_bandwidth"
	}
	return "gpu.link_bandwidth"
}

// fabricNeeds lets runs on several nodes move only a bandwidth that was guessed. They would bend it to make up for the network.
func (m *model) fabricNeeds() gpuNeed {
	if byKey(m.equipment)["machine."+m.fabricKey()] != "" {
		return withinNode
	}
	return oneNode
}

// interfaceKey is the bandwidth from a GPU to the network. The interface and the way to it are in a row, so that only the narrower shows.
func (m *model) interfaceKey() string {
	const pcieKey = "gpu.pcie_bandwidth"
	written, _, _ := m.runs[0].point.Value("machine." + pcieKey)
	pcie, injection := units["rate"].parse(written), float64(m.runs[0].point.Platform.Spec.InjectionBandwidth)
	switch {
	case m.fabricKey() == pcieKey || sim.Rate(pcie) == sim.Unlimited:
		return "injection_bandwidth"
	case pcie < injection && m.interfaceRate(nil) < injection:
		return pcieKey
	}
	return "injection_bandwidth+" + pcieKey
}

// interfaceRate returns the most that an interface carried in some rows on GPUs, or in all if that is nil.
func (m *model) interfaceRate(rows []int) (rate float64) {
	for row, measured := range m.measurements {
		if r := m.runs[m.runOf[row]]; isOnGPUs(measured) && measured.Metrics[0] != "bandwidth_Bps" && (rows == nil || slices.Contains(rows, row)) {
			op, _, _ := r.point.Value("workload.op")
			size, _, _ := r.point.Value("workload.size")
			p := r.point.Platform
			used := max(1, p.Spec.Interfaces*p.Job.RanksPerNode()/p.GPUs.PerNode())
			rate = max(rate, rateOutOfNode(op, p.Job.Ranks(), p.Job.RanksPerNode(), units["size"].parse(size), measured.Value)/float64(used))
		}
	}
	return rate
}

// gpuKeyNames are usualKeys for rows on GPUs. If MPI's rows fit the interfaces, those on GPUs fit only the way to them.
func (m *model) gpuKeyNames(mpiFitsInterfaces bool) (names []string) {
	has := m.gpuRows()
	if has[m.fabricNeeds()] {
		names = append(names, m.fabricKey())
	}
	if host, _, _ := m.runs[0].point.Value("machine.gpu.host_bandwidth"); has[oneNode] && sim.Rate(units["rate"].parse(host)) != sim.Unlimited {
		names = append(names, "gpu.host_bandwidth")
	}
	if has[acrossNodes] && mpiFitsInterfaces {
		names = append(names, "gpu.pcie_bandwidth")
	} else if has[acrossNodes] {
		names = append(names, m.interfaceKey())
	}
	for _, key := range gpuKeys {
		if has[key.needs] {
			names = append(names, key.name)
		}
	}
	return names
}

// gpuKeysBeyond returns the keys that no row on GPUs bears on, with the run that would.
func (m *model) gpuKeysBeyond() (beyond []Key) {
	has := m.gpuRows()
	add := func(name string, needs gpuNeed) {
		if value, _, _ := m.runs[0].point.Value("machine." + name); has[anyCall] && !has[needs] {
			beyond = append(beyond, Key{Name: "machine." + name, Start: value, Value: value, Undetermined: "it takes " + string(needs)})
		}
	}
	add(m.fabricKey(), m.fabricNeeds())
	for _, key := range gpuKeys {
		add(key.name, key.needs)
	}
	return beyond
}

// seedGPUs starts the interfaces no slower than they were measured to be, and not without a limit.
// NCCL's rule chooses by that bandwidth, so slopes from far away would be those of other algorithms.
func (f *fitting) seedGPUs(s setting) setting {
	if rate := f.interfaceRate(f.training); rate > 0 {
		if i := f.knobNamed(f.interfaceKey()); i >= 0 && (s[i] == 0 || s[i] > f.knobs[i].placeOf(rate)) {
			s = s.with(i, f.knobs[i].placeOf(rate))
		}
	}
	return s
}

// gpuNotes say what the starting machine lacks to describe the rows on GPUs.
func (m *model) gpuNotes() (notes []string) {
	written, _, limited := m.runs[0].point.Value("machine.link_bandwidth")
	if rate, link := m.interfaceRate(nil), units["rate"].parse(written); limited && link > 0 && rate > link {
		notes = append(notes, fmt.Sprintf("the GPUs sent %s through each interface, which is more than the network's links carry; raise machine.link_bandwidth or machine.interfaces",
			analysis.Quantity("bandwidth_Bps", rate)))
	}
	return notes
}

// gpuCaveat ends the line of validation of a machine whose GPUs were measured on one node only.
func (m *model) gpuCaveat() string {
	if has := m.gpuRows(); has[anyCall] && !has[acrossNodes] {
		return "; its GPUs were not measured between nodes"
	}
	return ""
}
