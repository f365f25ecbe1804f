// Package ongpus holds what the workloads whose ranks each drive a GPU have in common.
package ongpus

import (
	"errors"
	"fmt"
	"strings"

	"hpcsim/machine"
	"hpcsim/machine/gpu"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// Check rejects the key that asks for GPUs, unless each rank can have one.
func Check(keys *settings.Table, key string, p *platform.Platform) (ok bool) {
	switch {
	case p.GPUs == nil:
		keys.Reject(key, "needs GPUs, and this machine has none", fmt.Sprintf("use one of the presets %s, or give machine.gpu.count", strings.Join(presets(), ", ")))
	case p.Job.RanksPerNode() > p.GPUs.PerNode() && p.Job.Ranks() > p.GPUs.PerNode():
		keys.Reject(key, fmt.Sprintf("needs a GPU for each rank, and job.ranks_per_node is %d on nodes with %v", p.Job.RanksPerNode(), p.GPUs),
			fmt.Sprintf("use at most %d ranks a node, or leave job.ranks_per_node out", p.GPUs.PerNode()))
	default:
		return true
	}
	return false
}

func presets() (names []string) {
	for _, name := range platform.Presets() {
		if p, err := platform.Parse(fmt.Sprintf("machine.preset = %q", name)); err == nil && p.GPUs != nil {
			names = append(names, name)
		}
	}
	return names
}

// All returns the ranks of a job, in order.
func All(p *platform.Platform) []int {
	ranks := make([]int, p.Job.Ranks())
	for rank := range ranks {
		ranks[rank] = rank
	}
	return ranks
}

// Idle returns the GPUs of a job that will not run, to ask how they would run a call.
func Idle(p *platform.Platform) *gpu.Job {
	return gpu.NewJob(p.GPUs, machine.NewNetwork(new(sim.Engine), p.Topology, p.Spec, 0, p.Seed), p.Job, nil)
}

// PacketHops estimates those of some bytes between the nodes of a job.
func PacketHops(p *platform.Platform, bytes float64) float64 {
	if p.Spec.PacketSize == 0 {
		return 0
	}
	return bytes / float64(p.Spec.PacketSize) * max(cost.RoutersAtRandom(p), 1)
}

// Failure marks the error of a run as a wrong answer, if it is one.
func Failure(err error) error {
	if errors.Is(err, gpu.ErrWrongAnswer) {
		return workloads.WrongAnswer("%v", err)
	}
	return err
}
