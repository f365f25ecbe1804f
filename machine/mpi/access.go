package mpi

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// An access is a put or a get. It is its own event, and holds what it needs so that it need not look far.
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

func (w *Window) start(a *access, target int) {
	r := w.comm.self
	if !w.opened {
		r.abort("a put or get comes before the window's first fence")
	}
	a.world, a.origin, a.window, a.shared, a.exposure = r.world, r, w, w.shared, w.exposureOf(target, a.offset, a.size)
	a.originNode, a.targetNode = r.node, int32(r.world.job.NodeOf(w.comm.group.worldRank(target)))
	if all := r.world.interfaces; all != nil {
		a.targetInterface = all[w.comm.group.worldRank(target)]
	}
	w.active++
	w.started++
	r.world.unfenced[r.id]++
	r.world.messages++
	r.spend(record.Latency, r.world.config.SendOverhead)
	r.world.engine.At(r.process.Now(), a)
}

func (a *access) Warm() {
	prefetch.Line(a.exposure)
	prefetch.Line(a.shared)
	if a.stage == travelling {
		prefetch.Line(a.window)
		prefetch.Line(a.origin)
		prefetch.Target(&a.data)
	}
}

func (a *access) Fire() {
	if a.stage == leaving {
		a.leave()
		return
	}
	a.stage = arrived
	a.shared.transfer.Stop(a.world.engine.Now())
	if a.isGet {
		a.data = a.exposure.memory.Read(a.offset, a.size)
	} else {
		a.exposure.memory.Write(a.offset, a.data)
		a.data = storage.Data{}
		a.world.sparePuts.Put(a)
	}
	w := a.window
	w.active--
	if w.fencing {
		w.fencing = w.active > 0
		a.origin.blocking.finishOne()
	}
}

func (a *access) leave() {
	a.stage = travelling
	t := machine.Transfer{From: int(a.originNode), To: int(a.targetNode), Size: a.size, Destination: a.exposure.bufferAt(a.offset)}
	t.FromInterface, t.ToInterface = a.world.interfaceOf(a.origin), a.targetInterface
	if a.isGet {
		t.From, t.To, t.Delay = t.To, t.From, a.world.network.Latency(t.From, t.To)
		t.Source, t.Destination, t.FromInterface, t.ToInterface = t.Destination, t.Source, t.ToInterface, t.FromInterface
	}
	a.shared.transfer.Start(a.world.engine.Now())
	a.world.network.Send(t, a)
}
