package pim_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/mpi"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func ExampleCluster() {
	p, _ := platform.Parse(`
		machine = {preset = "mira", pim.dpu_ranks = 4}
		job = {nodes = 2, ranks_per_node = 2}`)
	double := &pim.Program{Tasklets: 1, Symbols: []pim.Symbol{pim.InWRAM[int32]("x", 1)}, Kernel: func(t *pim.Tasklet) {
		x := pim.Global[int32](t, "x")
		pim.Store(t, x, 0, pim.Add(t, x[0], x[0]))
	}}
	ctx, world := context.Background(), p.NewWorld()
	cluster := pim.NewCluster(ctx, world.Network().Engine(), p.NodeDPUs)
	err := world.Run(ctx, func(c *mpi.Comm) {
		h := cluster.Host(c.Process(), c.NodeOf(c.Rank()))
		set, err := h.Alloc(p.NodeDPUs.DPUsEach(p.Job.RanksPerNode()))
		h.Must(err)
		x := []int32{int32(c.Rank())}
		h.Must(set.Load(double))
		h.Must(set.CopyTo("x", 0, pim.Slice(x)))
		h.Must(set.Launch())
		h.Must(set.DPU(0).CopyFrom("x", 0, pim.Slice(x)))
		h.Must(set.Free())
		if sum := mpi.Reduce(c, 0, x[0], mpi.Sum[int32]()); c.Rank() == 0 {
			fmt.Println(set.Len(), "DPUs each; the sum is", sum)
		}
	})
	fmt.Println(err)
	// Output:
	// 128 DPUs each; the sum is 12
	// <nil>
}

// onNodes runs a process as a host of each of some nodes, and returns when each ended.
func onNodes(ctx context.Context, c *pim.Config, nodes []int, body func(*sim.Process, *pim.Host)) ([]sim.Time, error) {
	engine, ends := new(sim.Engine), make([]sim.Time, len(nodes))
	cluster := pim.NewCluster(ctx, engine, c)
	for i, node := range nodes {
		engine.Spawn("rank", i, func(p *sim.Process) {
			body(p, cluster.Host(p, node))
			ends[i] = p.Now()
		})
	}
	return ends, engine.Run(ctx)
}

func TestHostsShareTheChannelsOfTheirNodeOnly(t *testing.T) {
	const ms = sim.Millisecond
	ends, err := onNodes(t.Context(), server(t, timedChannels), []int{7, 7, 7, 9}, func(_ *sim.Process, h *pim.Host) {
		set, err := h.Alloc(64)
		h.Must(err)
		h.Must(set.Load(busy(9980)))
		push(h, set, 16000)
		h.Must(set.Launch())
	})
	require.NoError(t, err)
	assert.Equal(t, []sim.Time{2 * ms, 3 * ms, 4 * ms, 2 * ms}, ends)
}

func TestAHostSeesTheServerAtItsOwnTime(t *testing.T) {
	const ms = sim.Millisecond
	// The first host holds the only rank for 1 ms, and takes 1 ms to free it.
	secondAsksAt := func(at sim.Time) error {
		_, err := onNodes(t.Context(), server(t, ideal+"\nfree_time_per_rank = '1 ms'\nfrequency = '110 MHz'"), []int{0, 0}, func(p *sim.Process, h *pim.Host) {
			p.Charge(at.Times(p.ID()))
			set, err := h.Alloc(1)
			h.Must(err)
			h.Must(set.Load(busy(9970)))
			h.Must(set.Launch(pim.Async))
			p.Charge(ms)
			h.Must(set.CopyTo("m", 0, zeros(8))) // the kernel has just ended
			h.Must(set.Free())
		})
		return err
	}
	assert.ErrorIs(t, secondAsksAt(2*ms-1), pim.ErrAllocation)
	assert.NoError(t, secondAsksAt(2*ms+1))
}

func TestNodesWithoutDPUsHaveNoHost(t *testing.T) {
	_, err := onNodes(t.Context(), nil, []int{0}, func(*sim.Process, *pim.Host) {})
	assert.ErrorContains(t, err, "[machine.pim]")
}
