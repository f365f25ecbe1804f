package mpi

import "slices"

// Fence completes the caller's puts and gets, and then waits for every rank to have done the same.
func (w *Window) Fence() { FenceInTurn(1, w) }

// FenceInTurn makes count fences, on each of the windows in turn. The windows
// must be of one communicator. It equals a loop of fences, but runs several
// times faster, since the caller is not resumed in between.
func FenceInTurn(count int, windows ...*Window) {
	if count <= 0 {
		return
	}
	if len(windows) == 0 {
		panic("mpi: FenceInTurn needs a window")
	}
	first := windows[0]
	var join joiner = (*firstFence)(first)
	if first.inTurn = windows[len(windows)-1]; len(windows) > 2 {
		join = fencesInTurn(slices.Clone(windows))
	}
	if c := first.comm; c.park(nil) {
		c.self.join, c.self.repeats = join, count
		c.self.beginNext()
	} else {
		c.repeat(count, join)
	}
}

func fencesInTurn(windows []*Window) joinFunc {
	done := 0
	return func() *call {
		done++
		return windows[(done-1)%len(windows)].joinFence(windows[0].comm)
	}
}

// A firstFence and a secondFence are the first of one or two windows that are fenced in turn.
// Once each has been fenced, what remains is only barriers.
type (
	firstFence  Window
	secondFence Window
)

func (f *firstFence) joinNext() *call {
	w, r := (*Window)(f), f.comm.self
	joined := w.joinFence(w.comm)
	if r.join, r.barriers = nil, [2]*signature{&joined.signature, &joined.signature}; w.inTurn != w {
		r.join = (*secondFence)(w)
	}
	return joined
}

func (f *secondFence) joinNext() *call {
	joined := f.inTurn.joinFence(f.comm)
	f.comm.self.join, f.comm.self.barriers[1] = nil, &joined.signature
	return joined
}

func (w *Window) joinFence(c *Comm) *call {
	if w.comm.member != c.member {
		c.self.abort("windows that are fenced in turn must be of one communicator")
	}
	if w.isLocking() {
		c.self.abort("a fence comes while the rank holds a lock on the window; unlock it first")
	}
	w.checkNotStarted("a fence")
	// Only this window's accesses hold the fence up, and none can start until it is over.
	w.opened, w.fencing, c.self.blocking.pending = true, w.active > 0, int32(w.active)
	if w.started > 0 {
		c.self.world.unfenced[c.self.id] -= w.started
		w.started = 0
	}
	return w.comm.joinBarrier("fence", w.shared.name)
}
