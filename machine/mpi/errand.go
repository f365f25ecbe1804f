package mpi

import (
	"hpcsim/internal/base/private"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// An errand is an access that is atomic, under a lock, or an [Access]. It wraps the access, so that the
// gets between fences, of which a run may have millions under way, need not carry its fields.
type errand struct {
	*access
	target int
	lock   *lock // nil between fences

	effect   func()   // of an Access, in place of reading and writing the window
	request  *Request // of an Access
	released bool     // it is complete at the origin

	// The rest is for atomic accesses. Update makes the new bytes from the old; it is nil if they are only read.
	atomic, fetches, landed bool
	update                  func(old storage.Data) storage.Data
	carried                 sim.Bytes // to the target
}

func (w *Window) startErrand(e *errand) {
	if e.target == ProcNull {
		e.stage, e.data = arrived, new(storage.Space).Read(0, e.size)
		return
	}
	w.address(e.access, e.target)
	if e.lock = w.lockFor(e.target); e.lock != nil {
		e.lock.beginAccess()
	} else {
		w.beginFenced(e.target)
	}
	if e.atomic {
		inOrder := w.ownEpoch().inOrder
		inOrder[e.target] = append(inOrder[e.target], e)
	}
	w.issue(sim.EventFunc(e.depart))
	if !e.isGet && !e.fetches && e.size <= e.world.network.Spec().PacketSize {
		e.release()
	}
}

// release completes the access at its origin.
func (e *errand) release() {
	if e.released {
		return
	}
	if e.released = true; e.request != nil {
		e.request.request.complete()
	}
	if e.lock != nil {
		e.lock.holding--
		e.lock.wakeIfIdle()
	}
}

// touch is the moment at which the access reads or changes the target's memory.
func (e *errand) touch() {
	defer e.origin.process.Catch()
	switch memory := e.exposure.memory.settled(); {
	case e.effect != nil:
		e.effect()
	case e.atomic || e.isGet:
		if e.data = memory.Read(e.offset, e.size); e.update != nil {
			memory.Write(e.offset, e.update(e.data))
		}
	default:
		memory.Write(e.offset, e.data)
	}
}

func (e *errand) depart() {
	if e.lock != nil && !e.lock.granted {
		e.lock.deferred = append(e.lock.deferred, e)
		return
	}
	t, then := e.transfer(), e.land
	switch {
	case e.atomic:
		t.Size = e.carried
	case e.isGet:
		then = func() {
			e.touch()
			e.finish()
		}
	}
	e.shared.transfer.Start(e.world.engine.Now())
	e.world.network.Send(t, sim.EventFunc(then))
}

// land is the arrival at the target. An atomic access waits there for the earlier ones of its origin.
func (e *errand) land() {
	if !e.fetches {
		e.release()
	}
	if !e.atomic {
		e.touch()
		e.acknowledge(0)
		return
	}
	e.landed = true
	inOrder := e.window.epoch.inOrder
	queue := inOrder[e.target]
	for ; len(queue) > 0 && queue[0].landed; queue = queue[1:] {
		queue[0].apply()
	}
	if inOrder[e.target] = queue; len(queue) == 0 {
		delete(inOrder, e.target)
	}
}

// apply is atomic because it is one event. The accesses to one target take turns to combine their data.
func (e *errand) apply() {
	e.touch()
	x, now := e.exposure, e.world.engine.Now()
	if x.combiningUntil = max(x.combiningUntil, now); e.carried > 0 {
		x.combiningUntil = x.combiningUntil.Add(e.world.config.ReduceBandwidth.TimeFor(e.size))
	}
	if !e.fetches {
		e.acknowledge(x.combiningUntil - now)
		return
	}
	answer := reversed(e.transfer())
	answer.Delay = x.combiningUntil - now
	e.world.network.Send(answer, sim.EventFunc(e.finish))
}

// acknowledge tells the origin that its data is in place. Between fences that takes no time, since their barrier does it.
func (e *errand) acknowledge(delay sim.Time) {
	if e.lock != nil {
		delay = delay.Add(private.Of(e.world.network).LatencyVia(int(e.targetNode), int(e.originNode), e.targetInterface, e.world.interfaceOf(e.origin)))
	}
	e.world.engine.After(delay, sim.EventFunc(e.finish))
}

func (e *errand) finish() {
	e.stage = arrived
	e.shared.transfer.Stop(e.world.engine.Now())
	if e.release(); e.lock != nil {
		e.lock.endAccess()
	} else {
		e.window.endFenced()
	}
	if !e.atomic && !e.isGet && e.effect == nil {
		e.data = storage.Data{}
		e.world.sparePuts.Put(e.access)
	}
}
