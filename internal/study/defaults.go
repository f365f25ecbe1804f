package study

import (
	"slices"

	"hpcsim/analysis"
	"hpcsim/internal/base/private"
	"hpcsim/internal/scenario"
	"hpcsim/machine"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// settleDefaults adds the platform's defaults to the workload's, and keeps those of keys that the point left open.
func settleDefaults(result *workloads.Result, point *scenario.Point) {
	all := append([]workloads.Default{}, result.Defaults()...)
	if spec := point.Platform.Spec; point.Platform.HasNetwork() {
		all = append(all, workloads.Default{Key: "model.network", Value: string(spec.Model)})
		// A preset's buffer grows with machine.packet_size.
		if spec.Model == machine.PacketModel && spec.RouterBuffer > 0 {
			all = append(all, workloads.Default{Key: "machine.router_buffer", Value: spec.RouterBuffer.String(), Follows: []string{"machine.preset"}, Scales: true})
		}
	}
	// Even an empty list is kept, since a result without one is taken to be from an earlier release.
	workloads.SetDetail(result, "defaults", slices.DeleteFunc(all, func(d workloads.Default) bool { return !point.LeavesOpen(d.Key) }))
}

// Caveats returns the runs' warnings and the defaults in which they differ, for a command that ranks the runs itself.
func Caveats(s *analysis.Study) (lines []string) {
	for _, o := range s.Outcomes {
		if o.Result == nil {
			continue
		} else if warning, ok := workloads.Detail[string](o.Result, "warning"); ok {
			if line := settings.Printable("Warning: " + warning + "."); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return append(lines, private.Of(s).UnequalDefaults()...)
}
