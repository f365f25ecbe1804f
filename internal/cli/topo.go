package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/internal/scenario/together"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

const (
	// Up to maxMeasured routers the graph is searched too, at a quadratic cost.
	maxMeasured = 1200
	maxDrawn    = 1 << 17
)

func topoCommand() *cobra.Command {
	var asDOT, asJSON bool
	command := &cobra.Command{
		Use:   "topo SCENARIO|PRESET [KEY=VALUE …]",
		Short: "Describe a machine's network: diameter, mean hops and bisection",
		Example: `  hpcsim topo mira job.nodes=1024
  hpcsim topo mira job.nodes=32 --dot > mira.dot`,
		Args: needsArgument("a scenario or the name of a preset"),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			platforms, err := scenario.Await(ctx, func() ([]*platform.Platform, error) { return distinctMachines(ctx, args[0], args[1:]) })
			if err != nil {
				return err
			}
			if asDOT {
				return writeDOT(command.OutOrStdout(), platforms)
			}
			return failed(describeMachines(command.OutOrStdout(), platforms, asJSON))
		},
	}
	command.Flags().BoolVar(&asDOT, "dot", false, "print the routers and cables for Graphviz")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("dot", "json")
	return command
}

// notOfMachine matches overrides in the tables that [scenario.Scenario.Platform] passes over.
var notOfMachine = regexp.MustCompile(`^\s*(sweep\.)?(workload|expect|` + together.Key + `)\.`)

// distinctMachines returns a platform for each different network in a sweep.
func distinctMachines(ctx context.Context, source string, overrides []string) (platforms []*platform.Platform, err error) {
	if i := slices.IndexFunc(overrides, notOfMachine.MatchString); i >= 0 {
		return nil, badArgument(overrides[i], "`hpcsim topo` describes the machine alone, so this has no effect", "leave it out, or try it with `hpcsim check`")
	}
	opened, err := scenario.OpenMachine(source, overrides)
	if err != nil {
		return nil, err
	}
	for point := 0; point < opened.Len() && ctx.Err() == nil; point++ {
		p, err := opened.Platform(point)
		if err != nil {
			return nil, err
		}
		if !p.HasNetwork() {
			return nil, badArgument(source, fmt.Sprintf("%v, has no network: %s reach each other only through the host", p, p.Devices()[0].Name), "name a networked machine, such as mira")
		}
		if !slices.ContainsFunc(platforms, func(seen *platform.Platform) bool {
			return seen.String() == p.String() && reflect.DeepEqual(seen.Topology, p.Topology)
		}) {
			platforms = append(platforms, p)
		}
	}
	return platforms, context.Cause(ctx)
}

func writeDOT(w io.Writer, platforms []*platform.Platform) error {
	topology := platforms[0].Topology
	if len(platforms) > 1 {
		return badArgument("--dot", fmt.Sprintf("the sweep has %d different networks", len(platforms)), "pick one with KEY=VALUE")
	} else if topology.Routers() > maxDrawn {
		return badArgument("--dot", fmt.Sprintf("the network has %d routers, and the limit for drawing is %d", topology.Routers(), maxDrawn), "pick a smaller one")
	}
	text, err := machine.DOT(topology)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", text)
	}
	return failed(err)
}

type machineFigures struct {
	Machine        string         `json:"machine"`
	Nodes          int            `json:"nodes"`
	ComputeNodes   int            `json:"compute_nodes"`
	Routers        int            `json:"routers"`
	Cables         map[string]int `json:"cables"`
	Diameter       int            `json:"diameter"`
	MeanHops       float64        `json:"mean_hops"`
	BisectionLinks int            `json:"bisection_links"`
	Bisection      sim.Rate       `json:"bisection_Bps,omitempty"`
	// Ports is how many of its own a node's interfaces have, if more than one. The hops are then between interfaces.
	Ports int `json:"ports_per_node,omitempty"`
	// RailMeanHops is between the first interfaces of the nodes.
	RailMeanHops float64 `json:"first_interface_mean_hops,omitempty"`
	// The shortest paths through the wiring, which a routing rule may not take.
	WiringDiameter int      `json:"wiring_diameter,omitempty"`
	WiringMeanHops float64  `json:"wiring_mean_hops,omitempty"`
	Notes          []string `json:"notes,omitempty"`
}

func figuresOf(p *platform.Platform) machineFigures {
	t, routed := p.Topology, p.Topology.Summary()
	f := machineFigures{
		Machine: p.String(), Nodes: t.Nodes(), ComputeNodes: len(machine.ComputeNodes(t)), Routers: t.Routers(),
		Diameter: routed.Diameter, MeanHops: routed.MeanHops, BisectionLinks: routed.BisectionLinks, Bisection: routed.BisectionBandwidth,
		Notes: p.Notes(),
	}
	if t.Routers() <= maxMeasured {
		wired := machine.Measure(t)
		f.BisectionLinks, f.Bisection, f.WiringDiameter, f.WiringMeanHops = wired.BisectionLinks, wired.BisectionBandwidth, wired.Diameter, wired.MeanHops
	}
	if _, ports := machine.Ports(t); ports > 1 {
		f.Ports, f.RailMeanHops = ports, firstInterfaceMeanHops(t)
	}
	f.Cables = map[string]int{}
	for _, link := range machine.AllLinks(t) {
		if link.From < link.To {
			f.Cables[link.Class] += link.Cables
		}
	}
	return f
}

// firstInterfaceMeanHops returns 0 where it would have to visit every pair of nodes.
func firstInterfaceMeanHops(t machine.Topology) (mean float64) {
	if summer, ok := t.(machine.DistanceSummer); ok {
		nodes := machine.ComputeNodes(t)
		for _, sum := range summer.DistanceSums(nodes) {
			mean += float64(sum)
		}
		mean /= float64(len(nodes)) * float64(len(nodes))
	}
	return mean
}

func (f machineFigures) String() string {
	nodes, bisection := analysis.Count(f.Nodes, ""), analysis.Count(f.BisectionLinks, "link")
	if f.ComputeNodes < f.Nodes {
		nodes += ", of which " + analysis.Count(f.ComputeNodes, "") + " compute"
	}
	if f.Bisection != sim.Unlimited {
		bisection += fmt.Sprintf(", %v each way", f.Bisection)
	}
	var cables []string
	for _, class := range slices.Sorted(maps.Keys(f.Cables)) {
		cables = append(cables, analysis.Count(f.Cables[class], "")+" "+class)
	}
	text := fmt.Sprintf("%s\n  nodes      %s\n  routers    %s\n  cables     %s\n  diameter   %s\n  mean hops  %.5g\n  bisection  %s\n",
		f.Machine, nodes, analysis.Count(f.Routers, ""), cmp.Or(strings.Join(cables, ", "), "none"), analysis.Count(f.Diameter, "hop"), f.MeanHops, bisection)
	if f.Ports > 1 {
		text += fmt.Sprintf("  Hops are between any two interfaces, of which a node has %d.", f.Ports)
		if f.RailMeanHops > 0 {
			text += fmt.Sprintf(" Between the nodes' first interfaces the mean is %.5g.", f.RailMeanHops)
		}
		text += "\n"
	}
	for _, note := range f.Notes {
		text += "  Note: " + note + ".\n"
	}
	if f.WiringMeanHops > 0 && f.WiringMeanHops < f.MeanHops*(1-1e-9) {
		text += fmt.Sprintf("  The wiring has shorter paths than the routes: diameter %d, mean hops %.5g.\n", f.WiringDiameter, f.WiringMeanHops)
	}
	return text
}

func describeMachines(w io.Writer, platforms []*platform.Platform, asJSON bool) error {
	var document struct {
		Format   int              `json:"format"`
		Machines []machineFigures `json:"machines"`
	}
	document.Format = 1
	text := ""
	for _, p := range platforms {
		f := figuresOf(p)
		document.Machines = append(document.Machines, f)
		text += f.String()
	}
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	}
	_, err := io.WriteString(w, text)
	return err
}
