package traffic

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/workloads/internal/unfelt"
)

func (f *flows) Unfelt() []string {
	ranks := []string{"job.mapping", "job.ranks_per_node", "noise."}
	keys := unfelt.Besides(unfelt.Compute, unfelt.Collectives, unfelt.Alltoall, unfelt.Messages, ranks)
	if !f.atLoad {
		return keys
	}
	// A packet is then the usual size of a message.
	return slices.DeleteFunc(keys, func(key string) bool { return key == "machine.packet_size" })
}

func (*pingPong) Unfelt() []string {
	return unfelt.Besides(unfelt.Compute, unfelt.Collectives, unfelt.Alltoall)
}

func (*stream) Unfelt() []string {
	return unfelt.Besides(unfelt.Compute, unfelt.Collectives, unfelt.Alltoall)
}

func (*halo) Unfelt() []string { return unfelt.Besides(unfelt.Collectives, unfelt.Alltoall) }

func (w *collective) Unfelt() []string {
	keys := unfelt.Besides(unfelt.Compute)
	if w.Algorithm != mpi.Auto || w.Op != mpi.OpAlltoall {
		keys = append(keys, unfelt.Alltoall...)
	}
	if w.Algorithm != mpi.Auto || !slices.Contains(w.Op.Algorithms(), mpi.NodeAware) {
		keys = append(keys, unfelt.NodeAware...)
	}
	return keys
}
