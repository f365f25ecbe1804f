package hpcsim

import (
	"fmt"
	"slices"

	"hpcsim/internal/base/names"
	"hpcsim/internal/scenario/builtin"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Only the built-in names of the first release are reserved, so these lists never grow. A user's program may be older than
// any later name, and its own addition then replaces the built-in one.
var (
	reservedWorkloads  = []string{"aggregation", "background", "collective", "flows", "halo", "pim", "pim-search", "pingpong", "profile-reduction", "replay", "skeleton", "stream"}
	reservedStrategies = []string{"shortest-path", "longest-path", "topology-aware", "memory-aware", "contention-aware", "uniform", "random", "balanced"}
)

func (e Extensions) kinds() []workloads.Kind {
	return names.LastOfEach(append(builtin.Kinds(e.Strategies...), e.Workloads...), func(kind workloads.Kind) string { return kind.Name })
}

// check refuses additions that no scenario could use.
func (e Extensions) check() error {
	kinds, strategies := slices.Clone(reservedWorkloads), slices.Clone(reservedStrategies)
	for _, kind := range e.Workloads {
		if kind.Read == nil {
			return settings.Problem{Message: fmt.Sprintf("the workload %q has no Read function", kind.Name), Remedy: "set Read in its workloads.Kind"}
		}
		kinds = append(kinds, kind.Name)
	}
	for _, strategy := range e.Strategies {
		if strategy == nil {
			return settings.Problem{Message: "Extensions.Strategies holds nil", Remedy: "remove it"}
		}
		strategies = append(strategies, strategy.Name())
	}
	if err := checkNames("workload", kinds); err != nil {
		return err
	}
	return checkNames("strategy", strategies)
}

func checkNames(what string, all []string) error {
	taken := map[string]string{}
	for _, name := range all {
		plain := names.Plain(name)
		if plain == "" {
			return settings.Problem{Message: "a " + what + " has no name", Remedy: "give it a Name"}
		} else if other, found := taken[plain]; found {
			return settings.Problem{Message: fmt.Sprintf("the %s %q cannot be added, because there is already one named %q", what, name, other), Remedy: "change its Name"}
		}
		taken[plain] = name
	}
	return nil
}
