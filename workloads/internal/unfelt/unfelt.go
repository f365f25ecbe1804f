// Package unfelt groups the keys outside [workload] that only some workloads feel. A workload lists those that it
// cannot feel in its method Unfelt, and a scenario that sets one gets a note. A key that ends in a dot is a whole table.
package unfelt

import (
	"slices"

	"hpcsim/internal/base/device"
)

// The groups of keys.
var (
	Storage  = []string{"machine.storage."}
	Tiers    = []string{"machine.memory."}
	Devices  = append(device.KeyPrefixes(), "model.gpu_transfers")
	Compute  = []string{"machine.compute_speed"}
	CPU      = []string{"machine.cpu."}
	Messages = []string{
		"machine.send_overhead", "machine.receive_overhead", "machine.local_overhead", "machine.eager_limit", "machine.eager_copy_bandwidth",
		"machine.handshake_overhead", "machine.rendezvous_overhead", "machine.packet_size",
	}
	Alltoall    = []string{"machine.direct_alltoall"}
	NodeAware   = []string{"machine.node_aware_limit"}
	Collectives = append([]string{"machine.reduce_bandwidth", "machine.hardware_collectives", "machine.combine_latency", "machine.collective_bandwidth"}, NodeAware...)
)

// Besides returns the keys that no plain MPI program feels, and some more.
func Besides(more ...[]string) []string {
	return slices.Concat(append(more, Storage, Tiers, Devices, CPU)...)
}

// OnGPUs returns the keys that a workload does not feel if its ranks only drive GPUs.
func OnGPUs() []string {
	return slices.Concat(Storage, Tiers, Compute, CPU, Messages, Alltoall, Collectives,
		[]string{device.DPU.KeyPrefix(), "machine.library", "machine.memory_latency", "machine.memory_bandwidth", "model.collectives", "noise."})
}
