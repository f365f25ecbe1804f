// Package reference lists every key of a scenario, for people and for editors. It gets them by running the code that checks a scenario.
package reference

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hpcsim/internal/base/device"
	"hpcsim/internal/scenario"
	"hpcsim/internal/scenario/together"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Reference is the keys in sections. In their names, NAME and a phase's kind in capitals stand for a word or a number of the user's, and 1 for a place in a list of tables.
type Reference struct {
	common              []Section
	machines, workloads []variant
}

// A Section is keys under a heading.
type Section struct {
	Heading string
	Keys    []settings.Declaration
}

// A variant is all the keys of [machine] or [workload] under one kind.
type variant struct {
	kind string
	keys []settings.Declaration
}

// A table whose name is the user's choice is declared only when there is one, so these have one of each.
const (
	withEveryPhase = `workload.phase = {SERIAL.kind = "serial", PARALLEL.kind = "parallel", HALO.kind = "halo", COLLECTIVE.kind = "collective", WAVEFRONT.kind = "wavefront", PIPELINE.kind = "pipeline", CHECKPOINT.kind = "checkpoint"}
workload.grid.NAME = 1`
	withEveryList = `machine.kind = "torus"
workload.kind = "flows"
fault = [{kind = "link"}]
other_job = [{nodes = 1}]
expect = [{metric = "time_s"}]`
)

func withEveryMachineTable(kind string) string {
	text := fmt.Sprintf("machine.kind = %q\nmachine.partitions.NAME.dims = [1]\nmachine.memory.NAME.capacity = 0", kind)
	for _, d := range device.Kinds() {
		text += "\n" + d.KeyPrefix() + d.SampleKey + " = 1"
	}
	return text
}

func parsed(text string) *settings.Document {
	document, err := settings.ParseTOML("reference", text)
	if err != nil {
		panic(err)
	}
	return document
}

func declaredBy(text string, read func(*settings.Table)) []settings.Declaration {
	root := settings.NewTable(parsed(text))
	read(root)
	return root.Declarations()
}

func under(keys []settings.Declaration, prefixes ...string) []settings.Declaration {
	return slices.DeleteFunc(slices.Clone(keys), func(key settings.Declaration) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key.Name, prefix) })
	})
}

func has(keys []settings.Declaration, key settings.Declaration) bool {
	return slices.ContainsFunc(keys, func(other settings.Declaration) bool { return other.Name == key.Name && reflect.DeepEqual(other, key) })
}

// Of returns the reference of a program with some workloads.
func Of(kinds []workloads.Kind) *Reference {
	r := new(Reference)
	for _, kind := range platform.Kinds() {
		keys := declaredBy(withEveryMachineTable(kind), func(root *settings.Table) { platform.Read(root, 0) })
		r.machines = append(r.machines, variant{kind, under(keys, "machine.")})
	}
	for _, kind := range append(slices.Clone(kinds), together.Background()) {
		r.workloads = append(r.workloads, variant{kind.Name, declaredBy(withEveryPhase, func(root *settings.Table) { kind.Read(root.Table("workload")) })})
	}
	s, _ := scenario.New(parsed(withEveryList), nil)
	point, _ := s.Prepare(0, kinds) // it lacks keys, but declares them
	all := point.Declarations()
	r.common = []Section{
		{"Every scenario", slices.Concat(under(all, "name", "seed", "workload.kind"), scenario.SweepRules(), under(all, "expect."), []settings.Declaration{scenario.WhereKey})},
		{"The job on a network", under(all, "job.", "model.")},
		{"Faults, noise and other jobs", slices.DeleteFunc(under(all, "fault.", "noise.", together.Key), func(key settings.Declaration) bool {
			return strings.Contains(key.Name, ".workload.") && !strings.HasSuffix(key.Name, ".kind")
		})},
	}
	return r
}

// Sections has each key once, unless it differs between kinds.
func (r *Reference) Sections() []Section {
	networks := r.machines[:len(r.machines)-1]
	shared := slices.DeleteFunc(slices.Clone(networks[0].keys), func(key settings.Declaration) bool {
		return slices.ContainsFunc(networks, func(v variant) bool { return !has(v.keys, key) })
	})
	sections := append(slices.Clone(r.common), Section{"Every machine with a network", shared})
	for _, v := range r.machines {
		own := slices.DeleteFunc(slices.Clone(v.keys), func(key settings.Declaration) bool { return has(shared, key) })
		sections = append(sections, Section{fmt.Sprintf("Machine `%s`", v.kind), own})
	}
	for _, v := range r.workloads {
		sections = append(sections, Section{fmt.Sprintf("Workload `%s`", v.kind), v.keys})
	}
	return sections
}

// units says how the quantities are written.
var units = map[string]string{
	"size": "B, kB, MB, GB, KiB, MiB, GiB…", "time": "ps, ns, us, ms, s, min, h", "rate": "MB/s, GB/s, GiB/s, Gbit/s…, or unlimited",
	"frequency": "Hz, kHz, MHz, GHz", "power": "mW, W, kW",
}

// Markdown returns the page of the manual.
func (r *Reference) Markdown() string {
	var page strings.Builder
	page.WriteString("# Keys\n\nGenerated from the declarations that check a scenario, by `go test ./test/repo -run KeyReference -update`. `hpcsim keys WORD` searches them.\n" +
		"The defaults are those of a bare kind; a preset supplies its own. A word in capitals stands for a name or a number of yours, and 1 for a place in a\n" +
		"`[[list]]`. [Scenarios](../guide/scenarios.md) explains the format.\n\n| Type | Units |\n|---|---|\n")
	for _, kind := range slices.Sorted(maps.Keys(units)) {
		fmt.Fprintf(&page, "| %s | %s |\n", kind, units[kind])
	}
	for _, section := range r.Sections() {
		page.WriteString("\n## " + section.Heading + "\n\n| Key | Type | Default | Range | Meaning |\n|---|---|---|---|---|\n")
		for _, key := range section.Keys {
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", key.Name, key.Type, key.Default, key.Range(), key.Help)
		}
	}
	return page.String()
}

// Details gives a key's type, units, default and range in a line.
func Details(key settings.Declaration) string {
	details := key.Type
	if unit := units[strings.TrimPrefix(key.Type, "list of ")]; unit != "" {
		details += " in " + unit
	}
	if key.Range() != "" {
		details += "; " + key.Range()
	}
	if key.Default == "required" {
		details += "; required"
	} else if key.Default != "" {
		details += "; by default " + key.Default
	}
	return details
}
