package gpu_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// ideal has four GPUs and two interfaces in a node. Only bytes take time, unless more keys follow.
const ideal = `machine.kind = "fattree"; machine.levels = 1; machine.radix = 64; machine.interfaces = 2; machine.injection_bandwidth = "10 GB/s"; machine.packet_size = "4 KiB"
machine.gpu.count = 4; machine.gpu.link_bandwidth = "100 GB/s"; `

func build(t testing.TB, format string, args ...any) *platform.Platform {
	p, err := platform.Parse(strings.ReplaceAll(fmt.Sprintf(format, args...), ";", "\n"))
	require.NoError(t, err)
	return p
}

// run gives each rank a stream, and the communicator of all.
func run(t testing.TB, p *platform.Platform, body func(c *mpi.Comm, gpus *gpu.Job, all *gpu.Comm)) (seconds float64, gpus *gpu.Job, err error) {
	world := p.NewWorld()
	gpus = p.NewGPUs(world)
	ranks := make([]int, p.Job.Ranks())
	for i := range ranks {
		ranks[i] = i
	}
	all := gpus.NewComm(ranks)
	err = world.Run(t.Context(), func(c *mpi.Comm) { body(c, gpus, all) })
	return world.Elapsed().Seconds(), gpus, err
}

func timeOf(t testing.TB, p *platform.Platform, call gpu.Call) float64 {
	seconds, _, err := run(t, p, func(c *mpi.Comm, gpus *gpu.Job, all *gpu.Comm) {
		gpus.NewStream(c.Rank()).Call(all, call).Wait(c.Process())
	})
	require.NoError(t, err, call)
	return seconds
}

func TestBytesTakeWhatTheTextbookSays(t *testing.T) {
	const size = 96 * sim.MiB
	const inside, across = float64(size) / 100e9, float64(size) / 10e9
	for _, model := range []string{"flow", "auto"} {
		for _, c := range []struct {
			keys string
			call gpu.Call
			want float64
		}{
			{"job.nodes = 1", gpu.Call{Op: gpu.Allreduce, Algorithm: "ring", Protocol: "simple"}, 1.5 * inside},
			{"job.nodes = 1", gpu.Call{Op: gpu.Allreduce, Algorithm: "ring", Protocol: "ll"}, 3 * inside},
			{"job.nodes = 1", gpu.Call{Op: gpu.Allgather, Protocol: "ll128"}, 3 * inside * 128 / 120},
			{"job.nodes = 1", gpu.Call{Op: gpu.Alltoall}, 3 * inside},
			// Each GPU now has three links, and the rings fill them all.
			{`job.nodes = 1; machine.gpu.fabric = "direct"`, gpu.Call{Op: gpu.ReduceScatter, Protocol: "simple"}, inside},
			{`job.nodes = 1; machine.gpu.fabric = "direct"`, gpu.Call{Op: gpu.Alltoall}, inside},
			{`job.nodes = 1; machine.gpu.fabric = "pcie"; machine.gpu.host_bandwidth = "10 GB/s"`, gpu.Call{Op: gpu.Shift}, 4 * across},
			// Both interfaces of a node carry half of each step.
			{"job.nodes = 4", gpu.Call{Op: gpu.Allreduce, Algorithm: "ring", Protocol: "simple"}, 30.0 / 16 * across / 2},
			{`job.nodes = 4; machine.gpu.pcie_bandwidth = "5 GB/s"`, gpu.Call{Op: gpu.Allreduce, Algorithm: "ring", Protocol: "simple"}, 30.0 / 16 * across},
			{"job.nodes = 2", gpu.Call{Op: gpu.Alltoall}, 16 * across / 2},
		} {
			c.call.Size = size
			assert.InEpsilon(t, c.want, timeOf(t, build(t, ideal+"job.ranks_per_node = 4; model.network = %q; %s", model, c.keys), c.call), 1e-4, "%s: %v", model, c)
		}
	}
}

func TestLatenciesAddUpAlongTheSchedule(t *testing.T) {
	const keys = `machine.kind = "fattree"; machine.levels = 1; machine.radix = 64; machine.interface_latency = "2 us"; job.nodes = 8; job.ranks_per_node = 4
	machine.gpu.count = 4; machine.gpu.nccl.launch_overhead = "7 us"; machine.gpu.nccl.ll_local_latency = "1 us"; machine.gpu.nccl.ll_network_latency = "3 us"; `
	p, ringHops := build(t, keys), 15*5+47*1.0 // of 62 steps, up to 16 leave a node
	assert.InEpsilon(t, (7+2*(3*1+3*5))*1e-6, timeOf(t, p, gpu.Call{Op: gpu.Allreduce, Size: 8, Algorithm: "tree", Protocol: "ll"}), 1e-9)
	assert.InEpsilon(t, (7+ringHops+4)*1e-6, timeOf(t, p, gpu.Call{Op: gpu.Allreduce, Size: 8, Algorithm: "ring", Protocol: "ll"}), 1e-9)
	assert.InEpsilon(t, (7+7*5+24*1)*1e-6, timeOf(t, p, gpu.Call{Op: gpu.Broadcast, Size: 8, Protocol: "ll"}), 1e-9)
	// The last of 28 sends to other nodes ends when the GPU is through with it.
	assert.InEpsilon(t, (7+28*10)*1e-6, timeOf(t, build(t, keys+`machine.gpu.nccl.peer_overhead = "10 us"`), gpu.Call{Op: gpu.Alltoall, Size: 8}), 1e-9)
}

func TestTheSlotsOfABufferBoundWhatIsUnderWay(t *testing.T) {
	p := build(t, `machine.kind = "torus"; machine.dims = [2]; machine.gpu.count = 1; machine.gpu.nccl.ll_network_latency = "10 us"`)
	const chunksOfAChannel = 80
	assert.InEpsilon(t, chunksOfAChannel/8*10e-6, timeOf(t, p, gpu.Call{Op: gpu.Broadcast, Size: 2 * chunksOfAChannel * 32 * sim.KiB, Protocol: "ll"}), 1e-9)
}

func TestAnyCallIsRightAndNoFasterThanItsBytes(t *testing.T) {
	random := sim.NewStream(1, "calls", 0)
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 300 {
		perNode, gpus := 1+random.IntN(6), 6
		ranks := 2 + random.IntN(4*perNode)
		p := build(t, `machine.kind = "dragonfly"; machine.groups = 2; machine.routers = 2; machine.nodes_per_router = 2; machine.link_bandwidth = "20 GB/s"; machine.routing = %q
			machine.hop_latency = "300 ns"; machine.packet_size = "16 KiB"; machine.injection_bandwidth = "10 GB/s"; machine.interfaces = %s; model.network = %q; model.gpu_transfers = %s
			machine.gpu.count = %d; machine.gpu.pcie_bandwidth = "30 GB/s"; machine.gpu.interface_path = %q; %s; machine.gpu.nccl.refill_gap = "1 us"; machine.gpu.nccl.simple_local_latency = "2 us"
			job.ranks = %d; job.ranks_per_node = %d; job.mapping = %q`,
			pick("minimal", "adaptive"), pick("1", "2", "4", "12"), pick("flow", "auto", "packet"), pick("0", "1"), gpus, pick("host", "pcie-switch"),
			pick(`machine.gpu.fabric = "pcie"`, `machine.gpu.link_bandwidth = "90 GB/s"`, `machine.gpu.fabric = "direct"; machine.gpu.link_bandwidth = "9 GB/s"; machine.gpu.links = ["0-1 x2", "1-2", "3-5"]`),
			ranks, perNode, pick("block", "cyclic", "random"))
		call := gpu.Call{Op: gpu.Ops()[random.IntN(len(gpu.Ops())-1)], Size: sim.Bytes(math.Pow(2, 20*random.Float64())) - 1, Protocol: pick(append(gpu.Protocols(), "")...)}
		call.Algorithm = pick(append(call.Op.Algorithms(), "")...)
		seconds := timeOf(t, p, call) // which fails on a wrong answer, or a deadlock
		require.GreaterOrEqual(t, seconds, float64(call.Size)/(90e9+30e9)*0.99, call)
		require.Equal(t, seconds, timeOf(t, p, call))
	}
}

func TestRanksThatComeLateHoldUpTheOthers(t *testing.T) {
	p := build(t, ideal+"job.nodes = 3; job.ranks_per_node = 4")
	for _, op := range []gpu.Op{gpu.Allreduce, gpu.Allgather, gpu.ReduceScatter, gpu.Alltoall} {
		_, _, err := run(t, p, func(c *mpi.Comm, gpus *gpu.Job, all *gpu.Comm) {
			c.Compute(sim.Time(c.Rank()%5) * sim.Second)
			for stream, i := gpus.NewStream(c.Rank()), 0; i < 3; i++ {
				stream.Call(all, gpu.Call{Op: op, Size: sim.MiB}).Wait(c.Process())
				assert.Greater(t, c.Now(), 4*sim.Second)
			}
		})
		require.NoError(t, err)
	}
}

func TestStreamsOverlapButKernelsTakeTurns(t *testing.T) {
	p := build(t, ideal+`job.nodes = 2; machine.gpu.flops = 2e12; machine.gpu.efficiency = 0.5; machine.gpu.memory_bandwidth = "1000 GB/s"`)
	second, send := gpu.Kernel{Flops: 1e12, Bytes: 1e9}, gpu.Call{Op: gpu.Send, Size: 30 * sim.GB}
	for want, last := range map[float64]func(a, b *gpu.Stream, all *gpu.Comm) *gpu.Task{
		2: func(a, b *gpu.Stream, _ *gpu.Comm) *gpu.Task { a.Launch(second); return b.Launch(second) },
		3: func(a, b *gpu.Stream, all *gpu.Comm) *gpu.Task { a.Launch(second); return b.Call(all, send) },
		4: func(a, _ *gpu.Stream, all *gpu.Comm) *gpu.Task { a.Launch(second); return a.Call(all, send) },
		5: func(a, b *gpu.Stream, all *gpu.Comm) *gpu.Task {
			b.After(a.Launch(gpu.Kernel{Flops: 1, Bytes: 2e12}))
			return b.Call(all, send)
		},
	} {
		seconds, _, err := run(t, p, func(c *mpi.Comm, gpus *gpu.Job, all *gpu.Comm) {
			last(gpus.NewStream(c.Rank()), gpus.NewStream(c.Rank()), all).Wait(c.Process())
		})
		require.NoError(t, err)
		assert.InEpsilon(t, want, seconds, 1e-9)
	}
}

func TestAReplayTakesAsLongAsItsCallsWithoutTheirTransfers(t *testing.T) {
	p, call := build(t, ideal+"job.nodes = 1; job.ranks_per_node = 4"), gpu.Call{Op: gpu.Allgather, Size: sim.MiB}
	once := timeOf(t, p, call)
	call.Replays = 5
	seconds, gpus, err := run(t, p, func(c *mpi.Comm, gpus *gpu.Job, all *gpu.Comm) {
		stream := gpus.NewStream(c.Rank())
		stream.Call(all, call)
		stream.Call(all, call).Wait(c.Process())
	})
	require.NoError(t, err)
	assert.InEpsilon(t, 10*once, seconds, 1e-9)
	assert.EqualValues(t, gpus.NewComm([]int{0, 1, 2, 3}).Method(call).Transfers, gpus.Transfers())
}

func TestCallsThatDisagreeFailTheRun(t *testing.T) {
	p := build(t, ideal+"job.nodes = 3")
	for want, callOf := range map[string]func(rank int) gpu.Call{
		"calls allreduce of 1 B with tag 0 where another rank calls allreduce of 0 B": func(rank int) gpu.Call { return gpu.Call{Op: gpu.Allreduce, Size: sim.Bytes(rank)} },
		`allgather on GPUs has no algorithm "tree"`:                                   func(int) gpu.Call { return gpu.Call{Op: gpu.Allgather, Algorithm: "tree"} },
		"a send needs a communicator of two":                                          func(int) gpu.Call { return gpu.Call{Op: gpu.Send} },
	} {
		_, _, err := run(t, p, func(c *mpi.Comm, gpus *gpu.Job, all *gpu.Comm) {
			gpus.NewStream(c.Rank()).Call(all, callOf(c.Rank())).Wait(c.Process())
		})
		assert.ErrorContains(t, err, want)
	}
}

func TestBadLinksAreRefused(t *testing.T) {
	for links, want := range map[string]string{`"0-4"`: "GPUs 0 to 3", `"1-1"`: "to itself", `"0-1", "1-0 x2"`: "twice", `"first"`: "not a pair"} {
		_, err := platform.Parse(strings.ReplaceAll(ideal+`machine.gpu.fabric = "direct"; machine.gpu.links = [`+links+"]", ";", "\n"))
		assert.ErrorContains(t, err, want)
	}
}
