package replay

import (
	"unsafe"

	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// What a replay takes beyond the simulator's own objects, on amd64.
const (
	deeperStack = 3600
	// checkedOp is the share of an operation in the text and the graphs of the checks.
	checkedOp = 150
	// openMessage is a request with its message, or its place in a mailbox.
	openMessage = 350
	// pairOfTokens is what an alltoallv keeps for each pair of ranks.
	pairOfTokens = 48
)

func (w *workload) Memory(p *platform.Platform) sim.Bytes {
	ranks := sim.Bytes(len(w.trace.programs))
	var held, alltoallv sim.Bytes
	var open, flows float64
	for _, program := range w.trace.programs {
		held += sim.Bytes(len(program.ops))*(sim.Bytes(unsafe.Sizeof(op{}))+checkedOp) +
			sim.Bytes(len(program.dependencies))*2*sim.Bytes(unsafe.Sizeof(dependency{})) + sim.Bytes(len(program.lists))*8*ranks
		messages, large := program.widest(w.trace.format, p.Spec.PacketSize)
		open, flows = open+float64(messages), flows+float64(max(large, 1))
		for _, o := range program.ops {
			if o.kind == opAlltoallv {
				alltoallv = pairOfTokens * ranks * ranks
			}
		}
	}
	const reach = 0.5
	return held + alltoallv + sim.Bytes(open*openMessage) + workloads.MemoryOfJob(p, deeperStack) + workloads.MemoryOfFlows(p, flows, reach)
}

// widest estimates how many messages a rank has open at once, and how many of those are sends too large for a packet.
func (p *program) widest(f format, packet sim.Bytes) (messages, large int) {
	// In a GOAL schedule it counts those that wait for no end, and in a SimGrid trace the longest run without a wait.
	waits := make([]bool, len(p.ops))
	for _, d := range p.dependencies {
		waits[d.op] = waits[d.op] || !d.onStart
	}
	var run, largeInRun int
	for i, o := range p.ops {
		switch {
		case waits[i]:
		case o.kind == opSend && o.size > packet:
			run, largeInRun = run+1, largeInRun+1
		case o.kind == opSend || o.isRequest():
			run++
		case f == simGridFormat && o.kind != opNothing && o.kind != opTest && o.kind != opTestAny:
			run, largeInRun = 0, 0
		}
		messages, large = max(messages, run), max(large, largeInRun)
	}
	return messages, large
}
