// Package conformance holds the network models to what they all promise, and to queueing theory. It has
// only tests, which use the models as a workload does.
package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testheavy"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

const (
	packetSize = 256
	// packetTime is that of a full packet on a link of 1 GB/s, which is the slowest thing on most machines here.
	packetTime = packetSize * sim.Nanosecond
)

var (
	allModels = []machine.NetworkModel{machine.FlowModel, machine.AutoModel, machine.PacketModel}
	// queueingModels are those in which short messages share links.
	queueingModels = allModels[1:]
)

// A shape is the keys of a topology, without its rates.
type shape struct {
	name, keys string
	// spreads is true if traffic may leave its fixed route.
	spreads bool
}

const (
	dragonflyKeys = `kind = "dragonfly"; groups = 4; chassis = 2; routers = 2; nodes_per_router = 2; `
	fatTreeKeys   = `kind = "fattree"; levels = 3; radix = 4; `
	edgeListKeys  = `kind = "graph"; nodes_per_router = 2; edges = [[0, "a"], [1, "a"], [2, "b"], [3, "b"], [4, "c"], [5, "c"], ["a", "b"], ["b", "c"], ["c", "a"], [0, 3], [1, 4], [2, 5]]; `
	// oneLink joins nodes 0 to 7 to nodes 8 to 15.
	oneLink = `kind = "graph"; nodes_per_router = 8; edges = [[0, 1]]; link_bandwidth = "1 GB/s"; `
)

var shapes = []shape{
	{"torus", `kind = "torus"; dims = [5, 4]`, false},
	{"adaptive torus", `kind = "torus"; dims = [4, 3, 2]; routing = "adaptive"`, true},
	{"mesh", `kind = "torus"; dims = [4, 4]; wrap = [false, false]`, false},
	{"dragonfly", dragonflyKeys, false},
	{"valiant dragonfly", dragonflyKeys + `routing = "valiant"`, true},
	{"adaptive dragonfly", dragonflyKeys + `routing = "adaptive"`, true},
	{"fat tree", fatTreeKeys, false},
	{"adaptive fat tree", fatTreeKeys + `routing = "adaptive"`, true},
	{"edge list", edgeListKeys, false},
	{"adaptive edge list", edgeListKeys + `routing = "adaptive"`, true},
}

// An outfit is the rates and latencies of a machine.
type outfit struct{ name, keys string }

const (
	latencies  = `hop_latency = "50 ns"; interface_latency = "300 ns"; memory_latency = "20 ns"; `
	slowLinks  = `link_bandwidth = "1 GB/s"; `
	fastNodes  = `injection_bandwidth = "2 GB/s"; memory_bandwidth = "4 GB/s"; `
	plainRates = slowLinks + fastNodes + latencies + `router_buffer = "1 KiB"; `
)

var outfits = []outfit{
	{"plain", plainRates},
	{"no limits", latencies},
	{"nothing costs", ""},
	{"only links", slowLinks},
	{"no latency", slowLinks + fastNodes + `router_buffer = "256 B"; virtual_channels = 1`},
	{"only interfaces", latencies + `injection_bandwidth = "1 GB/s"; router_buffer = "1 KiB"`},
	{"three interfaces", plainRates + `interfaces = 3; congestion_control = true; message_gap = "40 ns"`},
	{"duplex", latencies + fastNodes + `link_bandwidth = "3 GB/s"; duplex_bandwidth = "2.5 GB/s"; transfer_bandwidth = "1 GB/s"; message_gap = "200 ns"; router_buffer = "2 KiB"`},
}

// parse reads a scenario whose lines may be joined by semicolons. The model is set afterwards, since a scenario
// may not have keys that its model ignores.
func parse(t *testing.T, model machine.NetworkModel, text string) *platform.Platform {
	t.Helper()
	p, err := platform.Parse("model.network = \"packet\"\n" + strings.ReplaceAll(text, ";", "\n"))
	require.NoError(t, err)
	p.Spec.Model = model
	return p
}

// build makes a machine from keys of [machine].
func build(t *testing.T, model machine.NetworkModel, keys ...string) *platform.Platform {
	t.Helper()
	return parse(t, model, fmt.Sprintf("[machine]; packet_size = %d; %s", packetSize, strings.Join(keys, ";")))
}

func forModels(t *testing.T, models []machine.NetworkModel, test func(*testing.T, machine.NetworkModel)) {
	for _, model := range models {
		t.Run(string(model), func(t *testing.T) { test(t, model) })
	}
}

// forMachines runs a test on every shape with every outfit, under every model. A plain run takes a quarter of them.
func forMachines(t *testing.T, test func(*testing.T, *platform.Platform, shape)) {
	forModels(t, allModels, func(t *testing.T, model machine.NetworkModel) {
		for i, s := range shapes {
			for j, o := range outfits {
				if (i+j)%4 != 0 && !testheavy.Thorough() {
					continue
				}
				t.Run(s.name+", "+o.name, func(t *testing.T) { test(t, build(t, model, s.keys, o.keys), s) })
			}
		}
	})
}
