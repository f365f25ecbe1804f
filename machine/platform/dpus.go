package platform

import (
	"slices"

	"hpcsim/machine/pim"
	"hpcsim/scenarios"
	"hpcsim/sim/settings"
)

// readNodeDPUs reads [machine.pim], the DPUs that each node of a network carries. It returns nil
// if there is no such table.
func readNodeDPUs(machineKeys *settings.Table) *pim.Config {
	if !slices.Contains(machineKeys.Tables(), pimKind) {
		return nil
	}
	keys := machineKeys.Table(pimKind)
	name := settings.Choice("preset", "the server whose DPUs and host each node has", "upmem", "upmem-640").Default("upmem").Read(keys)
	for name != "" {
		preset, _ := scenarios.Presets.Find(name)
		keys.Inherit(preset.Document().Moved("machine.", "machine.pim."))
		base, _ := preset.Document().Get("machine.preset")
		name = base.String()
	}
	return pim.ReadConfig(keys)
}
