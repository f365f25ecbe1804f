// Package gpu models the GPUs in a machine's nodes: the links between them and to the network, kernels that take
// the time of a roofline, streams, and collectives as NCCL runs them. docs/models/gpus.md gives the model.
package gpu

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/internal/base/device"
	"hpcsim/machine"
	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/machine/gpu/internal/wiring"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A Config describes the GPUs of a node. It never changes.
type Config struct{ node }

type node struct {
	name              string
	perNode           int
	flops, efficiency float64
	memory            sim.Bytes
	memoryBandwidth   sim.Rate

	fabric                                      fabric
	links                                       wiring.Links // nil with a switch
	linkBandwidth, pcieBandwidth, hostBandwidth sim.Rate
	path                                        interfacePath
	interfaces                                  int
	library                                     library
	mostTransfers                               float64
}

type fabric string

const (
	directLinks fabric = "direct"
	switched    fabric = "switch"
	onlyPCIe    fabric = "pcie"
)

type interfacePath string

const (
	throughSwitch interfacePath = "pcie-switch"
	throughHost   interfacePath = "host"
	attached      interfacePath = "direct"
)

// library holds [machine.gpu.nccl].
type library struct {
	generation               nccl.Generation
	amdHost, reducesInSwitch bool
	channels                 int
	pluginLatency            sim.Time

	launch                       sim.Time
	local, network               [nccl.Protocols]sim.Time
	eagerLimit, shortLimit       sim.Bytes
	rendezvous, refill, llRefill sim.Time
	peerOverhead, shortOverhead  sim.Time
	llBandwidth, sendBandwidth   sim.Rate
	treeEfficiency               float64
}

const (
	mostPerNode = 256
	// mostWithDirectLinks bounds the search for rings.
	mostWithDirectLinks = 16
	mostTransfers       = 1e9
	usualTransfers      = 100_000
)

// ReadConfig reads [machine.gpu], and the GPUs' key of [model]. It returns nil if a node has none.
func ReadConfig(machineKeys, model *settings.Table, spec *machine.Spec) (c *Config) {
	most := settings.Number("gpu_transfers", "about the most transfers in one collective on GPUs, above which its chunks move in batches; 0 for the most that is allowed").Default(usualTransfers).AtLeast(0).AtMost(mostTransfers).Read(model)
	if slices.Contains(machineKeys.Tables(), device.GPU.Table) {
		c = readNode(machineKeys.Table(device.GPU.Table), spec)
	}
	if c == nil || c.perNode == 0 {
		model.Unused("on a machine without GPUs", "gpu_transfers")
		return nil
	}
	c.mostTransfers = cmp.Or(most, mostTransfers)
	return c
}

func readNode(keys *settings.Table, spec *machine.Spec) *Config {
	c := node{
		perNode:         settings.Int("count", "GPUs in a node; 0 for none").Required().AtLeast(0).AtMost(mostPerNode).Read(keys),
		name:            settings.Text("name", "what they are called, such as A100").Read(keys),
		flops:           settings.Number("flops", "peak floating-point operations of one GPU in a second, on dense 16-bit matrices; 0 for no limit").Default(0).AtLeast(0).AtMost(1e21).Read(keys),
		efficiency:      settings.Number("efficiency", "the share of that peak that large kernels reach").Default(1).AtLeast(0.001).AtMost(1).Read(keys),
		memory:          settings.Size("memory", "of one GPU; 0 for no limit").Default(0).Read(keys),
		memoryBandwidth: settings.Rate("memory_bandwidth", "what a kernel can read and write there").Read(keys),
		fabric:          settings.Choice("fabric", "what joins the GPUs of a node: direct links, a switch, or only PCIe", directLinks, switched, onlyPCIe).Default(switched).Read(keys),
		linkBandwidth:   settings.Rate("link_bandwidth", "each way, of a direct link or of a GPU's port at the switch").Read(keys),
		pcieBandwidth:   settings.Rate("pcie_bandwidth", "each way, between a GPU and the interfaces or the host").Read(keys),
		hostBandwidth:   settings.Rate("host_bandwidth", "shared by all that passes through the host, between GPUs without a link").Read(keys),
		path:            settings.Choice("interface_path", "how a GPU reaches its network interface", throughSwitch, throughHost, attached).Default(throughSwitch).Read(keys),
		interfaces:      max(spec.Interfaces, 1),
		library:         readLibrary(keys.Table("nccl")),
	}
	c.readLinks(keys)
	return &Config{c}
}

func (c *node) readLinks(keys *settings.Table) {
	entries := settings.List(settings.Text("links", `the pairs that have a direct link, such as "0-1", or "0-1 x2" for two; by default every pair has one`)).Read(keys)
	if c.fabric != directLinks {
		keys.Unused(`unless the fabric is "direct"`, "links")
	}
	switch {
	case c.fabric == onlyPCIe:
		keys.Unused(`while the fabric is "pcie"`, "link_bandwidth")
		c.links = wiring.All(c.perNode, 0)
	case c.fabric == switched || c.perNode == 0:
		keys.Unused(`while the fabric is "switch"`, "host_bandwidth")
	case c.perNode > mostWithDirectLinks:
		keys.Reject("count", fmt.Sprintf("cannot be %d with direct links", c.perNode), fmt.Sprintf(`use at most %d, or fabric = "switch"`, mostWithDirectLinks))
	case len(entries) == 0:
		c.links = wiring.All(c.perNode, 1)
	default:
		var err error
		if c.links, err = wiring.Parse(c.perNode, entries); err != nil && keys.OK() {
			keys.Reject(keys.FirstGiven("links", "count"), "does not fit: `links` "+err.Error(), `set machine.gpu.links, with each pair once and GPUs counted from 0, as in ["0-1 x2", "1-2"]; or choose another fabric`)
		}
	}
}

func readLibrary(keys *settings.Table) (l library) {
	duration := func(name, help string) sim.Time {
		return settings.Duration(name, help).Default(0).AtMost(sim.Second).Read(keys)
	}
	l.generation = settings.Choice("generation", "whose limits the rule that chooses an algorithm goes by", nccl.Volta, nccl.Ampere, nccl.Hopper).Default(nccl.Ampere).Read(keys)
	l.amdHost = settings.Bool("amd_host", "whether the host is an AMD processor, which that rule expects to be slower").Default(false).Read(keys)
	l.pluginLatency = duration("plugin_latency", "what the network's plugin reports to that rule")
	l.reducesInSwitch = settings.Bool("nvls", "whether the real switch can reduce; that is not modelled, and a run then says so").Default(false).Read(keys)
	l.channels = settings.Int("channels", "of a collective over all the GPUs of one node").Default(24).AtLeast(2).AtMost(nccl.MaxChannels).Read(keys)
	l.launch = duration("launch_overhead", "time for a call to begin")
	for p, name := range nccl.ProtocolNames {
		l.local[p] = duration(name+"_local_latency", "added to a chunk between two GPUs of a node, under the protocol "+name)
		l.network[p] = duration(name+"_network_latency", "added to a chunk between two nodes, beside the network's own")
	}
	l.llBandwidth = settings.Rate("ll_bandwidth", "the data that a GPU can send to other nodes under the protocol ll, which goes through the host").Read(keys)
	l.eagerLimit = settings.Size("eager_limit", "largest message that crosses the network without a handshake").Default(0).Read(keys)
	l.rendezvous = duration("rendezvous_latency", "added to a larger one")
	l.refill = duration("refill_gap", "least time for each message of a ring or a tree across the network, once its connection has used all its slots")
	l.llRefill = duration("ll_refill_gap", "the same under the protocol ll")
	l.treeEfficiency = settings.Number("tree_efficiency", "the share of the network's bandwidth that is left to a tree of more than two nodes, whose interfaces each serve several peers").Default(1).AtLeast(0.01).AtMost(1).Read(keys)
	l.peerOverhead = duration("peer_overhead", "least time that a GPU needs for each send to another node, as in an alltoall")
	l.shortLimit = settings.Size("short_limit", "largest of those sends that costs `short_overhead` more").Default(0).Read(keys)
	l.shortOverhead = duration("short_overhead", "what such a short send costs more")
	l.sendBandwidth = settings.Rate("send_bandwidth", "most that those sends of a GPU reach together").Read(keys)
	return l
}

// PerNode returns how many GPUs a node has.
func (c *Config) PerNode() int { return c.perNode }

// Memory returns that of one GPU, or 0 if it has no limit.
func (c *Config) Memory() sim.Bytes { return c.memory }

// PeakFlops returns what one GPU can do in a second, or 0 if it has no limit.
func (c *Config) PeakFlops() float64 { return c.flops }

// String gives their number and their fabric in a few words.
func (c *Config) String() string {
	kind := "GPU"
	if c.name != "" {
		kind = settings.Printable(c.name) + " GPU"
	}
	if c.perNode == 1 {
		return "1 " + kind
	}
	return fmt.Sprintf("%d %ss %s", c.perNode, kind, map[fabric]string{directLinks: "with direct links", switched: "on a switch", onlyPCIe: "on PCIe"}[c.fabric])
}

// interfacesOf returns the first of those nearest to a GPU, and their number.
func (c *node) interfacesOf(slot int) (first, count int) {
	first = slot * c.interfaces / c.perNode
	return first, max(1, (slot+1)*c.interfaces/c.perNode-first)
}

func (c *node) areLinked(a, b int) bool { return c.fabric == switched || c.links[a][b] > 0 }

// relays reports whether a GPU hands its data to the one at another interface, as with NCCL's PXN.
func (c *node) relays() bool { return c.path != throughHost && c.fabric != onlyPCIe }

// A Kernel is work for a GPU. It takes as long as its operations or its bytes do, whichever is longer.
type Kernel struct{ Flops, Bytes float64 }

func (c *node) timeFor(k Kernel) (time sim.Time) {
	if c.flops > 0 {
		time = sim.Seconds(k.Flops / (c.flops * c.efficiency))
	}
	return max(time, c.memoryBandwidth.TimeForFraction(k.Bytes))
}
