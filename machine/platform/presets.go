package platform

import (
	"hpcsim/scenarios"
	"hpcsim/sim/settings"
)

// Presets returns the names of the machine presets.
func Presets() []string { return scenarios.Presets.Names() }

// inheritPreset supplies the values of a preset, and of the preset that it builds on.
func inheritPreset(keys *settings.Table, name string) {
	for {
		preset, _ := scenarios.Presets.Find(name)
		keys.Inherit(preset.Document)
		base, builds := preset.Document.Get("machine.preset")
		if !builds {
			return
		}
		name = base.String()
	}
}
