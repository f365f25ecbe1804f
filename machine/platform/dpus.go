package platform

import (
	"slices"

	"hpcsim/internal/base/device"
	"hpcsim/machine/pim"
	"hpcsim/scenarios"
	"hpcsim/sim/settings"
)

// readNodeDPUs reads [machine.pim], the DPUs that each node of a network carries. It returns nil
// if there is no such table.
func readNodeDPUs(machineKeys *settings.Table) *pim.Config {
	if !slices.Contains(machineKeys.Tables(), device.DPU.Table) {
		return nil
	}
	keys := machineKeys.Table(device.DPU.Table)
	name := settings.Choice("preset", "the server whose DPUs and host each node has", "upmem", "upmem-640").Default("upmem").Read(keys)
	for name != "" {
		preset, _ := scenarios.Presets.Find(name)
		keys.Inherit(preset.Document().Moved("machine.", device.DPU.KeyPrefix()))
		base, _ := preset.Document().Get("machine.preset")
		name = base.String()
	}
	return pim.ReadConfig(keys)
}

// IsPIM reports whether a scenario asks for a PIM server, and whether it names a valid kind of machine at all.
func IsPIM(root *settings.Table) (isPIM, known bool) {
	_, kind := readKind(root.Table("machine"))
	return kind == device.DPU.Server.MachineKind, kind != ""
}

// readPIMServer reads a machine of kind pim.
func (p *Platform) readPIMServer(root *settings.Table) *Platform {
	p.PIM = pim.ReadConfig(root.Table("machine")).WithSeed(p.Seed)
	return p.asServer(root, device.DPU)
}
