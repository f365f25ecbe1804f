package prim

import (
	"maps"
	"slices"
	"strings"

	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/unfelt"
)

func (o *options) noteUnused(keys *settings.Table) {
	users := map[string][]string{}
	for _, b := range benchmarks() {
		for _, key := range b.keys {
			users[key] = append(users[key], b.name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(users)) {
		if !slices.Contains(o.keys, key) {
			keys.Unused("unless the benchmark is "+strings.Join(users[key], " or "), key)
		}
	}
	if o.withAlloc {
		keys.Unused("beside `with_alloc`, which implies it", "with_load")
	} else {
		keys.Unused("without `with_alloc`", "with_free")
	}
}

// Unfelt returns the costs of the arithmetic that the benchmark's kernel does not have.
func (o *options) Unfelt() (keys []string) {
	unless := func(benchmarks string, costs ...string) {
		if !slices.Contains(strings.Fields(benchmarks), o.name) {
			keys = append(keys, costs...)
		}
	}
	unless("ts gemv mlp hst-s hst-l trns", "machine.multiplier", "machine.multiply_cost")
	unless("ts trns", "machine.divider", "machine.divide_cost")
	unless("ts spmv", "machine.instructions.")
	return keys
}

func (*hybrid) Unfelt() []string { return slices.Concat(unfelt.Compute, unfelt.Alltoall) }
