// Package builtin lists the workloads that come with the simulator.
package builtin

import (
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/prim"
	"hpcsim/workloads/program"
	"hpcsim/workloads/reduction"
	"hpcsim/workloads/replay"
	"hpcsim/workloads/skeleton"
	"hpcsim/workloads/traffic"
	"hpcsim/workloads/training"
)

// Kinds returns the built-in workloads. Those that elect aggregators also offer the added strategies.
func Kinds(added ...aggregation.Strategy) []workloads.Kind {
	return []workloads.Kind{
		aggregation.Kind(added...), traffic.Collective(), traffic.Flows(), traffic.Halo(), training.Kind(), prim.Kind(), prim.SearchKind(added...),
		traffic.PingPong(), program.Kind(added...), reduction.Kind(), replay.Kind(), traffic.Sendrecv(), skeleton.Kind(added...), traffic.Stream(),
	}
}
