package harness

import (
	"maps"
	"slices"
	"strings"

	"hpcsim/sim/settings"
)

func (w *Workload) noteUnused(keys *settings.Table) {
	users := map[string][]string{}
	for _, b := range w.all {
		for _, key := range b.Keys {
			users[key] = append(users[key], b.Name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(users)) {
		if !slices.Contains(w.Keys, key) {
			keys.Unused("unless the benchmark is "+strings.Join(users[key], " or "), key)
		}
	}
	if w.WithAlloc {
		keys.Unused("beside `with_alloc`, which implies it", "with_load")
	} else {
		keys.Unused("without `with_alloc`", "with_free")
	}
}

// Unfelt returns the costs of the arithmetic that the benchmark's kernel does not have.
func (w *Workload) Unfelt() (keys []string) {
	if !w.Multiplies {
		keys = append(keys, "machine.multiplier", "machine.multiply_cost")
	}
	if !w.Divides {
		keys = append(keys, "machine.divider", "machine.divide_cost")
	}
	if !w.UsesOtherTypes {
		keys = append(keys, "machine.instructions.")
	}
	return keys
}
