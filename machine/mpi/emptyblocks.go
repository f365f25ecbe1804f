package mpi

import (
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// emptyBlocks is how a v form does without the messages that would carry nothing. A real rank is told
// what each other has for it. Here it learns that from the other, at no cost.
type emptyBlocks struct {
	// direct says that every block goes straight to its rank, so that its size is known once its sender has entered.
	direct bool
	// unsure holds, by a sender that has not entered, the runners that may have a message to expect from it.
	unsure map[int][]*runner
}

func emptyBlocksOf(collective Collective, m schedule.Method) *emptyBlocks {
	rooted := collective == OpGather || collective == OpScatter
	return &emptyBlocks{direct: collective == OpAlltoall && m.Algorithm != schedule.Bruck || rooted && m == schedule.Method{Algorithm: schedule.Linear}}
}

// withoutEmpty deals with the halves of a step that may carry nothing, and returns what is left.
func (u *runner) withoutEmpty(s schedule.Step) schedule.Step {
	c := u.call
	if s.To != schedule.Nobody {
		if body := c.payload.pack(int(u.index), u.action, s.Span); body.size == 0 {
			if !c.empty.direct {
				u.handOver(s.To, body)
			}
			s.To = schedule.Nobody
		}
	}
	switch {
	case s.From == schedule.Nobody || !c.empty.direct:
	case int(c.group.calls[s.From]) <= c.number:
		if c.empty.unsure == nil {
			c.empty.unsure = map[int][]*runner{}
		}
		u.pending++
		c.empty.unsure[s.From], s.From = append(c.empty.unsure[s.From], u), schedule.Nobody
	case u.takeIfEmpty(s.From):
		s.From = schedule.Nobody
	}
	return s
}

// takeIfEmpty takes the block that a rank has for the runner's, if that needs no message.
func (u *runner) takeIfEmpty(from int) bool {
	c, block := u.call, int(u.index)
	if c.signature.collective == OpGather {
		block = from
	}
	body := c.payload.pack(from, u.action, schedule.Blocks(block, 1))
	if body.size == 0 {
		c.payload.unpack(int(u.index), u.action, from, body)
	}
	return body.size == 0
}

// revealBlocks lets those who wait for a rank that has just entered see what it has for them.
func (c *call) revealBlocks(rank int) {
	if c.empty == nil {
		return
	}
	for _, u := range c.empty.unsure[rank] {
		if u.takeIfEmpty(rank) {
			c.group.world.engine.After(0, sim.EventFunc(u.finishOne))
		} else {
			u.pending--
			u.expect(int32(rank))
		}
	}
	delete(c.empty.unsure, rank)
}

// handOver stands in for an empty message of an algorithm that forwards blocks. The runner waits for it,
// so that it keeps its place among the real ones.
func (u *runner) handOver(to int, body content) {
	w, at := u.rank.world, u.now()
	m, _ := u.rank.newMessage(u.call.envelope(u.index), u.call.group.worldRank(to), body)
	w.messages--
	u.pending++
	w.engine.At(at, sim.EventFunc(func() {
		m.arriveAhead(at)
		u.finishOne()
	}))
}

func (u *runner) takeHandedOver(from int32, body content) {
	defer u.rank.process.Catch()
	u.call.payload.unpack(int(u.index), u.action, int(from), body)
	u.finishOne()
}
