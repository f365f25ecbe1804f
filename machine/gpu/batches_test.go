package gpu_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/internal/testutil/testheavy"
	"hpcsim/machine/gpu"
	"hpcsim/sim"
)

// The fewest batches that a budget can give are set against every chunk alone. The manual gives what -whole -v prints.
func TestErrorOfBatches(t *testing.T) {
	type batchCase struct {
		preset         string
		nodes, perNode int
		call           gpu.Call
	}
	call := func(op gpu.Op, size sim.Bytes, algorithm, protocol string) gpu.Call {
		return gpu.Call{Op: op, Size: size, Algorithm: algorithm, Protocol: protocol}
	}
	cases := []batchCase{
		{"alps", 8, 4, call(gpu.Allreduce, 256*sim.MiB, "tree", "")},
		{"alps", 16, 4, call(gpu.Allreduce, sim.MiB, "ring", "ll")},
		{"polaris", 32, 4, call(gpu.Allgather, sim.KiB, "", "")},
		{"polaris", 24, 4, call(gpu.Alltoall, sim.KiB, "", "")},
		{"frontier", 8, 8, call(gpu.Reduce, 256*sim.MiB, "", "")},
	}
	if testheavy.Whole() {
		cases = append(cases, []batchCase{
			{"alps", 1, 4, call(gpu.Allreduce, 4*sim.GiB, "", "")},
			{"alps", 16, 4, call(gpu.Allreduce, 8*sim.MiB, "tree", "ll")},
			{"alps", 16, 4, call(gpu.Allreduce, sim.GiB, "ring", "")},
			{"alps", 128, 4, call(gpu.Allreduce, 512*sim.MiB, "tree", "")},
			{"polaris", 256, 4, call(gpu.Allreduce, 256*sim.MiB, "", "")},
			{"polaris", 32, 4, call(gpu.Allgather, 4*sim.MiB, "", "")},
			{"perlmutter", 48, 4, call(gpu.Alltoall, sim.MiB, "", "")},
			{"dgx-h100", 40, 8, call(gpu.Alltoall, sim.MiB, "", "")},
			{"dgx-h100", 8, 8, call(gpu.Allreduce, 256*sim.MiB, "tree", "ll128")},
			{"dgx-h100", 8, 8, call(gpu.Allreduce, sim.KiB, "ring", "")},
			{"dgx-h100", 8, 8, call(gpu.ReduceScatter, 16*sim.MiB, "", "")},
			{"dgx-h100", 8, 8, call(gpu.Broadcast, sim.GiB, "", "")},
			{"dgx-h100", 64, 1, call(gpu.Allgather, 64*sim.MiB, "", "")},
			{"summit", 16, 6, call(gpu.Allreduce, 128*sim.MiB, "", "")},
			{"frontier", 8, 8, call(gpu.Allreduce, 256*sim.MiB, "ring", "")},
		}...)
	}
	var errors []float64
	for _, c := range cases {
		under := func(budget int) float64 {
			return timeOf(t, build(t, "machine.preset = %q; job.nodes = %d; job.ranks_per_node = %d; model.gpu_transfers = %d", c.preset, c.nodes, c.perNode, budget), c.call)
		}
		errors = append(errors, math.Abs(under(1)/under(0)-1))
		assert.Less(t, errors[len(errors)-1], 0.08, c)
		t.Logf("%v: %.1f%%", c, 100*errors[len(errors)-1])
	}
	slices.Sort(errors)
	assert.Positive(t, errors[len(errors)/2], "nothing moved in batches")
	t.Logf("%d cases: median %.1f%%, worst %.1f%%", len(errors), 100*errors[len(errors)/2], 100*errors[len(errors)-1])
}
