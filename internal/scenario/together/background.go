package together

import (
	"context"
	"math"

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
			size:   settings.Size("size", "bytes in each transfer, which goes to a node of the job drawn at random").Default(16 * sim.MiB).AtLeast(sim.KiB).Read(keys),
			window: settings.Int("window", "transfers that each node keeps under way").Default(1).AtLeast(1).AtMost(64).Read(keys),
			pause:  settings.Duration("pause", "time that passes after each transfer").Default(0).Read(keys),
		}
	}}
}

type background struct {
	size   sim.Bytes
	window int
	pause  sim.Time
}

func (b background) Check(keys *settings.Table, p *platform.Platform) {
	limited := p.Spec.InjectionBandwidth.Min(p.Spec.TransferBandwidth).Min(p.Spec.DuplexBandwidth) != sim.Unlimited
	for _, link := range machine.AllLinks(p.Topology) {
		limited = limited || link.Bandwidth != sim.Unlimited
		break
	}
	if len(p.Job.Nodes()) < 2 {
		keys.Reject("kind", "needs two nodes, and the job has one", "raise this job's nodes")
	} else if !limited {
		keys.Reject("kind", "has nothing to load: the network has no limit", "give machine.link_bandwidth")
	}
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

func (b background) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	network, nodes := p.NewNetwork(), p.Job.Nodes()
	engine := network.Engine()
	var end sim.Time
	var bytes float64
	for i, from := range nodes {
		random := sim.NewStream(p.Seed, backgroundName, i)
		var send sim.EventFunc
		send = func() {
			if engine.Running() == 0 {
				return
			}
			began, to := engine.Now(), nodes[(i+1+random.IntN(len(nodes)-1))%len(nodes)]
			network.Start(machine.Transfer{From: from, To: to, Size: b.size}, sim.EventFunc(func() {
				// One that met no limit must still let the clock move.
				end, bytes = engine.Now(), bytes+float64(b.size)
				engine.At(max(end.Add(b.pause), began+sim.Microsecond), send)
			}))
		}
		for range b.window {
			engine.At(0, send)
		}
	}
	if err := engine.Run(ctx); err != nil {
		return nil, err
	}
	result := workloads.NewResult(end, "")
	result.SetBandwidth(bytes)
	return result, nil
}
