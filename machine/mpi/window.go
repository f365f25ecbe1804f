package mpi

import (
	"fmt"
	"slices"
	"sort"

	"hpcsim/internal/base/stopwatch"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A Window is one rank's handle on memory that the ranks of a communicator
// expose to each other. Puts and gets begin after a Fence and are complete after the next.
// Or they begin after a Lock, and are complete after a Flush or the Unlock.
// Or they begin after a Start, and are complete after the Complete and the target's wait for its Post.
type Window struct {
	comm    *Comm
	shared  *sharedWindow
	epoch   *epoch
	inTurn  *Window // with which it was last fenced
	burst   *burst  // its latest, while that is under way
	active  int     // bursts and other accesses under way
	started int     // since the last fence
	opened  bool
	fencing bool
}

type sharedWindow struct {
	name     string
	exposed  map[int]*exposure  // only by the ranks that have any
	locks    map[int]*lockQueue // by target
	notices  map[noticeKey]*notices
	transfer stopwatch.Stopwatch[sim.Time]
}

type exposure struct {
	size           sim.Bytes
	memory         windowMemory
	regions        []region
	combiningUntil sim.Time // for the accumulates so far
}

// A region runs from its offset to the next one's.
type region struct {
	offset sim.Bytes
	buffer machine.Buffer
}

func (e *exposure) bufferAt(offset sim.Bytes) machine.Buffer {
	if after := sort.Search(len(e.regions), func(i int) bool { return e.regions[i].offset > offset }); after > 0 {
		return e.regions[after-1].buffer
	}
	return machine.Buffer{}
}

// NewWindow exposes size bytes on the caller, which may be none. Every rank must call it.
func NewWindow(c *Comm, size sim.Bytes) *Window {
	if size < 0 {
		c.self.abort("a window cannot have %d bytes", size)
	}
	if world := c.self.world; world.unfenced == nil {
		world.unfenced = make([]int, len(world.ranks))
	}
	shared := Shared(c, func() *sharedWindow {
		shared := &sharedWindow{name: fmt.Sprintf("the window from call %d", c.group.calls[c.index]+1), exposed: map[int]*exposure{}, locks: map[int]*lockQueue{}}
		c.self.world.windows = append(c.self.world.windows, shared)
		return shared
	})
	if size > 0 {
		shared.exposed[c.index] = &exposure{size: size}
	}
	w := &Window{comm: c.Using(c.TreeAlgorithm()), shared: shared}
	w.comm.barrier("window creation")
	return w
}

func (w *Window) name() string {
	if group := w.comm.group; group.id != 0 {
		return fmt.Sprintf("%s on %v", w.shared.name, group)
	}
	return w.shared.name
}

func (w *Window) exposureOf(rank int, offset, size sim.Bytes) *exposure {
	w.comm.checkRank("target", rank)
	target := w.shared.exposed[rank]
	if target == nil {
		target = new(exposure)
	}
	if offset < 0 || size < 0 || size > target.size-offset {
		w.comm.self.abort("%d bytes at offset %d lie outside the window of rank %d, which has %d", size, offset, w.comm.WorldRank(rank), target.size)
	}
	return target
}

// Place puts the caller's window, from an offset to its end, in a given kind of buffer.
func (w *Window) Place(offset sim.Bytes, buffer machine.Buffer) {
	w.comm.self.checkBuffer(buffer)
	mine := w.exposureOf(w.comm.index, offset, 0)
	mine.regions = append(slices.DeleteFunc(mine.regions, func(r region) bool { return r.offset >= offset }), region{offset, buffer})
}

// Load returns bytes of the caller's own window.
func (w *Window) Load(offset, size sim.Bytes) storage.Data {
	return w.exposureOf(w.comm.index, offset, size).memory.settled().Read(offset, size)
}

// Store sets bytes of the caller's own window.
func (w *Window) Store(offset sim.Bytes, data storage.Data) {
	w.exposureOf(w.comm.index, offset, data.Size()).memory.settled().Write(offset, data)
}

// Put starts to copy data into a rank's window. It costs the send overhead, and the target does no work.
func (w *Window) Put(target int, offset sim.Bytes, data storage.Data) {
	if target != ProcNull && !w.isLocking() {
		w.putFenced(target, offset, data)
		return
	}
	a := w.comm.self.world.sparePuts.Get()
	*a = access{}
	a.offset, a.size, a.data = offset, data.Size(), data
	w.startErrand(&errand{access: a, target: target})
}

// A Fetch is a get under way.
type Fetch struct{ access access }

// Get starts to copy bytes from a rank's window.
func (w *Window) Get(target int, offset, size sim.Bytes) *Fetch {
	f := &Fetch{access{offset: offset, size: size, isGet: true}}
	w.startGet(&f.access, target)
	return f
}

// Data returns the bytes, once a fence, a flush or an unlock has followed the call.
func (f *Fetch) Data() storage.Data {
	if f.access.stage != arrived {
		f.access.origin.abort("the data of a get is used before the fence, flush or unlock that completes it")
	}
	return f.access.data
}

// TransferTime returns how long a put or get of any rank has been under way on the window.
func (w *Window) TransferTime() sim.Time { return w.shared.transfer.Total() }
