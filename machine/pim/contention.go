package pim

import (
	"math"
	"slices"

	"hpcsim/sim"
)

// A sharedCPU runs copies at once, each slowed by how many there are.
type sharedCPU struct {
	engine   *sim.Engine
	slowdown func(copies int) float64
	copies   []hostCopy
	updated  sim.Time
	// version outdates the event for the next ending when the copies change.
	version int
}

type hostCopy struct {
	// left is the picoseconds that it would still take alone.
	left float64
	done func()
}

func (c *sharedCPU) start(alone sim.Time, done func()) {
	c.catchUp()
	c.copies = append(c.copies, hostCopy{float64(alone), done})
	c.plan()
}

func (c *sharedCPU) catchUp() {
	for i := range c.copies {
		c.copies[i].left -= float64(c.engine.Now()-c.updated) / c.slowdown(len(c.copies))
	}
	c.updated = c.engine.Now()
}

func (c *sharedCPU) plan() {
	c.version++
	if len(c.copies) == 0 {
		return
	}
	least, version := math.Inf(1), c.version
	for _, one := range c.copies {
		least = min(least, one.left)
	}
	c.engine.After(sim.Seconds(max(least, 0)*c.slowdown(len(c.copies))/float64(sim.Second)), sim.EventFunc(func() {
		if version == c.version {
			c.finish(least)
		}
	}))
}

// finish ends the copies that had the least left when the event was planned.
func (c *sharedCPU) finish(least float64) {
	c.copies = slices.DeleteFunc(c.copies, func(one hostCopy) bool {
		if one.left <= least {
			c.engine.After(0, sim.EventFunc(one.done))
		}
		return one.left <= least
	})
	c.catchUp()
	c.plan()
}

// A turns runs its jobs one at a time, in order. Each job calls next when it is over.
type turns struct{ jobs []func(next func()) }

func (q *turns) add(job func(next func())) {
	q.jobs = append(q.jobs, job)
	if len(q.jobs) == 1 {
		job(q.next)
	}
}

func (q *turns) next() {
	q.jobs[0] = nil
	q.jobs = q.jobs[1:]
	if len(q.jobs) > 0 {
		q.jobs[0](q.next)
	}
}
