package calibrate

import (
	"slices"
	"strings"

	"hpcsim/internal/accuracy/calibrate/internal/benchmarks"
	"hpcsim/sim"
)

// usualKeys are those that the benchmarks bear on. Of two that cannot be told apart, the earlier is fitted.
// A limit that the user has given is not searched for.
func (m *model) usualKeys(given []string) (names []string) {
	var between, within, collective, reduces, packs, blocks, queues, twoWays bool
	for _, r := range m.runs {
		if p := r.point.Platform; p.HasNetwork() && r.io == nil && !m.usesGPUs(r) {
			op, _, isCollective := r.point.Value("workload.op")
			kind, nodes := r.point.Kind.Name, len(p.Job.Nodes())
			twoWays = twoWays || kind == benchmarks.TwoWayStream && nodes > 1
			between, within = between || nodes > 1, within || p.Job.Ranks() > nodes && (nodes == 1 || !isStream(kind) && kind != benchmarks.PingPongPairs)
			collective, queues = collective || isCollective, queues || kind != "pingpong"
			reduces, packs = reduces || strings.Contains(op, "reduce") || op == "scan", packs || op == "alltoall" || op == "allgather"
			blocks = blocks || op == "alltoall" && nodes > 2
		}
	}
	add := func(bears bool, more ...string) {
		for _, name := range more {
			isGiven := isLimit(name) && slices.ContainsFunc(given, func(o string) bool { return keyOf(o) == "machine."+name })
			if bears && !isGiven && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	spec, rates := m.runs[0].point.Platform.Spec, "injection_bandwidth"
	if spec.TransferBandwidth != sim.Unlimited {
		rates += "+transfer_bandwidth"
	}
	if spec.DuplexBandwidth != sim.Unlimited && !twoWays {
		rates += "+duplex_bandwidth"
	}
	add(between, "send_overhead+receive_overhead", rates, "eager_limit")
	add(twoWays, "duplex_bandwidth")
	add(within, "local_overhead", "memory_bandwidth")
	add(between || within, "eager_copy_bandwidth")
	add(between, "handshake_overhead")
	add(between && queues, "interface_latency", "rendezvous_overhead")
	add(reduces, "reduce_bandwidth")
	add(within, "local_eager_limit", "local_handshake_overhead", "copy_bandwidth")
	add(between, "short_limit", "medium_overhead")
	add(within && queues, "memory_latency")
	add(collective, "collective_overhead", "step_overhead")
	add(collective && within && between, "local_step_overhead")
	add(reduces, "reduce_overhead")
	add(reduces && within, "shared_cell_size", "shared_cell_overhead")
	add(between && queues, "eager_receive_bandwidth")
	add(blocks, "alltoall_blocking")
	add(packs, "pack_bandwidth", "pack_overhead", "pack_block_overhead")
	add(between && queues, "message_gap", "header_size")
	add(between && within && spec.Interfaces > 1, "single_interface_limit")
	add(within, "cache_size", "cache_bandwidth")
	add(within && collective, "cache_sharing", "fresh_traffic")
	add(between && collective, "registration_cache", "registration_overhead", "registration_bandwidth")

	add(true, m.gpuKeyNames(between)...)

	byMetric := map[string]string{
		"write_s": "write_bandwidth", "read_s": "read_bandwidth", "kernel_s": "frequency", "cpu_s": "host_operation_time",
		"alloc_s": "alloc_time_per_rank", "load_s": "wram_byte_time", "free_s": "free_time_per_rank",
	}
	for _, measurement := range m.measurements {
		key := byMetric[measurement.Metrics[0]]
		if len(measurement.Metrics) > 1 {
			key = "write_overhead+read_overhead"
		}
		add(key != "", key)
	}
	return names
}

// refinements are the usual keys that are fitted only if the others leave an error that they explain.
// With all of them free, a few rows are fitted closely by a machine that is nothing like the real one.
var refinements = []string{
	"rendezvous_overhead", "memory_latency", "collective_overhead", "step_overhead", "reduce_overhead", "pack_bandwidth", "pack_overhead",
	"pack_block_overhead", "message_gap", "header_size", "cache_sharing", "fresh_traffic", "registration_bandwidth",
	"local_step_overhead", "eager_receive_bandwidth", "alltoall_blocking", "storage.request_cost", "storage.partial_write_cost",
}

// admitRefinements frees the held knobs that the data ask for, the most needed first.
func (f *fitting) admitRefinements() {
	const enough = 6
	present, wasHeld := f.try(f.best), slices.Clone(f.held)
	if present.costs == nil || !slices.Contains(wasHeld, true) {
		return
	}
	clear(f.held)
	l := f.linearise(present)
	if woken := f.wake(present, l); !slices.Equal(woken.at, present.at) {
		l = f.linearise(woken)
	}
	copy(f.held, wasHeld)
	s, loss := f.solve(l, leastDamping)
	for !f.stopped() {
		chosen, without := -1, loss
		for i := range f.knobs {
			if f.held[i] {
				f.held[i], f.findings[i].doubt = false, "the fit is as good without it"
				// Of two that do alike, the earlier is taken.
				if at, with := f.solve(l, leastDamping); f.evidence(without, with, at) > enough && f.evidence(loss, with, at) > 1 {
					chosen, s, loss = i, at, with
				}
				f.held[i] = true
			}
		}
		if chosen < 0 {
			break
		}
		f.held[chosen] = false
	}
	if slices.Equal(f.held, wasHeld) {
		return
	}
	s = slices.Clone(s)
	for i, k := range f.knobs {
		if f.held[i] {
			s[i] = k.start
		}
	}
	if t := f.refine(s, func(trial) {}); f.evidence(present.loss, t.loss, t.at) > toTellApart {
		f.keep(t)
	} else {
		copy(f.held, wasHeld)
	}
}
