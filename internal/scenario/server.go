package scenario

import (
	"fmt"

	"hpcsim/internal/base/device"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// suitsMachine rejects a workload for a network on a server, and the reverse, which would otherwise show as many unknown keys.
func suitsMachine(root *settings.Table, kind workloads.Kind) bool {
	// Only DPUs come as a server. A device in the nodes of a network is checked by the workload that needs it.
	carried := device.DPU
	isServer, known := platform.IsPIM(root)
	if !known || isServer == kind.UsesDPUs || isServer && kind.AlsoOnServers {
		return true
	}
	keys, server := root.Table("machine"), carried.Server
	if key := keys.FirstGiven("preset", "kind"); isServer {
		keys.Reject(key, fmt.Sprintf("is %s, and the workload %s needs a network", server.Name, kind.Name), fmt.Sprintf(`use a preset such as "mira", or workload.kind = %q`, server.WorkloadKind))
	} else {
		keys.Reject(key, fmt.Sprintf("is a machine without %s, and the workload %s needs them", carried.Name, kind.Name), fmt.Sprintf("use preset = %q, or kind = %q", server.Preset, server.MachineKind))
	}
	return false
}

// IsOnServer reports whether the scenario's first point names a server, which has no job to size.
func (s *Scenario) IsOnServer() bool {
	isServer, _ := platform.IsPIM(s.table(0))
	return isServer
}
