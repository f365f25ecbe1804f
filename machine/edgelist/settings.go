package edgelist

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"hpcsim/internal/input/table"
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// Read builds the graph that the [machine] table describes. It returns nil after noting a problem.
func Read(keys *settings.Table, _ int) machine.Topology {
	path := settings.Path("file", "a table of edges: src, dst, and optionally bandwidth and cables; a number is a node, and a name a switch").Read(keys)
	inline := settings.List(settings.List(settings.Text("edges", `in place of a file, as in [[0, "s"], [1, "s", "10 GB/s"]]`))).Read(keys)
	hosts := settings.Int("switches_from", "vertices from this number on are switches too").AtLeast(1).AtMost(maxRouters).Read(keys)
	nodesPerRouter := settings.Int("nodes_per_router", "nodes on each vertex that is not a switch").Default(1).AtLeast(1).AtMost(machine.MaxNodes / maxRouters).Read(keys)
	usual := settings.Rate("link_bandwidth", "of each cable without a bandwidth of its own, in each direction").Read(keys)
	routing := settings.Choice("routing", "how routes are chosen", routings...).Default(Deterministic).Read(keys)

	l := &list{placeOf: map[[2]vertex]int{}}
	var reject func(*fault)
	switch {
	case !keys.OK():
		return nil
	case path != "" && (keys.Given("file") || !keys.Given("edges")):
		keys.Unused("with `file`", "edges")
		reject = func(f *fault) { keys.RejectFile("file", f.inFile(path)) }
		if err := l.readFile(path, usual); err != nil {
			keys.RejectFile("file", err)
		}
	case inline != nil:
		reject = func(f *fault) {
			keys.Reject("edges", fmt.Sprintf("is wrong at edge %d: %s", f.at, f.message), f.remedy)
		}
		if bad := l.readInline(inline, usual); bad != nil {
			reject(bad)
		}
	default:
		keys.Reject("file", "is missing", "name a table with the columns src and dst, or list the edges, as in edges = [[0, 1], [1, 2]]")
	}
	if !keys.OK() {
		return nil
	}
	g, bad := l.build(hosts, nodesPerRouter, routing)
	if bad != nil {
		reject(bad)
		return nil
	}
	return g
}

func (f *fault) inFile(path string) error {
	return settings.Problems{{Origin: settings.Origin{File: path, Line: f.at}, Message: f.message, Remedy: f.remedy}}
}

func (l *list) readInline(edges [][]string, usual sim.Rate) *fault {
	l.unit = "edge"
	for i, parts := range edges {
		if len(parts) != 2 && len(parts) != 3 {
			return &fault{i + 1, "it is not two ends and perhaps a bandwidth", `write each edge in brackets of its own, as in [[0, 1], [1, 2, "10 GB/s"]]`}
		}
		parts = append(parts, "")
		if bad := l.add(i+1, parts[0], parts[1], parts[2], usual, 1); bad != nil {
			return bad
		}
	}
	return nil
}

// meantToCount matches the columns that a user would not want passed over in silence, as a label may be.
var meantToCount = regexp.MustCompile(`^bw|^lat$|latency|delay|capacity|speed|^rate|weight|bps|b/s|^count|^links|^cable$`)

func (l *list) readFile(path string, usual sim.Rate) error {
	const mostCables = 1 << 16
	l.unit = "line"
	// OneOf makes the other columns visible.
	columns := table.Columns{Required: []string{"src", "dst"}, Optional: []string{"bandwidth", "cables"}, OneOf: []string{"src", "source", "from"}}
	var header *fault
	var src, dst string
	var hasBandwidth bool
	err := table.Read(path, columns, func(row *table.Row) {
		if src == "" {
			src, dst, header = readHeader(row.Columns(), row.Line())
			hasBandwidth = slices.Contains(row.Columns(), "bandwidth")
		}
		if header != nil {
			return
		}
		count, countIsClear := row.Whole("cables")
		bandwidth, bandwidthIsClear := row.Decimal("bandwidth")
		cables, err := sim.ParseCount(cmp.Or(count, "1"))
		if !countIsClear || !bandwidthIsClear {
			return
		} else if err != nil || cables < 1 || cables > mostCables {
			row.Reject(fmt.Sprintf("`cables` cannot be %q", row.Text("cables")), fmt.Sprintf("use a whole number from 1 to %d", mostCables))
		} else if bad := l.add(row.Line(), row.Text(src), row.Text(dst), bandwidth, usual, cables); bad != nil {
			row.Reject(bad.message, bad.remedy)
		} else if hasBandwidth && !row.Has("bandwidth") && usual == sim.Unlimited {
			row.Reject("the edge has no bandwidth", `fill it in, if need be with "unlimited", or set machine.link_bandwidth for such edges`)
		}
	})
	if header != nil {
		return header.inFile(path)
	} else if err == nil && l.entries == nil {
		return (&fault{1, "the table holds no edges", "add a row below its header, such as 0,1"}).inFile(path)
	}
	return err
}

// readHeader finds the columns of the two ends.
func readHeader(names []string, line int) (src, dst string, bad *fault) {
	first := func(choices ...string) string {
		return choices[max(slices.IndexFunc(choices, func(name string) bool { return slices.Contains(names, name) }), 0)]
	}
	src, dst = first("src", "source", "from"), first("dst", "target", "destination", "to")
	if !slices.Contains(names, dst) {
		return src, dst, &fault{line, "the table has no column `dst`", "begin it with the line src,dst"}
	}
	for _, name := range names {
		_, near := settings.Nearest(name, []string{"bandwidth"})
		if name != "bandwidth" && (near || meantToCount.MatchString(name)) {
			return src, dst, &fault{line, fmt.Sprintf("the column `%s` would have no effect", name),
				"call it `bandwidth`, with a unit in each cell, or `cables`, or remove it; every edge has the same machine.hop_latency"}
		}
	}
	return src, dst, nil
}
