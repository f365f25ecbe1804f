package mpi

import "hpcsim/machine/internal/schedule"

type noData struct{}

func (*noData) pack(int, schedule.Action, schedule.Span) content { return content{} }
func (*noData) unpack(int, schedule.Action, int, content)        {}
func (*noData) finishInHardware()                                {}

// Barrier blocks until every rank has called it.
func (c *Comm) Barrier() { c.barrier(string(OpBarrier)) }

// Barriers equals count barriers in a row, but runs several times faster, since the caller is not resumed in between.
func (c *Comm) Barriers(count int) {
	if count > 0 {
		c.repeat(count, joinFunc(func() *call {
			joined := c.joinBarrier(string(OpBarrier), "")
			c.self.join, c.self.barriers = nil, [2]*signature{&joined.signature, &joined.signature}
			return joined
		}))
	}
}

func (c *Comm) barrier(name string) {
	if c.park(nil) {
		c.self.begin(c.joinBarrier(name, ""))
	} else {
		c.perform(func() *call { return c.joinBarrier(name, "") })
	}
}

func (c *Comm) joinBarrier(name, subject string) *call {
	joined, _ := enter(c, &signature{collective: OpBarrier, name: name, op: subject, size: sizeUnknown}, func(*noData) {})
	c.decide(joined, need{inHardware: true})
	return joined
}

// instant is the algorithm of Align.
const instant Algorithm = "instant"

// Align is a barrier that takes no time, as on no real machine. It lets a
// measurement start every rank at one instant.
func (c *Comm) Align() {
	if c.park(nil) {
		c.self.begin(c.joinAlign())
	} else {
		c.perform(c.joinAlign)
	}
}

func (c *Comm) joinAlign() *call {
	joined := c.automatic().joinBarrier("align", "")
	joined.algorithm, joined.inHardware = instant, true
	return joined
}
