package gpu

import (
	"slices"

	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
)

// A plan is how a communicator runs the calls of one shape.
type plan struct {
	Method
	protocol nccl.Protocol
	// A collective has lanes, each of whose connections sends some batches. An alltoall has rounds.
	lanes   []*nccl.Lane
	batches int
	rounds  *nccl.Rounds
	// stride is how many rounds between nodes each of those stands for.
	stride    float64
	isBatched bool
	// took is the time of the last call with Replays that was simulated. It holds until the network has had more changes.
	took    sim.Time
	changes int
	isTimed bool
}

// fewestBatches keeps the error of batching small, whatever the budget.
const fewestBatches = 16

func (c *Comm) planFor(call Call) (*plan, error) {
	if p := c.plans[call.shape()]; p != nil && call.Replays >= 0 {
		return p, nil
	} else if err := call.check(len(c.ranks)); err != nil {
		return nil, err
	}
	p, err := new(plan), error(nil)
	switch {
	case len(c.ranks) == 1:
		p.Method = Method{Algorithm: "none", Protocol: "none"}
	case nccl.Op(call.Op).IsExchange():
		err = c.planExchange(p, call)
	default:
		err = c.planLanes(p, call)
	}
	c.plans[call.shape()] = p
	return p, err
}

// budget returns the communicator's part of the transfers that all the job's GPUs may make in one call each.
func (c *Comm) budget() float64 {
	return c.job.mostTransfers * float64(len(c.ranks)) / float64(len(c.job.devices))
}

func (c *Comm) planLanes(p *plan, call Call) error {
	if c.routes == nil {
		c.findRings()
	}
	op, bytes := nccl.Op(call.Op), int64(call.Size)
	if call.Op == Allgather || call.Op == ReduceScatter {
		bytes *= int64(len(c.ranks))
	}
	algorithms, protocols := []nccl.Algorithm{nccl.Tree, nccl.Ring}, []nccl.Protocol{nccl.LL, nccl.LL128, nccl.Simple}
	if call.Algorithm != "" {
		algorithms = []nccl.Algorithm{nccl.Algorithm(call.Algorithm)}
	}
	if call.Protocol != "" {
		protocols = []nccl.Protocol{nccl.Protocol(slices.Index(Protocols(), call.Protocol))}
	}
	choice := c.shape.Choose(op, bytes, algorithms, protocols)
	p.protocol, p.lanes = choice.Protocol, c.shape.Lanes(op, choice, bytes, c.routes)
	first := p.lanes[0]
	connections := float64(len(p.lanes) * len(first.Connections))
	p.batches = first.Pieces
	if affordable := c.budget() / connections; affordable < float64(p.batches) {
		// A ring's batches go through whole nodes, so that they meet as many of each kind of hop as its pieces do.
		multiple := max(1, first.Lag*len(c.nodes[0]))
		p.batches = min(p.batches, (max(int(affordable), fewestBatches)+multiple-1)/multiple*multiple)
	}
	p.isBatched = p.batches < first.Pieces
	p.Method = Method{string(choice.Algorithm), nccl.ProtocolNames[p.protocol], choice.Channels, connections * float64(p.batches), 0}
	for _, lane := range p.lanes {
		for _, connection := range lane.Connections {
			if c.seats[lane.Stages[connection.From].Rank].node != c.seats[lane.Stages[connection.To].Rank].node {
				p.NetworkBytes += lane.Bytes * float64(lane.Pieces*lane.Channels) * p.protocol.Inflation()
			}
		}
		if p.isBatched {
			if err := lane.CheckSome(len(c.ranks)); err != nil {
				return err
			}
		}
	}
	return nil
}

// llLimit is the longest send that goes by the protocol LL.
const llLimit = 16 * sim.KiB

func (c *Comm) planExchange(p *plan, call Call) error {
	if p.protocol, p.stride = nccl.Simple, 1; call.Protocol != "" {
		p.protocol = nccl.Protocol(slices.Index(Protocols(), call.Protocol))
	} else if call.Size <= llLimit {
		p.protocol = nccl.LL
	}
	ranks, remote := float64(len(c.ranks)), 0.0
	p.Method = Method{Algorithm: string(nccl.Direct), Protocol: nccl.ProtocolNames[p.protocol], Channels: 1, Transfers: ranks}
	if call.Op != Alltoall {
		for member := range c.seats {
			if to := (member + 1) % len(c.seats); c.seats[member].node != c.seats[to].node && (call.Op == Shift || to > 0) {
				remote++
			}
		}
		p.NetworkBytes = remote * float64(call.Size) * p.protocol.Inflation()
		return nil
	}
	for _, members := range c.nodes {
		remote += float64(len(members)) * (ranks - float64(len(members)))
	}
	all := nccl.NewRounds(c.nodes)
	p.rounds, p.NetworkBytes = all, remote*float64(call.Size)*p.protocol.Inflation()
	others := all.Count()/all.Local() - 1
	if affordable := max(c.budget()/ranks/float64(all.Local()), fewestBatches); affordable < float64(others) {
		p.rounds, p.stride, p.isBatched = all.Sample(int(affordable)), float64(others)/float64(int(affordable)), true
	}
	if p.Transfers = ranks * float64(p.rounds.Count()-1); p.isBatched {
		return all.CheckSome()
	}
	return nil
}
