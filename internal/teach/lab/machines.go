package lab

import (
	"slices"
	"strings"

	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/scenarios"
)

const presetKey = "machine.preset"

// machineOptions returns the key that picks a scenario's machine, and every preset, with the index of what the scenario has.
// A scenario that names a preset keeps its changes to it. One that describes its own machine gives that up.
func machineOptions(file scenarios.File) (key string, options []lesson.Option, written int) {
	for _, preset := range scenarios.Presets.Files() {
		what, _, _ := strings.Cut(preset.Summary, ":")
		what, _, _ = strings.Cut(what, ", ")
		options = append(options, lesson.Option{Label: preset.Name + " (" + what + ")", Value: preset.Name})
	}
	own := lesson.Option{Label: "the scenario's own", Value: "own"}
	if preset, isNamed := file.Document().Get(presetKey); isNamed {
		return presetKey, options, slices.IndexFunc(options, func(o lesson.Option) bool { return o.Value == preset.String() })
	} else if swept, isSwept := file.Document().Get("sweep." + presetKey); isSwept {
		presets, _ := swept.Items()
		return presetKey, slices.Insert(options, 0, compareAll(len(presets))), 0
	}
	return sandbox.MachineKey, slices.Insert(options, 0, own), 0
}
