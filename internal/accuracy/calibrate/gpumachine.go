package calibrate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcsim/internal/base/excerpt"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// fittingTransfers is model.gpu_transfers during a fit, unless the user gives it.
const fittingTransfers = 2000

// gpuOverrides is overridesFor for a row on GPUs. A log of nccl-tests has already taken in the user's keys of the workload.
func gpuOverrides(m Measurement, given []string) []string {
	overrides := layered(given, m.Overrides)
	if m.gpu != nil {
		overrides = slices.Concat(slices.DeleteFunc(overrides, isOfWorkload), slices.DeleteFunc(slices.Clone(m.Overrides), func(o string) bool { return !isOfWorkload(o) }))
	}
	return slices.Concat([]string{fmt.Sprint("model.gpu_transfers=", fittingTransfers), "workload.iterations=1"}, overrides)
}

func isOfWorkload(override string) bool { return strings.HasPrefix(override, "workload.") }

// A gpuFamily is what is assumed of GPUs from their name.
type gpuFamily struct {
	names *regexp.Regexp
	keys  string
}

// The first family of each list that matches counts.
var (
	gpuGenerations = []gpuFamily{
		{regexp.MustCompile(`\bG?[HB]\d+\b`), "nccl.generation=hopper"}, {regexp.MustCompile(`\b([PV]100|T4)`), "nccl.generation=volta"},
	}
	gpuFabrics = []gpuFamily{
		{regexp.MustCompile(`(?i)PCIe|GeForce|RTX|\b(T4|L4|L40S?|A10G?|A[34]0)\b`), "fabric=pcie, pcie_bandwidth=20 GB/s"},
		{regexp.MustCompile(`\bG?[HB]\d+\b`), "fabric=switch, link_bandwidth=360 GB/s"},
		{regexp.MustCompile(`\b[PV]100`), "fabric=switch, link_bandwidth=120 GB/s"},
		{regexp.MustCompile(``), "fabric=switch, link_bandwidth=230 GB/s"},
	}
)

// A gpuSurvey is what the measurements say of a node.
type gpuSurvey struct {
	// count is the most GPUs that were used, as they were for fullest.
	count   int
	fullest Measurement
	names   []string
	// nodeRate is the most that a node sent to others in a long call, or 0.
	nodeRate   float64
	spansNodes bool
}

// countIn returns 0 for what is not a count.
func countIn(text string) int {
	count, _ := sim.ParseCount(text)
	return count
}

func surveyGPUs(measurements []Measurement, given []string) (s gpuSurvey) {
	const long = 1e-3
	for _, m := range measurements {
		if !isOnGPUs(m) {
			continue
		}
		keys := byKey(layered(given, m.Overrides))
		perNode := countIn(keys["job.ranks_per_node"])
		busy, ranks := perNode, cmp.Or(countIn(keys["job.ranks"]), countIn(keys["job.nodes"])*perNode)
		if m.gpu != nil {
			if busy = m.gpu.Busy; m.gpu.name != "" && !slices.Contains(s.names, m.gpu.name) {
				s.names = append(s.names, m.gpu.name)
			}
		}
		if busy > s.count {
			s.count, s.fullest = busy, m
		}
		if s.spansNodes = s.spansNodes || ranks > perNode; m.Metrics[0] != "bandwidth_Bps" && m.Value >= long && perNode > 0 {
			s.nodeRate = max(s.nodeRate, float64(busy/perNode)*rateOutOfNode(keys["workload.op"], ranks, perNode, units["size"].parse(keys["workload.size"]), m.Value))
		}
	}
	return s
}

// equip returns the keys that give the starting machine the GPUs and interfaces of the measurements, if it has none.
func (m *model) equip(data *Data, given []string) (added []string, err error) {
	s, name := surveyGPUs(data.Measurements, given), ""
	note := func(format string, args ...any) { data.Notes = append(data.Notes, fmt.Sprintf(format, args...)) }
	if s.count == 0 {
		return nil, nil
	} else if len(s.names) > 0 {
		name = s.names[0]
	}
	if len(s.names) > 1 {
		note("the logs are of different GPUs, such as %s and %s, to which one machine is fitted", excerpt.Of(name), excerpt.Of(s.names[1]))
	}
	isGiven := func(override string) bool { return byKey(given)[keyOf(override)] != "" }
	ofNetwork := slices.DeleteFunc(slices.Clone(given), func(o string) bool { return !strings.HasPrefix(o, "machine.") || isOfGPUs(o) })
	start, err := m.prepare(append(ofNetwork, "workload.kind=collective", "job.nodes=1"))
	if err != nil {
		return nil, blameRow(err, s.fullest)
	}
	if _, written := start.Written("machine.interfaces"); !written && s.spansNodes && s.count > 1 {
		added = append(added, fmt.Sprint("machine.interfaces=", likelyInterfaces(s.count, s.nodeRate)))
		note("the measurements do not give a node's network interfaces, which are taken to be %d; add machine.interfaces=N if not", likelyInterfaces(s.count, s.nodeRate))
	}
	own, _, _ := start.Value("machine.gpu.name")
	switch gpus := start.Platform.GPUs; {
	case gpus == nil:
		added = append(added, slices.DeleteFunc(assumedGPUs(s.count, name, isGiven), isGiven)...)
		note("the machine had no GPUs, so it gets those of the measurements, with their wiring assumed; kernels take no time until you give machine.gpu.flops and memory_bandwidth")
	case gpus.PerNode() < s.count && !isGiven("machine.gpu.count"):
		return nil, settings.Problems{{
			Origin: s.fullest.Origin, Message: fmt.Sprintf("this run used %d GPUs of a node, and the machine to start from has %v", s.count, gpus),
			Remedy: "name a machine more like yours with --machine, or leave that out to take the GPUs from the measurements",
		}}
	case name != "" && !strings.Contains(name, own):
		note("the logs are of %s, and the machine keeps the flops, memory and wiring of its %v", excerpt.Of(name), gpus)
	}
	return added, nil
}

func assumedGPUs(count int, name string, isGiven func(override string) bool) (keys []string) {
	const longestName = 60
	keys = append(keys, fmt.Sprint("machine.gpu.count=", count))
	if name = strings.TrimSpace(unusualInName.ReplaceAllString(strings.TrimPrefix(name, "NVIDIA "), " ")); name != "" {
		keys = append(keys, `machine.gpu.name="`+name[:min(len(name), longestName)]+`"`)
	}
	for _, families := range [][]gpuFamily{gpuGenerations, gpuFabrics} {
		if i := slices.IndexFunc(families, func(f gpuFamily) bool { return f.names.MatchString(name) }); i >= 0 {
			more := strings.Split("machine.gpu."+strings.ReplaceAll(families[i].keys, ", ", ",machine.gpu."), ",")
			if !isGiven(more[0]) { // the others may not go with the user's choice
				keys = append(keys, more...)
			}
		}
	}
	for _, key := range gpuKeys {
		if key.usual != "" {
			keys = append(keys, "machine."+key.name+"="+key.usual)
		}
	}
	return keys
}

var unusualInName = regexp.MustCompile(`[^\w .()/-]+`)

func isOfGPUs(override string) bool { return strings.HasPrefix(override, "machine.gpu.") }

// likelyInterfaces is one for each GPU, or fewer if each would then carry less than a link of 100 Gb/s does.
func likelyInterfaces(gpus int, nodeRate float64) int {
	const slowest, most = 9e9, 8
	interfaces := min(gpus, most)
	for interfaces > 1 && (gpus%interfaces != 0 || nodeRate > 0 && nodeRate/float64(interfaces) < slowest) {
		interfaces--
	}
	return interfaces
}

// rateOutOfNode returns the least that a node sent in a second, during a call with some bytes for each rank or pair.
func rateOutOfNode(op string, ranks, perNode int, bytes, seconds float64) float64 {
	others := float64(ranks - perNode)
	switch {
	case others <= 0:
		return 0
	case op == "allreduce":
		bytes *= 2 * others / float64(ranks)
	case op == "alltoall":
		bytes *= others * float64(perNode)
	case op == "allgather" || op == "reduce-scatter":
		bytes *= others
	}
	return bytes / seconds
}
