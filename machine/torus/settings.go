package torus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/machine"
	"hpcsim/sim/settings"
)

// Read builds the torus that the [machine] table describes. Of a machine with
// partitions it takes the smallest that holds jobNodes, or else the largest;
// with jobNodes 0, its default one. It returns nil after noting a problem.
func Read(keys *settings.Table, jobNodes int) machine.Topology {
	config := readShape(keys)
	config.LinkBandwidth = settings.Rate("link_bandwidth", "of each link, in each direction").Read(keys)
	config.Routing = settings.Choice("routing", "how routes are chosen", routings...).Default(DimensionOrder).Read(keys)
	partitions := readPartitions(keys.Table("partitions"))
	name := settings.Text("partition", "the partition to run on; by default the smallest that holds the job").Read(keys)
	defaultName := settings.Text("default_partition", "the partition for a job whose size is not given").Read(keys)

	switch {
	case !keys.OK():
		return nil
	case config.Dims != nil:
		keys.Unused("with `dims`", "partition")
	case len(partitions) == 0:
		keys.Reject("dims", "is missing", "give the sides of the torus, as in dims = [4, 4, 4]")
		return nil
	default:
		if jobNodes == 0 {
			name = cmp.Or(name, defaultName)
		}
		chosen, ok := choosePartition(keys, partitions, name, jobNodes)
		if !ok {
			return nil
		}
		config.Dims = chosen.Dims
		if config.Wrap == nil {
			config.Wrap = chosen.Wrap
		}
	}
	t, err := New(config)
	if err != nil {
		if config.Wrap != nil && len(config.Wrap) != len(config.Dims) {
			keys.Reject("wrap", "does not fit: "+err.Error(), "give true or false for each dimension")
		} else {
			keys.Reject("dims", "is not possible: "+err.Error(), "use fewer or shorter sides")
		}
		return nil
	}
	return t
}

func readShape(keys *settings.Table) Config {
	return Config{
		Dims: settings.List(settings.Int("dims", "the sides; the last varies fastest in node numbers").AtLeast(1).AtMost(machine.MaxNodes)).Read(keys),
		Wrap: settings.List(settings.Bool("wrap", "for each dimension, whether it closes into a ring; by default all do")).Read(keys),
	}
}

type partition struct {
	Config
	name  string
	nodes int
}

// readPartitions returns them from the smallest up. Of equal ones the first written is the default.
func readPartitions(keys *settings.Table) []partition {
	var partitions []partition
	for _, name := range keys.Tables() {
		shape := readShape(keys.Table(name))
		if t, err := New(shape); err == nil {
			partitions = append(partitions, partition{shape, name, t.nodes})
		} else if keys.OK() {
			keys.Table(name).Reject("dims", "is not possible: "+err.Error(), "give dims, and wrap if any dimension is open")
		}
	}
	slices.SortStableFunc(partitions, func(a, b partition) int { return cmp.Compare(a.nodes, b.nodes) })
	return partitions
}

func choosePartition(keys *settings.Table, partitions []partition, name string, jobNodes int) (partition, bool) {
	var names []string
	for _, p := range partitions {
		if name == "" && p.nodes >= jobNodes || name == p.name {
			return p, true
		}
		names = append(names, p.name)
	}
	if name == "" {
		return partitions[len(partitions)-1], true
	}
	keys.Reject(keys.FirstGiven("partition", "default_partition"), fmt.Sprintf("cannot be %q: there is no such partition", name),
		"use one of "+strings.Join(names, ", ")+", or leave it out to get the smallest that holds the job")
	return partition{}, false
}
