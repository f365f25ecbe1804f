package mpi

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// An access is a get, or part of an [errand]. A get between fences is its own event, and holds what it needs so that it need not look far.
type access struct {
	world                  *World
	origin                 *rank
	window                 *Window
	shared                 *sharedWindow
	exposure               *exposure
	offset, size           sim.Bytes
	data                   storage.Data
	originNode, targetNode int32
	targetInterface        machine.Interface
	isGet                  bool
	stage                  messageStage
}

func (w *Window) startGet(a *access, target int) {
	if target == ProcNull || w.isLocking() {
		w.startErrand(&errand{access: a, target: target})
		return
	}
	w.address(a, target)
	w.beginFenced(target)
	w.issue(a)
}

func (w *Window) address(a *access, target int) {
	r := w.comm.self
	a.world, a.origin, a.window, a.shared, a.exposure = r.world, r, w, w.shared, w.exposureOf(target, a.offset, a.size)
	a.originNode = r.node
	a.targetNode, a.targetInterface = w.endOf(target)
}

func (w *Window) endOf(target int) (node int32, through machine.Interface) {
	world, rank := w.comm.self.world, w.comm.group.worldRank(target)
	if world.interfaces != nil {
		through = world.interfaces[rank]
	}
	return int32(world.job.NodeOf(rank)), through
}

// beginFenced counts an access that the next fence, or [Window.Complete], must complete.
func (w *Window) beginFenced(target int) {
	r := w.comm.self
	if w.isStarted() {
		w.checkStartedOn(target)
	} else if !w.opened {
		r.abort("a put or get comes before the window's first fence, and without a lock")
	}
	w.active++
	w.countFenced()
}

func (w *Window) countFenced() {
	r := w.comm.self
	w.started++
	r.world.unfenced[r.id]++
}

// issue fires the departure of a one-sided message, once the caller has spent its overhead.
func (w *Window) issue(departure sim.Event) {
	r := w.comm.self
	r.world.messages++
	r.spend(record.Overhead, r.world.config.SendOverhead)
	r.world.engine.At(r.process.Now(), departure)
}

func (a *access) Warm() {
	prefetch.Object(a.exposure)
	prefetch.Line(a.shared)
	if a.stage == travelling {
		prefetch.Line(a.window)
		prefetch.Line(a.origin)
	}
}

func (a *access) Fire() {
	if a.stage == leaving {
		a.leave()
		return
	}
	a.stage = arrived
	a.shared.transfer.Stop(a.world.engine.Now())
	a.data = a.exposure.memory.settled().Read(a.offset, a.size)
	a.window.endFenced()
}

func (w *Window) endFenced() {
	w.active--
	if w.fencing {
		w.fencing = w.active > 0
		w.comm.self.blocking.finishOne()
	} else if w.active == 0 && w.isStarted() {
		w.epoch.drained.complete()
	}
}

func (a *access) leave() {
	a.stage = travelling
	a.shared.transfer.Start(a.world.engine.Now())
	a.world.network.Send(a.transfer(), a)
}

// signal returns a transfer to the target that has no data, and touches no buffer.
func (a *access) signal() machine.Transfer {
	return machine.Transfer{From: int(a.originNode), To: int(a.targetNode), FromInterface: a.world.interfaceOf(a.origin), ToInterface: a.targetInterface}
}

// transfer returns the way of the data. That of a get begins once its request has reached the target.
func (a *access) transfer() machine.Transfer {
	t := a.signal()
	t.Size, t.Destination = a.size, a.exposure.bufferAt(a.offset)
	if a.isGet {
		t.Delay = private.Of(a.world.network).LatencyVia(t.From, t.To, t.FromInterface, t.ToInterface)
		return reversed(t)
	}
	return t
}

func reversed(t machine.Transfer) machine.Transfer {
	t.From, t.To, t.Source, t.Destination = t.To, t.From, t.Destination, t.Source
	t.FromInterface, t.ToInterface = t.ToInterface, t.FromInterface
	return t
}
