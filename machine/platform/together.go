package platform

import (
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A sharedMachine is the network and the storage that a job shares with the others of its run.
// Only the first world or network that the job asks for gets it.
type sharedMachine struct {
	name    string
	network *machine.Network
	storage *storage.System
	taken   bool
}

func (s *sharedMachine) take() *sharedMachine {
	if s == nil || s.taken {
		return nil
	}
	s.taken = true
	return s
}

func (p *Platform) newSharedMachine() *sharedMachine {
	s := &sharedMachine{network: p.NewNetwork()}
	s.storage = storage.NewSystem(p.Storage, s.network, p.Job)
	p.Faults.ApplyToStorage(s.storage)
	return s
}

// ReadOther places one more job on the machine of those placed so far, from a table with the keys
// of [job]. On a machine with partitions it gets one of its own, and elsewhere nodes that are
// still free. It returns nil if there is a problem. Without a placed job it only checks each key
// on its own.
func ReadOther(root, keys *settings.Table, ranks int, placed []*Platform) *Platform {
	return Wants{Ranks: ranks}.ReadOther(root, keys, placed)
}

// ReadOther is the function [ReadOther] for a workload with these wants.
func (w Wants) ReadOther(root, keys *settings.Table, placed []*Platform) *Platform {
	if placed == nil {
		new(Platform).readJob(keys, w)
		return nil
	}
	other, machineKeys := *placed[0], root.Table("machine")
	other.Seed = sim.NewStream(other.Seed, "other job", len(placed)).Int64()
	job := other.readJob(keys, w)
	if job.nodes == 0 {
		keys.Reject("nodes", "is missing", "give the size of this job, as in nodes = 64")
		return nil
	}
	free := slices.Clone(machine.ComputeNodes(other.Topology))
	if _, hasDims := machineKeys.Peek("dims"); !hasDims && len(machineKeys.Table("partitions").Tables()) > 0 {
		_, kind := readKind(machineKeys)
		whole, partition := kinds[kind](machineKeys, machine.MaxNodes), kinds[kind](machineKeys, job.room())
		if partition == nil {
			return nil
		}
		needed := partition.Nodes()
		for _, p := range placed {
			needed += p.Topology.Nodes()
		}
		if needed > whole.Nodes() && !machineKeys.Given("partition") {
			keys.Reject("nodes", fmt.Sprintf("brings the jobs' partitions to %d nodes, and the machine has %d", needed, whole.Nodes()), "make the jobs smaller")
		}
		other.Topology, other.Storage, other.Faults = partition, storage.ReadConfig(machineKeys.Table("storage"), partition), other.Faults.NoiseOnly()
		other.MPI.Processor, free = other.Faults.Processor(), machine.ComputeNodes(partition)
	} else {
		for _, p := range placed {
			free = slices.DeleteFunc(free, func(node int) bool { _, taken := slices.BinarySearch(p.Job.Nodes(), node); return taken })
		}
		if job.nodes > len(free) {
			keys.Reject(keys.FirstGiven("nodes", "ranks"), fmt.Sprintf("needs %d nodes, and the jobs before it leave %d", job.nodes, len(free)), "make this job smaller, or set a smaller job.nodes")
			return nil
		}
	}
	other.Job = job.place(other.Topology, free)
	if !root.OK() {
		return nil
	}
	return &other
}

// Together returns copies of the platforms of several jobs, whose first runs are on one idle
// machine and one engine. Names are for messages.
func Together(jobs []*Platform, names []string) (*sim.Engine, []*Platform) {
	first := jobs[0].newSharedMachine()
	first.network.Share()
	var copies []*Platform
	for i, job := range jobs {
		p := *job
		p.shared = &sharedMachine{name: names[i], network: first.network}
		switch {
		case i == 0:
			p.shared = first
		case p.Topology == jobs[0].Topology:
			p.shared.storage = first.storage.ForJob(p.Job)
		default:
			p.shared.network = first.network.Beside(p.Topology, p.Seed)
			p.shared.storage = storage.NewSystem(p.Storage, p.shared.network, p.Job)
			p.shared.storage.ShareFilesystem(first.storage)
		}
		copies = append(copies, &p)
	}
	return first.network.Engine(), copies
}
