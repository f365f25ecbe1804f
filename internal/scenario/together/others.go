package together

import (
	"hpcsim/internal/base/pool"
	"hpcsim/sim"
)

// otherTraffic follows the transfers of the other jobs for a background job.
type otherTraffic struct {
	load *load
	rate sim.Rate
	// A burst is short transfers with no gap longer than brief. One that is over within twice that sees only one state of the load.
	brief sim.Time

	underWay, short       int
	burstBegan, lastShort sim.Time
	timerAt               sim.Time
	spare                 pool.Pool[passing]
}

// A passing is the end of another job's transfer.
type passing struct {
	others  *otherTraffic
	done    sim.Event
	isShort bool
}

func (o *otherTraffic) watch(size sim.Bytes, meets bool, done sim.Event) sim.Event {
	l, p := o.load, o.spare.Get()
	*p = passing{others: o, done: done}
	l.settleQuiet()
	if o.underWay, l.quietAtLastTransfer = o.underWay+1, l.quiet; l.resting {
		l.wakeAt(l.engine.Now())
	}
	if least := o.rate.TimeFor(size); meets && least > o.brief {
		l.steadyAtMost(least)
	} else if meets {
		p.isShort = true
		o.beginShort()
	}
	return p
}

func (o *otherTraffic) beginShort() {
	l, now := o.load, o.load.engine.Now()
	if o.short == 0 && now-o.lastShort > o.brief {
		o.burstBegan = now
	}
	o.short++
	o.checkBurst()
	if limit := o.burstBegan.Add(o.brief).Add(o.brief); l.longest > tolerableStretch && limit > o.timerAt {
		o.timerAt = limit
		l.engine.At(max(limit, now), backgroundFunc(o.checkBurst))
	}
}

func (o *otherTraffic) checkBurst() {
	if o.short > 0 && (o.load.engine.Now()-o.burstBegan)/2 >= o.brief {
		o.load.steadyAtMost(0)
	}
}

func (p *passing) Fire() {
	o, done := p.others, p.done
	o.load.settleQuiet()
	if o.underWay--; p.isShort {
		o.checkBurst()
		o.short, o.lastShort = o.short-1, o.load.engine.Now()
	}
	o.spare.Put(p)
	done.Fire()
}
