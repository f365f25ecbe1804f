package scenario

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/base/device"
	"hpcsim/internal/scenario/together"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// noteUnfelt notes the keys of the machine and the job that a checked workload cannot feel.
func noteUnfelt(root *settings.Table, kind string, w workloads.Workload, model machine.NetworkModel) {
	unfelt, reason := together.UnfeltBy(w), "on this "+kind+" workload"
	if model != machine.FlowModel { // the others cut every transfer by it
		unfelt = slices.DeleteFunc(slices.Clone(unfelt), func(key string) bool { return key == "machine.packet_size" })
	}
	// Where the ranks decide the nodes, even a workload without ranks feels them.
	decidesNodes := root.Given("job.ranks") || root.Given("job.mapping_file") || root.Given("job.rank_nodes")
	for _, key := range root.GivenKeys() {
		matches := func(name string) bool {
			return key == name || strings.HasSuffix(name, ".") && strings.HasPrefix(key, name)
		}
		if slices.ContainsFunc(unfelt, matches) && !(decidesNodes && strings.HasPrefix(key, "job.")) {
			root.Unused(reason, key)
		}
	}
	if !slices.Contains(unfelt, "machine.storage.") {
		return
	}
	for _, fault := range root.List("fault") {
		if what, _ := fault.Peek("kind"); what.String() == "ost" || what.String() == "io-node" {
			fault.Unused(reason+", which uses no storage", fault.FirstGiven("speed", "kind"))
		}
	}
}

func notedKey(note string) string {
	key, _, _ := strings.Cut(note, " has no effect")
	return key
}

// commonNotes keeps one note for each key that both lists have. The reasons may differ from point to point.
func commonNotes(notes, others []string) (common []string) {
	for _, note := range notes {
		sameKey := func(other string) bool { return notedKey(other) == notedKey(note) }
		if slices.ContainsFunc(others, sameKey) && !slices.ContainsFunc(common, sameKey) {
			common = append(common, note)
		}
	}
	return common
}

// nameOwners says which workloads, or kinds of machine, have a key that the chosen one does not know.
func nameOwners(err error, root *settings.Table, kinds []workloads.Kind) error {
	problems, _ := err.(settings.Problems)
	for i, problem := range problems {
		key, unknown := strings.CutPrefix(strings.TrimSuffix(problem.Message, "`"), "unknown key `")
		job, name, inWorkload := strings.Cut(key, "workload.")
		if kind, _ := root.Peek("machine.kind"); unknown && strings.HasPrefix(key, "machine.") && kind.String() != device.DPU.Server.MachineKind {
			if owners := machinesWith(key); owners != nil {
				problems[i].Message = fmt.Sprintf("`%s` is a key of the kind %s, and this machine is a %s", key, strings.Join(owners, " or "), kind)
				problems[i].Remedy = "remove it, or choose such a machine; `hpcsim init` gives a copy of a built-in scenario to edit"
			}
		}
		if !unknown || !inWorkload {
			continue
		}
		chosen := together.Background().Name
		if written, ok := root.Peek(job + "workload.kind"); ok {
			chosen = written.String()
		}
		if owners := ownersOf(name, kinds); owners != nil {
			problems[i].Message = fmt.Sprintf("`%s` is a key of %s, and not of %s", key, strings.Join(owners, ", "), chosen)
		}
	}
	return err
}

// machinesWith returns the kinds of network that have a key.
func machinesWith(key string) (owners []string) {
	for _, kind := range platform.Kinds() {
		if kind != device.DPU.Server.MachineKind && declares(fmt.Sprintf("machine.kind = %q", kind), key, func(root *settings.Table) { platform.Read(root, 0) }) {
			owners = append(owners, kind)
		}
	}
	return owners
}

func ownersOf(name string, kinds []workloads.Kind) (owners []string) {
	for _, kind := range kinds {
		if declares("", name, func(keys *settings.Table) { kind.Read(keys) }) {
			owners = append(owners, kind.Name)
		}
	}
	return owners
}

// declares reports whether reading some TOML asks for a key.
func declares(text, key string, read func(*settings.Table)) bool {
	document, _ := settings.ParseTOML("", text)
	keys := settings.NewTable(document)
	read(keys)
	return slices.ContainsFunc(keys.Declarations(), func(d settings.Declaration) bool { return d.Name == key })
}
