package tune

import (
	"maps"
	"slices"
	"strings"

	"hpcsim/internal/scenario"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

var usualRanges = map[string]string{
	"aggregators": "1..256:x2", "buffer_size": "1MiB..256MiB:x2", "stripe_count": "1,2,4,8,16,32,48,64,128,-1", "stripe_size": "1MiB..256MiB:x2",
	"fanout": "2,3,4,6,8,12,16,24,32,64,128,256,512", "tasklets": "1..24", "block_size": "8B..2KiB:x2",
}

// UsualKeys returns those that have a usual range.
func UsualKeys() []string { return slices.Sorted(maps.Keys(usualRanges)) }

// UsualRanges returns an override for each of some keys, wherever the scenario has it, as in a skeleton's checkpoint.
func UsualRanges(s *scenario.Scenario, kinds []workloads.Kind, names []string) (overrides []string, err error) {
	point, fault := s.Prepare(0, kinds)
	for _, typed := range names {
		origin, name := settings.Origin{Argument: "--keys " + typed}, strings.TrimSpace(typed[strings.LastIndex(typed, ".")+1:])
		table := "workload."
		if strings.HasPrefix(name, "stripe_") {
			table = "machine."
		}
		i := slices.IndexFunc(point.Declarations(), func(d settings.Declaration) bool {
			return strings.HasPrefix(d.Name, table) && strings.HasSuffix(d.Name, "."+name)
		})
		switch {
		case usualRanges[name] == "":
			return nil, settings.Problems{{Origin: origin, Message: "that key has no usual range", Remedy: "give its values, as in workload.aggregators=1..64:x2"}}
		case i < 0 && fault != nil:
			return nil, fault
		case i < 0:
			return nil, settings.Problems{{Origin: origin, Message: "the scenario has no key `" + name + "`", Remedy: "`hpcsim keys " + name + "` shows where it belongs"}}
		}
		overrides = append(overrides, point.Declarations()[i].Name+"="+usualRanges[name])
	}
	return overrides, nil
}
