package aggregation

import (
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads/internal/script"
)

func (f *File) window(round int) *mpi.Window { return f.windows[round%buffersEach] }

// advanceTo runs the rounds before a given one. The caller has nothing left to put or get in them.
func (f *File) advanceTo(round int) {
	for f.round < round {
		switch {
		case f.onlyFences():
			f.fenceUpTo(round)
			f.leaveFences()
		case f.direction == storage.Writing:
			f.closeWriteRound()
		default:
			f.runReadRound()
		}
	}
}

// advancingTo is advanceTo as steps. Most ranks only fence, and need no stack for that.
func advancingTo(round func(*File) int) script.Script[*File] {
	return script.If(func(f *File) bool { return f.round < round(f) }, script.Either((*File).onlyFences,
		script.Do(func(f *File) { f.fenceUpTo(round(f)) }, (*File).leaveFences),
		script.Do(func(f *File) { f.comm.WithStack(func() { f.advanceTo(round(f)) }) }),
	))
}

// onlyFences reports whether a round in which the caller has no data asks nothing of it but one fence.
func (f *File) onlyFences() bool {
	return f.aggregator == nil && !f.options.NoPipelining && (f.round > 0 || f.direction == storage.Writing)
}

func (f *File) fenceUpTo(round int) {
	from := f.round
	f.round, f.enteredFence = round, f.comm.Now()
	mpi.FenceInTurn(round-from, f.window(from), f.window(from+1))
}

func (f *File) leaveFences() { f.fenceWait += f.comm.Now() - f.enteredFence }

func (f *File) fence() {
	f.enteredFence = f.comm.Now()
	f.window(f.round).Fence()
	f.leaveFences()
}

func (f *File) awaitRequests() {
	if a := f.aggregator; a != nil {
		mpi.WaitAll(a.requests...)
		a.requests = a.requests[:0]
	}
}

func (f *File) awaitWrites() {
	if f.aggregator != nil {
		start := f.comm.Now()
		f.awaitRequests()
		f.aggregator.storageWait += f.comm.Now() - start
	}
}

// closeWriteRound ends the round whose puts have all been started, and writes its buffers.
func (f *File) closeWriteRound() {
	// After the fence the ranks fill the other buffer, so its write must end first.
	f.awaitWrites()
	f.fence()
	f.startWrites()
	if f.options.NoPipelining {
		f.awaitWrites()
		f.fence()
	}
	f.round++
}

func (f *File) startWrites() {
	for _, duty := range f.duties() {
		start, extents := f.plan.block(duty.Partition, f.round)
		for _, extent := range extents {
			data := f.window(f.round).Load(duty.base+extent.Offset-start, extent.Size)
			f.aggregator.requests = append(f.aggregator.requests, f.handle.From(duty.buffer).IwriteAt(extent.Offset, data))
		}
	}
}

// runReadRound gets all the caller's pieces of a round, those of later chunks
// too, since the buffer will not hold them again.
func (f *File) runReadRound() {
	if f.round == 0 || f.options.NoPipelining {
		f.startReads(f.round)
		f.awaitReads(f.round)
		f.fence()
	}
	if !f.options.NoPipelining {
		f.startReads(f.round + 1)
	}
	for len(f.pieces) > 0 && f.pieces.round() == f.round {
		p := f.plan.place(f.chunks, f.pieces.take())
		m, _ := f.membershipIn(p.partition)
		get := f.window(f.round).Get(m.aggregator, m.base+p.inBuffer, p.length)
		f.fetched[p.chunk] = append(f.fetched[p.chunk], fetch{p.inChunk, p.length, get})
	}
	f.awaitReads(f.round + 1)
	f.fence()
	f.round++
}

// A bufferRead is a read that will fill part of the caller's window.
type bufferRead struct {
	*mpi.Pending[storage.Data]
	inWindow sim.Bytes
}

func (f *File) startReads(round int) {
	for _, duty := range f.duties() {
		start, extents := f.plan.block(duty.Partition, round)
		for _, extent := range extents {
			f.aggregator.reads = append(f.aggregator.reads, bufferRead{f.handle.From(duty.buffer).IreadAt(extent.Offset, extent.Size), duty.base + extent.Offset - start})
		}
	}
}

func (f *File) awaitReads(round int) {
	a, start := f.aggregator, f.comm.Now()
	if a == nil {
		return
	}
	for _, read := range a.reads {
		data, _ := read.Wait()
		f.window(round).Store(read.inWindow, data)
	}
	a.reads = a.reads[:0]
	a.storageWait += f.comm.Now() - start
}
