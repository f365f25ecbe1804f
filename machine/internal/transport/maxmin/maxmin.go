// Package maxmin is the network model "flow". A transfer waits out its latency, and then has its exact
// max-min fair share of all that it crosses. A message of one packet queues at the interfaces, and shares no links.
package maxmin

import (
	"math"
	"slices"

	"hpcsim/internal/base/pool"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A model is the solver, which all the networks of a run share.
type model struct {
	*flow.Network
	reporting bool
}

// New returns the model without resources. Tolerance is that of [flow.New].
func New(engine *sim.Engine, tolerance float64) transport.Model {
	return &model{Network: flow.New(engine, tolerance)}
}

func (m *model) Connect(f *transport.Fabric) transport.Transport {
	return &network{Fabric: f, solver: m, splitter: newSplitter(f)}
}

// startReporting has the solver tell of each flow's end, which other runs need not pay for.
func (m *model) startReporting() {
	if m.reporting {
		return
	}
	m.reporting = true
	m.OnCut(func(done sim.Event, left float64) { done.(*tracked).report.Left = sim.Bytes(math.Ceil(left)) })
	m.OnEnd(func(done sim.Event, isBottleneck func(flow.Link) bool) {
		if t, ok := done.(*tracked); ok && t.report != nil {
			if i := slices.IndexFunc(t.uses, func(use flow.Use) bool { return isBottleneck(use.Link) }); i >= 0 {
				t.report.Bottleneck = t.uses[i].Link
			}
		}
	})
}

type network struct {
	*transport.Fabric
	solver   *model
	splitter *splitter // nil if every transfer takes its fixed route

	spareTracked pool.Pool[tracked]
	spareShort   pool.Pool[short]
	nextCap      flow.Link
	capsLeft     int
	uses         []flow.Use
}

func (n *network) Start(t *transport.Transfer) {
	n.uses = append(n.uses[:0], t.Beside...)
	var route []flow.Link
	if !t.IsLocal() {
		out, in := n.Out(t.From), n.In(t.To)
		n.uses = n.useInterfaces(n.uses, t, out, in)
		if n.splitter != nil && n.RouterOf(t.From.Node) != n.RouterOf(t.To.Node) {
			held := n.track(t)
			held.from, held.to, held.out, held.in = int32(t.From.Node), int32(t.To.Node), int32(out), int32(in)
			n.splitter.start(held)
			return
		}
		route = n.Fixed(t.From.Node, t.To.Node)
	}
	for _, link := range route {
		n.uses = append(n.uses, flow.Use{Link: n.Base + link, Share: 1})
	}
	if t.Report != nil || n.isCapped(t) {
		n.track(t).launch(len(route))
	} else {
		n.solver.Start(t.Delay.Add(n.HopLatency.Times(len(route))), t.Size, n.uses, t.Done)
	}
}

func (n *network) isCapped(t *transport.Transfer) bool {
	return n.TransferBandwidth != sim.Unlimited && t.From.Node != t.To.Node
}

func (n *network) Rescaled(link flow.Link, before, after sim.Rate) {
	if n.ByLoad {
		n.splitter.rescale(link, before, after)
	}
}

// useInterfaces appends the interfaces at both ends of a transfer, as far as they have a limit.
func (n *network) useInterfaces(uses []flow.Use, t *transport.Transfer, out, in int) []flow.Use {
	use := func(first flow.Link, rate sim.Rate, port int, bypassed bool) {
		if rate != sim.Unlimited && !bypassed {
			// A short transfer holds the interface for a whole gap, as a packet does.
			share := max(1, n.MessageGap.Seconds()*float64(rate)/float64(max(t.Size, 1)))
			uses = append(uses, flow.Use{Link: first + flow.Link(port), Share: share})
		}
	}
	use(n.Injection, n.InjectionBandwidth, out, t.From.AtRouter)
	use(n.Ejection, n.InjectionBandwidth, in, t.To.AtRouter)
	use(n.Duplex, n.DuplexBandwidth, out, t.From.AtRouter)
	use(n.Duplex, n.DuplexBandwidth, in, t.To.AtRouter)
	return uses
}
