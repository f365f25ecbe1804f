package gpu

import (
	"hpcsim/machine/gpu/internal/nccl"
	"hpcsim/sim"
)

// pipes move the pieces of a ring, a chain or a tree through the connections of its lanes.
//
// Under model.gpu_transfers, several pieces may move as a batch. A closed ring is then the same ring with fewer steps,
// whose bytes and latencies are larger by one factor. In a chain or a tree that would make the pipeline fill too
// slowly. There the first and the last piece still move alone, and a batch sets out while its input is under way.
type pipes struct {
	*round
	lanes    []laneRun
	admitted []bool
	// open counts each member's connections that have not finished, and ends lists them.
	open []int32
	ends [][]*pipe
}

type laneRun struct {
	*nccl.Lane
	owner  *pipes
	pipes  []pipe
	ledger *nccl.Ledger // nil with batches
	// batch is how many pieces one has, and wire the bytes of a piece on all the channels.
	batch, wire float64
}

// A pipe is a connection during a call. As an event it tries to send.
type pipe struct {
	lane *laneRun
	pacer
	way
	number, arrived int32
	from, to        *nccl.Stage
	// added is the library's latency, and gap its least time between two pieces that reuse a slot.
	added, gap, freeAt sim.Time
	tokens             [nccl.Slots]uint64
}

func newPipes(r *round) *pipes {
	members := len(r.tasks)
	all := &pipes{round: r, lanes: make([]laneRun, len(r.plan.lanes)), admitted: make([]bool, members), open: make([]int32, members), ends: make([][]*pipe, members)}
	for i, lane := range r.plan.lanes {
		l := &all.lanes[i]
		*l = laneRun{Lane: lane, owner: all, pipes: make([]pipe, len(lane.Connections)), batch: 1, wire: lane.Bytes * float64(lane.Channels) * r.plan.protocol.Inflation()}
		if !r.plan.isBatched {
			l.ledger = nccl.NewLedger(lane, members)
		} else if l.batch = float64(lane.Pieces) / float64(r.plan.batches); lane.Lag == 0 {
			l.batch = float64(lane.Pieces-2) / float64(r.plan.batches-2)
		}
		for number := range l.pipes {
			p := &l.pipes[number]
			p.connect(l, number)
			for _, member := range [...]int32{p.from.Rank, p.to.Rank} {
				all.open[member], all.ends[member] = all.open[member]+1, append(all.ends[member], p)
			}
		}
	}
	return all
}

func (p *pipe) connect(l *laneRun, number int) {
	c, protocol := l.owner.comm, l.owner.plan.protocol
	j, message := c.job, l.wire/float64(l.Channels)
	p.lane, p.number, p.from, p.to = l, int32(number), &l.Stages[l.Connections[number].From], &l.Stages[l.Connections[number].To]
	if from, to := c.seats[p.from.Rank], c.seats[p.to.Rank]; from.node == to.node {
		p.way = j.within(from, to)
	} else {
		p.way = j.across(from, to, c.ports[p.from.Rank][l.Ring], c.ports[p.to.Rank][l.Ring].number, protocol)
		if p.gap = j.library.refill.Times(l.Channels); protocol == nccl.LL {
			p.gap = j.library.llRefill.Times(l.Channels)
		}
	}
	p.added, p.pacer = j.library.latencyOf(&p.way, protocol, message), newPacer(l.wire*l.batch, p.latency, j.network.Spec().InjectionBandwidth)
	if l.Lag > 0 {
		p.added = scaled(p.added+p.latency, l.batch) - p.latency
	}
}

func (all *pipes) admit(member int32) {
	all.admitted[member] = true
	for _, p := range all.ends[member] {
		p.Fire()
	}
}

func (all *pipes) check() error {
	for i := range all.lanes {
		if ledger := all.lanes[i].ledger; ledger != nil {
			if err := ledger.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// before returns how many pieces come before a batch.
func (l *laneRun) before(batch int32) float64 {
	if l.Lag > 0 || batch == 0 {
		return float64(batch) * l.batch
	}
	return min(1+float64(batch-1)*l.batch, float64(l.Pieces))
}

// needs returns how many batches each input must have brought before one can be sent.
func (l *laneRun) needs(batch int32) int32 {
	if plan := l.owner.plan; l.Lag == 0 && plan.isBatched && batch > 0 && int(batch) < plan.batches-1 {
		return batch
	}
	return batch + 1 - int32(l.Lag)
}

func (p *pipe) isReady() bool {
	l, next := p.lane, p.started
	if int(next) == l.owner.plan.batches || next-p.arrived >= int32(l.Window) {
		return false
	}
	needed := l.needs(next)
	for _, input := range p.from.Inputs {
		if l.pipes[input].arrived < needed {
			return false
		}
	}
	// A slot is free again once the receiver has passed its piece on.
	for _, onward := range p.to.Outputs {
		if next-max(l.pipes[onward].started-int32(l.Lag), 0) >= int32(l.Window) {
			return false
		}
	}
	return l.owner.admitted[p.from.Rank] && l.owner.admitted[p.to.Rank]
}

func (p *pipe) Fire() {
	l, sent := p.lane, false
	j := l.owner.comm.job
	for p.isReady() && p.mayStart(j.engine, p.freeAt, p) {
		first, end, now := l.before(p.started), l.before(p.started+1), j.engine.Now()
		if l.ledger != nil {
			p.tokens[p.started%nccl.Slots] = l.ledger.Load(int(p.number), int(p.started))
		}
		bytes := (end - first) * l.wire
		if p.isRemote() && l.owner.plan.Algorithm == string(nccl.Tree) && len(l.owner.comm.nodes) > 2 {
			bytes /= j.library.treeEfficiency
		}
		p.freeAt, sent, j.transfers = now.Add(p.refilling(first+1, end+1)), true, j.transfers+1
		p.start(now, bytes)
		j.move(&p.way, bytes, (*landing)(p))
	}
	if sent {
		for _, input := range p.from.Inputs {
			// Through the engine, since in a ring this would otherwise recurse all the way round.
			if behind := &l.pipes[input]; behind.isReady() && behind.started == behind.landed {
				j.engine.After(0, behind)
			}
		}
	}
}

// refilling returns the gaps before some pieces.
func (p *pipe) refilling(first, end float64) sim.Time {
	if p.gap == 0 {
		return 0
	}
	return scaled(p.gap, max(end-max(first, float64(p.lane.Window)), 0))
}

// landing is a pipe as the event of a transfer's end, and arrival as that of the end of the library's latency.
type (
	landing pipe
	arrival pipe
)

func (e *landing) Fire() {
	p := (*pipe)(e)
	l, batch := p.lane, p.landed
	engine := l.owner.comm.job.engine
	lastPiece := p.land(engine.Now(), p.latency).Add(p.refilling(l.before(batch)+1, l.before(batch+1)))
	engine.At(max(engine.Now().Add(p.added), lastPiece), (*arrival)(p))
	p.Fire()
}

func (e *arrival) Fire() {
	p := (*pipe)(e)
	l := p.lane
	if l.ledger != nil {
		l.ledger.Store(int(p.number), int(p.arrived), p.tokens[p.arrived%nccl.Slots])
	}
	p.arrived++
	for _, onward := range p.to.Outputs {
		l.pipes[onward].Fire()
	}
	if p.Fire(); int(p.arrived) == l.owner.plan.batches {
		for _, member := range [...]int32{p.from.Rank, p.to.Rank} {
			if l.owner.open[member]--; l.owner.open[member] == 0 {
				l.owner.finish(member)
			}
		}
	}
}
