package platform

import (
	"fmt"
	"strings"

	"hpcsim/machine"
	"hpcsim/machine/internal/ranklist"
	"hpcsim/sim/settings"
)

// jobSettings is the [job] table. Nodes and request.Ranks are 0 if its size is left to the machine.
type jobSettings struct {
	keys    *settings.Table
	nodes   int
	request machine.JobRequest
	list    *ranklist.List // nil unless the ranks go where the user lists them
}

func (p *Platform) readJob(keys *settings.Table, wants Wants) jobSettings {
	nodes := settings.Int("nodes", "nodes of the job; by default the whole machine, or its default partition").AtLeast(1).AtMost(machine.MaxNodes).Read(keys)
	list := ranklist.Read(keys)
	request := machine.JobRequest{
		Ranks:        settings.Int("ranks", "ranks of the job, instead of `nodes`").AtLeast(1).AtMost(machine.MaxRanks).Read(keys),
		RanksPerNode: settings.Int("ranks_per_node", "ranks on each node; a workload on GPUs has one for each by default").Default(1).AtLeast(1).AtMost(machine.MaxRanks).Read(keys),
		Mapping:      normaliseMapping(settings.Text("mapping", "order of the ranks: block, cyclic, random, letters such as TABCDE, the last varying fastest, or listed, the default if there is a list").Default("block").Read(keys)),
		Scattered:    settings.Choice("allocation", "which of the machine's nodes the job gets", "contiguous", "random").Default("contiguous").Read(keys) == "random",
		Seed:         p.Seed,
	}
	if wants.GPUs && p.GPUs != nil && !keys.Given("ranks_per_node") {
		request.RanksPerNode = p.GPUs.PerNode()
	}
	if nodes == 0 && request.Ranks == 0 {
		request.Ranks = wants.Ranks
	}
	givesSize := nodes == 0 && request.Ranks == 0 && list != nil && list.Ranks() > 0
	if givesSize {
		request.Ranks = list.Ranks()
	}
	list = listInUse(keys, list, request.Mapping, givesSize)
	if threads := p.Spec.HardwareThreads; threads > 0 && request.RanksPerNode > threads {
		keys.Reject("ranks_per_node", fmt.Sprintf("cannot be %d: a node has %d hardware threads", request.RanksPerNode, threads),
			fmt.Sprintf("use at most %d, on more nodes", threads))
	}
	if nodes > 0 && request.Ranks > 0 && request.Nodes() != nodes {
		keys.Reject("ranks", fmt.Sprintf("needs %d nodes at %d a node, and `job.nodes` is %d", request.Nodes(), request.RanksPerNode, nodes),
			"give either nodes or ranks, and set ranks_per_node")
	}
	if request.Ranks > 0 {
		nodes = request.Nodes()
	}
	return jobSettings{keys, nodes, request, list}
}

// room returns how many nodes the job's partition needs, or 0 if its size is left to the machine.
func (j jobSettings) room() int { return max(j.nodes, j.list.Block()) }

const listed machine.Mapping = "listed"

// listInUse lets another mapping win over a list, so that a sweep can compare the two.
func listInUse(keys *settings.Table, list *ranklist.List, mapping machine.Mapping, givesSize bool) *ranklist.List {
	switch {
	case keys.Given("mapping") && mapping != listed:
		if !givesSize {
			keys.Unused(`unless job.mapping is "listed"`, "mapping_file", "rank_nodes")
		}
		return nil
	case list != nil && list.NamesNodes():
		keys.Unused("where the nodes are listed", "allocation")
	case list == nil && mapping == listed && keys.OK():
		keys.Reject("mapping", `is "listed", and there is no list`, "name a file in job.mapping_file, or give each rank's node, as in rank_nodes = [0, 2, 1, 3]")
	}
	return list
}

func normaliseMapping(text string) machine.Mapping {
	switch word := machine.Mapping(strings.ToLower(strings.TrimSpace(text))); word {
	case machine.Block, machine.Cyclic, machine.RandomMapping, listed:
		return word
	}
	return machine.Mapping(strings.ToUpper(strings.TrimSpace(text)))
}

func (j jobSettings) place(topology machine.Topology, free []int) *machine.Job {
	j.request.Available = free
	available := len(free)
	if j.nodes == 0 {
		j.nodes = available
	}
	sizeKey := "nodes"
	if j.request.Ranks > 0 {
		sizeKey = "ranks"
	} else {
		j.request.Ranks = j.nodes * j.request.RanksPerNode
	}
	if j.list != nil && j.request.Ranks <= machine.MaxRanks {
		return j.list.Place(topology, j.request)
	}
	if j.nodes > available {
		j.keys.Reject(sizeKey, fmt.Sprintf("needs %d nodes, and the machine or its partition has %d", j.nodes, available),
			fmt.Sprintf("use at most %d nodes, which hold %d ranks at %d a node; or more ranks_per_node, or a larger machine", available, available*j.request.RanksPerNode, j.request.RanksPerNode))
		return nil
	}
	if j.request.Ranks > machine.MaxRanks {
		j.keys.Reject("ranks_per_node", fmt.Sprintf("makes %d ranks, and the limit is %d", j.request.Ranks, machine.MaxRanks), "use fewer nodes or fewer ranks a node")
		return nil
	}
	job, err := machine.NewJob(topology, j.request)
	if err != nil {
		j.keys.Reject("mapping", fmt.Sprintf("cannot be %q: %v", j.request.Mapping, err), "use block, cyclic or random, or on a torus each dimension's letter and T once; a file goes in job.mapping_file")
	}
	return job
}
