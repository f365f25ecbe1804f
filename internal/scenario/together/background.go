package together

import (
	"context"
	"math"

	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const backgroundName = "background"

// Background returns the workload of a job that only loads the network, for as long as any other job runs.
func Background() workloads.Kind {
	return workloads.Kind{Name: backgroundName, Read: func(keys *settings.Table) workloads.Workload {
		return background{
			size:           settings.Size("size", "bytes in each transfer, which goes to a node of the job drawn at random").Default(16 * sim.MiB).AtLeast(sim.KiB).Read(keys),
			window:         settings.Int("window", "transfers that each node keeps under way").Default(1).AtLeast(1).AtMost(64).Read(keys),
			pause:          settings.Duration("pause", "time that passes after each transfer").Default(0).Read(keys),
			fastForward:    settings.Bool("fast_forward", "in a long run, skip and merge the transfers that other jobs would hardly notice; an approximation").Default(true).Read(keys),
			exactTransfers: settings.Int("exact_transfers", "transfers that are simulated one by one before `fast_forward` begins; fewer under the packet model").Default(20_000).AtLeast(0).AtMost(1e9).Read(keys),
		}
	}}
}

type background struct {
	size   sim.Bytes
	window int
	pause  sim.Time

	fastForward    bool
	exactTransfers int
}

func (b background) Check(keys *settings.Table, p *platform.Platform) {
	if !b.fastForward {
		keys.Unused("without `fast_forward`", "exact_transfers")
	}
	if len(p.Job.Nodes()) < 2 {
		keys.Reject("kind", "needs two nodes, and the job has one", "raise this job's nodes")
	} else if usualRate(p) == sim.Unlimited {
		keys.Reject("kind", "has nothing to load: the network has no limit", "give machine.link_bandwidth")
	}
}

// usualRate is that of a transfer on the idle machine, if its links are alike.
func usualRate(p *platform.Platform) sim.Rate {
	rate := p.Spec.InjectionBandwidth.Min(p.Spec.TransferBandwidth).Min(p.Spec.DuplexBandwidth)
	for _, link := range machine.AllLinks(p.Topology) {
		return rate.Min(link.Bandwidth)
	}
	return rate
}

func (b background) Memory(p *platform.Platform) sim.Bytes {
	return workloads.MemoryOfFlows(p, float64(len(p.Job.Nodes())*b.window), 1)
}

// PacketHops counts only the first transfers, since nobody knows yet how long the other jobs will run.
func (b background) PacketHops(p *platform.Platform) (hops float64) {
	nodes, packets := p.Job.Nodes(), float64(b.window)*math.Ceil(float64(b.size)/float64(p.Spec.PacketSize))
	random := sim.NewStream(p.Seed, backgroundName, 0)
	for _, from := range nodes {
		hops += packets * float64(p.Topology.Hops(from, nodes[random.IntN(len(nodes))])+1)
	}
	return hops
}

func (b background) start(p *platform.Platform) *load {
	network, nodes := p.NewNetwork(), p.Job.Nodes()
	l := &load{background: b, engine: network.Engine(), network: network, nodes: nodes, random: sim.NewStream(p.Seed, "background warm-up", 0)}
	l.others = otherTraffic{load: l, rate: usualRate(p)}
	l.others.brief = l.others.rate.TimeFor(b.size).Times(b.window) / 2
	l.bystander = private.Of(network).NewBystander(l.others.watch)
	l.scales, l.senders = l.bystander.Scales(b.size), make([]sender, len(nodes)*b.window)
	if l.exactLeft = b.exactTransfers; p.Spec.Model == machine.PacketModel {
		const packetsForOne = 16 // which cost about as much as a transfer does elsewhere
		l.exactLeft = int(float64(l.exactLeft) / max(1, float64(b.size)/float64(packetsForOne*p.Spec.PacketSize)))
	}
	l.exactLeft = max(l.exactLeft, 2*len(l.senders)) // to learn how long a transfer takes
	for place := range nodes {
		random := sim.NewStream(p.Seed, backgroundName, place)
		for i := range b.window {
			s := &l.senders[place*b.window+i]
			*s = sender{load: l, place: place, random: random}
			s.pauseUntil(0)
		}
	}
	return l
}

func (b background) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	l := b.start(p)
	if err := l.engine.Run(ctx); err != nil {
		return nil, err
	} else if l.resting {
		l.endRest()
	}
	result := workloads.NewResult(l.end, "")
	result.SetBandwidth(l.total())
	if result.Metrics["simulated_transfers"] = l.cycles; l.stretched || l.rested > 0 {
		result.Notes = append(result.Notes, "was fast-forwarded, which is an approximation; fast_forward = false in its workload simulates every transfer")
	}
	return result, nil
}
