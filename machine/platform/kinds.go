package platform

import (
	"maps"
	"slices"

	"hpcsim/internal/base/device"
	"hpcsim/machine"
	"hpcsim/machine/dragonfly"
	"hpcsim/machine/edgelist"
	"hpcsim/machine/fattree"
	"hpcsim/machine/torus"
	"hpcsim/sim/settings"
)

// A topologyReader builds a topology from the [machine] table, or returns nil
// after noting a problem. JobNodes is 0 if the size of the job is not given.
type topologyReader func(keys *settings.Table, jobNodes int) machine.Topology

var kinds = map[string]topologyReader{"torus": torus.Read, "dragonfly": dragonfly.Read, "fattree": fattree.Read, "graph": edgelist.Read}

// Kinds returns the names of the kinds of machine.
func Kinds() []string { return append(slices.Sorted(maps.Keys(kinds)), device.DPU.Server.MachineKind) }
