package mpi

import (
	"math"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A burst is puts between fences that one rank makes in a row, each of which continues the one before. The network
// moves each by itself, but the rank and the target's memory hear of them only once, when the last has landed.
// Real data is never joined, so each such put is a burst of one.
type burst struct {
	world    *World
	window   *Window
	shared   *sharedWindow
	exposure *exposure
	offset   sim.Bytes
	data     storage.Data

	target, originNode, targetNode   int32
	originInterface, targetInterface machine.Interface
	puts, left, landed               uint8
	// ends says where each put but the last ends, from offset.
	ends [mostInBurst - 1]uint32
}

// mostInBurst makes a burst fill three cache lines.
const mostInBurst = 24

func (w *Window) putFenced(target int, offset sim.Bytes, data storage.Data) {
	r, b := w.comm.self, w.burst
	if b != nil && b.takes(target, offset, data) {
		b.ends[b.puts-1], b.data = uint32(b.data.Size()), storage.Join(b.data, data)
		b.puts++
		w.countFenced()
	} else {
		exposure := w.exposureOf(target, offset, data.Size())
		w.beginFenced(target)
		b = r.world.spareBursts.Get()
		b.world, b.window, b.shared, b.exposure, b.offset, b.data = r.world, w, w.shared, exposure, offset, data
		b.target, b.originNode, b.originInterface = int32(target), r.node, r.world.interfaceOf(r)
		b.targetNode, b.targetInterface = w.endOf(target)
		b.puts, b.left, b.landed, w.burst = 1, 0, 0, b
	}
	w.issue((*departure)(b))
}

func (b *burst) takes(target int, offset sim.Bytes, data storage.Data) bool {
	size := b.data.Size()
	return b.left == 0 && b.puts < mostInBurst && target == int(b.target) && offset == b.offset+size &&
		size <= math.MaxUint32 && data.Size() <= b.exposure.size-offset && private.Of(data).Continues(b.data)
}

// A departure is a burst as the event at which its next put leaves.
type departure burst

func (d *departure) Warm() {
	prefetch.Object(d.exposure)
	prefetch.Line(d.shared)
}

func (d *departure) Fire() {
	b := (*burst)(d)
	from, to := sim.Bytes(0), b.data.Size()
	if b.left > 0 {
		from = sim.Bytes(b.ends[b.left-1])
	}
	if b.left++; b.left < b.puts {
		to = sim.Bytes(b.ends[b.left-1])
	}
	var t machine.Transfer // filled in place, since copying a literal stalls the processor
	t.From, t.To, t.FromInterface, t.ToInterface = int(b.originNode), int(b.targetNode), b.originInterface, b.targetInterface
	t.Size, t.Destination = to-from, b.exposure.bufferAt(b.offset+from)
	b.shared.transfer.Start(b.world.engine.Now())
	b.world.network.Send(t, b)
}

func (b *burst) Warm() {
	if prefetch.Line(b.shared); b.landed+1 == b.puts {
		prefetch.Object(b.exposure)
		prefetch.Line(b.window)
	}
}

// Fire is the landing of any one of the puts.
func (b *burst) Fire() {
	b.shared.transfer.Stop(b.world.engine.Now())
	if b.landed++; b.landed < b.puts {
		return
	}
	b.exposure.memory.put(b.offset, b.data)
	w := b.window
	if w.burst == b {
		w.burst = nil
	}
	b.data = storage.Data{}
	b.world.spareBursts.Put(b)
	w.endFenced()
}
