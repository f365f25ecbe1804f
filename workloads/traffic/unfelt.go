package traffic

import (
	"hpcsim/machine/mpi"
	"hpcsim/workloads/internal/unfelt"
)

func (*flows) Unfelt() []string {
	ranks := []string{"job.mapping", "job.ranks_per_node"}
	return unfelt.Besides(unfelt.Compute, unfelt.Collectives, unfelt.Alltoall, unfelt.Messages, ranks)
}

func (*pingPong) Unfelt() []string {
	return unfelt.Besides(unfelt.Compute, unfelt.Collectives, unfelt.Alltoall)
}

func (*stream) Unfelt() []string {
	return unfelt.Besides(unfelt.Compute, unfelt.Collectives, unfelt.Alltoall)
}

func (*halo) Unfelt() []string { return unfelt.Besides(unfelt.Collectives, unfelt.Alltoall) }

func (w *collective) Unfelt() []string {
	if w.Op == mpi.OpAlltoall && w.Algorithm == mpi.Auto {
		return unfelt.Besides(unfelt.Compute)
	}
	return unfelt.Besides(unfelt.Compute, unfelt.Alltoall)
}
