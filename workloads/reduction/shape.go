package reduction

import (
	"fmt"
	"slices"

	"hpcsim/internal/input/textfile"
	"hpcsim/machine"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/shared"
)

// treeSettings say which tree to build, and where.
type treeSettings struct {
	fanOut              int
	specification, file string
	options             overlay.PlaceOptions
	header              sim.Bytes
}

var (
	shapeKeys = []string{"fanout", "tree", "topology_file"}
	treeKeys  = append([]string{"tree_hosts", "tree_placement", "tree_per_node", "packet_header"}, shapeKeys...)
)

func readTreeSettings(keys *settings.Table) treeSettings {
	return treeSettings{
		fanOut:        shared.ReadFanOut(keys),
		specification: settings.Text("tree", `the shape of the tree: "flat", "b:16^2", "b:4x32", "k:12@374" or "g:3:0,2"`).Read(keys),
		file:          settings.Path("topology_file", "an MRNet topology of the front end and the communication processes").Read(keys),
		header:        settings.Size("packet_header", "bytes added to each packet of the tree; assumed").Default(shared.PacketHeader).AtMost(sim.MiB).Read(keys),
		options: overlay.PlaceOptions{
			Hosts:     settings.Choice("tree_hosts", "where the tree runs: nodes beside the job's, or the job's own; auto is dedicated where there are enough", overlay.AnyHosts, overlay.Dedicated, overlay.Shared).Default(overlay.AnyHosts).Read(keys),
			Placement: settings.Choice("tree_placement", "how the processes of the tree lie on its hosts", overlay.Near, overlay.Packed, overlay.Spread).Default(overlay.Near).Read(keys),
			PerNode:   settings.Int("tree_per_node", "most processes of the tree on a node; by default job.ranks_per_node").AtLeast(1).AtMost(machine.MaxRanks).Read(keys),
		},
	}
}

func (s treeSettings) place(keys *settings.Table, p *platform.Platform) *overlay.Layout {
	if given := slices.DeleteFunc(slices.Clone(shapeKeys), func(key string) bool { return !keys.Given(key) }); len(given) > 1 {
		keys.Reject(given[1], fmt.Sprintf("cannot be used with `workload.%s`", given[0]), "give one of fanout, tree and topology_file")
		return nil
	}
	if threads := p.Spec.HardwareThreads; threads > 0 && s.options.PerNode > threads {
		keys.Reject("tree_per_node", fmt.Sprintf("cannot be %d: a node has %d hardware threads", s.options.PerNode, threads), fmt.Sprintf("use at most %d", threads))
	}
	t := s.build(keys, p.Job.Ranks())
	if t == nil {
		return nil
	}
	layout, err := overlay.Place(t, p.Topology, p.Job, s.options)
	if err != nil {
		keys.Reject(keys.FirstGiven("tree_hosts", "tree_per_node"), "leaves no room: "+err.Error(),
			`raise tree_per_node, use tree_hosts = "shared", or leave nodes free: a smaller job, or a larger machine.partition`)
	}
	return layout
}

func (s treeSettings) build(keys *settings.Table, ranks int) (t *overlay.Tree) {
	var err error
	switch {
	case s.file != "":
		var text string
		if text, err = textfile.Read(s.file, 64*sim.MiB); err == nil {
			t, err = overlay.ParseTopology(s.file, text)
		}
		if keys.Unused("with a topology file, each of whose hosts is a node", "tree_per_node"); err != nil {
			keys.RejectFile("topology_file", err)
		}
	case keys.Given("tree"):
		if t, err = overlay.Generate(s.specification); err != nil {
			keys.Reject("tree", fmt.Sprintf("cannot be %.60q: %v", s.specification, err),
				`write "flat", "b:16^2", "b:4x32", "k:12@374" or "g:3:0,2"; on the command line a bare comma starts a sweep, so there write 'workload.tree="g:3:0,2"'`)
		}
	default:
		t = shared.TreeOver(keys, s.fanOut, ranks)
	}
	return t
}
