package mpi

import (
	"hpcsim/internal/base/pool"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A nodeExchange has every node of a cohort send to every node, a batch of partners at a time. A node goes on
// to its next batch when all that it sends and receives in this one has arrived, as its ranks would.
type nodeExchange struct {
	*cohort
	window, batch int // messages of a rank, and partners of a node, that are under way together
	swaps         bool
	action        schedule.Action
	parties       []party
	withValues    []*denseCall
	spare         pool.Pool[crossing]
}

// A party is a node in an exchange. As an event, it begins its next batch.
type party struct {
	exchange  *nodeExchange
	node      int
	first     int      // the distance of the batch's first partner
	open      int      // crossings of the batch
	blocks    int      // that have reached each of its ranks
	busyUntil sim.Time // its ranks' processors
	heldUntil sim.Time // its interfaces
	earliest  sim.Time // that the batch can end
}

// A crossing is a bulk on its way.
type crossing struct {
	from, to *party
	lanes    int
}

func newNodeExchange(k *cohort) *nodeExchange {
	d := k.calls[0]
	x := &nodeExchange{cohort: k, window: d.Window, action: d.plan.Phases[d.FirstPhase].Action, parties: make([]party, len(k.nodes))}
	x.swaps, x.batch = d.Swaps && schedule.Corners(len(k.nodes)) == len(k.nodes), d.partnersAtOnce()
	for _, d := range k.calls {
		if _, ok := d.payload.(pairPayload); ok {
			x.withValues = append(x.withValues, d)
		}
	}
	return x
}

// partnersAtOnce counts the nodes that the first node's ranks send to in a typical window.
func (d *denseCall) partnersAtOnce() int {
	const most = 32
	layout, ranks, seen := d.group.nodeLayout(), d.group.size, map[int]bool{}
	first := (ranks - 1 - d.Window) / 3
	for _, rank := range layout.RanksOn(0) {
		for k := first; k < first+d.Window && len(seen) < most; k++ {
			step, _ := d.plan.Phases[d.FirstPhase].Steps(schedule.Position{Rank: int(rank), Size: ranks}, k)
			seen[layout.NodeOf(step.To)] = true
		}
	}
	return len(seen)
}

func (x *nodeExchange) begin() {
	for node := range x.parties {
		x.parties[node] = party{exchange: x, node: node, first: -x.batch}
	}
	for node := range x.parties {
		x.parties[node].Fire()
	}
}

func (x *nodeExchange) partnersOf(node, distance int) (to, from *party) {
	if nodes := len(x.parties); !x.swaps {
		return &x.parties[(node+distance)%nodes], &x.parties[(node+nodes-distance)%nodes]
	}
	return &x.parties[node^distance], &x.parties[node^distance]
}

// Fire starts the crossings whose other end has reached the same batch. The others are started from there.
func (p *party) Fire() {
	x := p.exchange
	if p.first += x.batch; p.first >= len(x.parties) {
		p.finish()
		return
	}
	end := min(p.first+x.batch, len(x.parties))
	p.open = 2*(end-p.first) + 1 // one more, so that an empty crossing cannot end the batch meanwhile
	for distance := p.first; distance < end; distance++ {
		to, from := x.partnersOf(p.node, distance)
		if to.first == p.first {
			x.cross(p, to, end-p.first)
		}
		if from.first == p.first && from != p {
			x.cross(from, p, end-p.first)
		}
	}
	p.closeOne()
}

func (p *party) closeOne() {
	if p.open--; p.open == 0 {
		engine := p.exchange.world.engine
		engine.At(max(engine.Now(), p.busyUntil, p.heldUntil, p.earliest), p)
	}
}

// cross sends all that one node has for another, which is one of some partners in a batch.
func (x *nodeExchange) cross(from, to *party, partners int) {
	c, now := x.spare.Get(), x.world.engine.Now()
	c.from, c.to, c.lanes = from, to, 1
	if messages, bytes, senders := x.between(from.node, to.node); messages > 0 {
		each := (messages + senders - 1) / senders
		b := x.newBulk(from.node, to.node, messages, bytes, (senders*min(x.window, each*partners)+partners-1)/partners, x.action)
		rounds, work := max(float64(each*partners)/float64(x.window), 1), b.busy.Times(each)
		hindrance := x.hindrance(from.node, work)
		from.busyUntil = max(from.busyUntil, now).Add(work).Add(b.copying.Times(each)).Add(hindrance)
		from.heldUntil = max(from.heldUntil, now).Add(x.gaps(&b))
		from.earliest = max(from.earliest, now.Add(sim.Time(rounds*float64(b.alone()))).Add(hindrance))
		// Messages that queue end one after the other, so that some ranks' bytes move while others wait for latencies.
		if b.queues && senders > 1 {
			rounds = 1
		}
		c.lanes += x.send(&b, partners, sim.Time(rounds*float64(b.fixed())).Add(hindrance), c)
	}
	c.Fire()
}

// sendersTo counts the ranks of one node that send to each rank of another, or of the same, in one call.
func (x *nodeExchange) sendersTo(from, to int) int {
	senders := x.ranks[from] / len(x.calls)
	if from == to {
		senders--
	}
	return senders
}

// between adds up what all the calls move from one node to another.
func (x *nodeExchange) between(from, to int) (messages int, bytes sim.Bytes, senders int) {
	if size := x.calls[0].blockSize; size != sizeUnknown {
		messages = x.sendersTo(from, to) * x.ranks[to]
		return messages, size * sim.Bytes(messages), x.ranks[from]
	}
	for _, d := range x.calls {
		layout := d.group.nodeLayout()
		count, size := d.payload.(pairPayload).between(layout.RanksOn(from), layout.RanksOn(to))
		messages, bytes, senders = messages+count, bytes+size, senders+min(count, len(layout.RanksOn(from)))
	}
	return messages, bytes, senders
}

func (c *crossing) Fire() {
	if c.lanes--; c.lanes > 0 {
		return
	}
	from, to, x := c.from, c.to, c.from.exchange
	x.spare.Put(c)
	to.blocks += x.sendersTo(from.node, to.node)
	for _, d := range x.withValues {
		d.payload.(pairPayload).deliver(d.group.nodeLayout().RanksOn(from.node), d.group.nodeLayout().RanksOn(to.node))
	}
	from.closeOne()
	to.closeOne()
}

// finish tells the ranks of a node what has reached them in the calls without values, and lets them go on.
func (p *party) finish() {
	for _, d := range p.exchange.calls {
		if sized, ok := d.payload.(*sizedExchange); ok {
			for _, rank := range d.group.nodeLayout().RanksOn(p.node) {
				sized.received[rank] = sized.size * sim.Bytes(p.blocks)
			}
		}
	}
	p.exchange.release(p.node)
}
