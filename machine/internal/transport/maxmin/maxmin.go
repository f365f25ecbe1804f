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
	return &network{Fabric: f, solver: m, splitter: transport.NewSplitter(f)}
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
	splitter *transport.Splitter // nil if every transfer takes its fixed route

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
		n.uses = n.UseInterfaces(n.uses, t, out, in)
		if n.splitter.Splits(t) {
			held := n.track(t)
			n.splitter.Start(&held.split, t, out, in, held)
			return
		}
		route = n.Fixed(t.From.Node, t.To.Node)
	}
	for _, link := range route {
		n.uses = append(n.uses, flow.Use{Link: n.Base + link, Share: 1})
	}
	if t.Report != nil || n.isCapped(t) {
		n.track(t).Launch(len(route))
	} else {
		n.solver.Start(t.Delay.Add(n.HopLatency.Times(len(route))), t.Size, n.uses, t.Done)
	}
}

func (n *network) isCapped(t *transport.Transfer) bool {
	return n.TransferBandwidth != sim.Unlimited && t.From.Node != t.To.Node
}

func (n *network) Rescaled(link flow.Link, before, after sim.Rate) {
	n.splitter.Rescaled(link, before, after)
}
