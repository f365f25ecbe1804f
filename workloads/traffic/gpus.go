package traffic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine/gpu"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
	"hpcsim/workloads/internal/ongpus"
	"hpcsim/workloads/internal/operation"
	"hpcsim/workloads/internal/unfelt"
)

const treeOnGPUs mpi.Algorithm = "tree"

func isOnGPUs(keys *settings.Table) bool {
	return settings.Choice("device", "where the data lies; with gpu each rank drives one, and NCCL's algorithms run in place of MPI's", "cpu", "gpu").Default("cpu").Read(keys) == "gpu"
}

// readProtocol returns "" for NCCL's own choice.
func readProtocol(keys *settings.Table, onGPUs bool) string {
	const auto = "auto"
	protocol := settings.Choice("protocol", "on GPUs, how a receiver learns that a chunk has come", append([]string{auto}, gpu.Protocols()...)...).Default(auto).Read(keys)
	if !onGPUs {
		keys.Unused(`unless the device is "gpu"`, "protocol")
	}
	return strings.TrimPrefix(protocol, auto)
}

// callsOnGPUs makes one call again and again on all the GPUs of a job, as nccl-tests does.
type callsOnGPUs struct {
	call       gpu.Call
	iterations int
	// method is set by Check.
	method gpu.Method
}

func (w *callsOnGPUs) Check(keys *settings.Table, p *platform.Platform) {
	switch op := w.call.Op; {
	case !ongpus.Check(keys, "device", p):
	case !slices.Contains(gpu.Ops(), op):
		keys.Reject("op", fmt.Sprintf("cannot be %q on GPUs", op), "use allreduce, allgather, reduce-scatter, bcast, reduce or alltoall")
	case w.call.Algorithm != "" && !slices.Contains(op.Algorithms(), w.call.Algorithm):
		keys.Reject("algorithm", fmt.Sprintf("cannot be %q for %s on GPUs", w.call.Algorithm, op), "use one of "+strings.Join(append([]string{"auto"}, op.Algorithms()...), ", "))
	case op == gpu.Shift && p.Job.Ranks() == 1:
		keys.Reject("kind", "needs two ranks, and the job has one", "raise job.nodes or job.ranks_per_node")
	default:
		w.method = ongpus.Idle(p).NewComm(ongpus.All(p)).Method(w.call)
	}
}

func (w *callsOnGPUs) Unfelt() []string {
	return append(unfelt.OnGPUs(), "machine.gpu.flops", "machine.gpu.efficiency", "machine.gpu.memory", "machine.gpu.memory_bandwidth")
}

func (w *callsOnGPUs) Messages(*platform.Platform) (all, dense float64) {
	return w.method.Transfers * float64(w.iterations), 0
}

func (w *callsOnGPUs) PacketHops(p *platform.Platform) float64 {
	return ongpus.PacketHops(p, w.method.NetworkBytes) * float64(w.iterations)
}

func (w *callsOnGPUs) Memory(p *platform.Platform) sim.Bytes {
	const perConnection, perToken = 900, 8
	connections := p.Job.Ranks() * min(w.method.Channels, 2*max(p.Spec.Interfaces, 3))
	if w.method.Algorithm == string(treeOnGPUs) {
		connections *= 2
	}
	return workloads.MemoryOfJob(p, 2*sim.KiB) + sim.Bytes(connections*perConnection) + sim.Bytes(perToken*w.method.Transfers) +
		cost.Transfers{Count: float64(connections / p.Job.RanksPerNode()), Size: sim.MiB, Reach: 1}.Memory(p)
}

func (w *callsOnGPUs) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	world := p.NewWorld()
	gpus := p.NewGPUs(world)
	all, sumOfEnds := gpus.NewComm(ongpus.All(p)), 0.0
	err := world.Run(ctx, func(c *mpi.Comm) {
		stream := gpus.NewStream(c.Rank())
		for range w.iterations {
			stream.Call(all, w.call).Wait(c.Process())
		}
		sumOfEnds += c.Now().Seconds()
	})
	if err != nil {
		return nil, ongpus.Failure(err)
	}
	record.From(ctx).Spans(allCalls(w.iterations))
	result, method, ranks := workloads.NewResult(world.Elapsed()/sim.Time(w.iterations), gpus.Check()), all.Method(w.call), float64(p.Job.Ranks())
	result.Notes = gpus.Notes()
	result.Metrics["mean_time_s"] = sumOfEnds / ranks / float64(w.iterations)
	result.Metrics["messages"] = float64(gpus.Transfers()) / float64(w.iterations)
	result.Metrics["channels"] = float64(method.Channels)
	if w.call.Op == gpu.Shift {
		result.SetBandwidth(float64(w.call.Size) * ranks)
	}
	if result.Seconds() > 0 {
		result.Metrics["bus_bandwidth_Bps"] = busBytes(w.call, ranks) / result.Seconds()
	}
	result.SetLimit(world.Network(), world.Elapsed())
	workloads.SetDetail(result, "algorithm", method.Algorithm)
	workloads.SetDetail(result, "protocol", method.Protocol)
	result.RecordDefault(operation.ChosenAlgorithm(mpi.Algorithm(method.Algorithm)))
	return result, nil
}

// busBytes returns what each rank must send at least, if no switch reduces. Over the time, it is nccl-tests' busbw.
func busBytes(call gpu.Call, ranks float64) float64 {
	switch call.Op {
	case gpu.Allreduce:
		return float64(call.Size) * 2 * (ranks - 1) / ranks
	case gpu.Allgather, gpu.ReduceScatter, gpu.Alltoall:
		return float64(call.Size) * (ranks - 1)
	}
	return float64(call.Size)
}
