package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

const (
	// Up to maxMeasured routers the figures come from the graph, at a quadratic cost. Beyond, from the shape.
	maxMeasured = 1024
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
			platforms, err := distinctMachines(args[0], args[1:])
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

// distinctMachines returns a platform for each different network in a sweep.
func distinctMachines(source string, overrides []string) (platforms []*platform.Platform, err error) {
	opened, err := scenario.OpenMachine(source, overrides)
	if err != nil {
		return nil, err
	}
	for point := range opened.Len() {
		p, err := opened.Platform(point)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(platforms, func(seen *platform.Platform) bool {
			return seen.String() == p.String() && seen.Topology.Summary() == p.Topology.Summary()
		}) {
			platforms = append(platforms, p)
		}
	}
	return platforms, nil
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
	Machine        string   `json:"machine"`
	Nodes          int      `json:"nodes"`
	Routers        int      `json:"routers"`
	Cables         int      `json:"cables"`
	Diameter       int      `json:"diameter"`
	MeanHops       float64  `json:"mean_hops"`
	BisectionLinks int      `json:"bisection_links"`
	Bisection      sim.Rate `json:"bisection_Bps,omitempty"`
}

func figuresOf(p *platform.Platform) machineFigures {
	t, summary := p.Topology, p.Topology.Summary()
	if t.Routers() <= maxMeasured {
		summary = machine.Measure(t)
	}
	links := 0
	for _, link := range machine.AllLinks(t) {
		links += link.Cables
	}
	return machineFigures{p.String(), t.Nodes(), t.Routers(), links / 2, summary.Diameter, summary.MeanHops, summary.BisectionLinks, summary.BisectionBandwidth}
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
		text += fmt.Sprintf("%s\n  nodes      %d\n  routers    %d\n  cables     %d\n  diameter   %s\n  mean hops  %.5g\n  bisection  %s",
			f.Machine, f.Nodes, f.Routers, f.Cables, analysis.Count(f.Diameter, "hop"), f.MeanHops, analysis.Count(f.BisectionLinks, "link"))
		if f.Bisection != sim.Unlimited {
			text += fmt.Sprintf(", %v each way", f.Bisection)
		}
		text += "\n"
	}
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	}
	_, err := io.WriteString(w, text)
	return err
}
