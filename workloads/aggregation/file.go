package aggregation

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads/internal/script"
)

// A File is one rank's handle on an aggregated file. Its calls fence with the
// other ranks', so no other collective may come between Declare and Close.
type File struct {
	comm    *mpi.Comm
	options *Options
	plan    *plan
	windows [buffersEach]*mpi.Window

	chunks      []Chunk
	pieces      pieceList
	memberships []membership
	calls       int // of Write or Read so far
	round       int // the one that is open

	data       storage.Data           // of the Write under way
	left       sim.Bytes              // of that, and not put yet
	held       map[int32]storage.Data // the chunks that have been written, and have pieces in later rounds
	aggregator *aggregatorState       // nil unless the rank is an aggregator

	enteredFence, fenceWait sim.Time

	direction storage.Direction
	handle    *mpi.File // nil unless the rank has opened the file
	fetched   [][]fetch // by chunk, when reading
	closed    bool

	// The rest is needed only while the file is declared.
	name      string
	gathered  []extentList
	election  *Election
	elections int // that the rank has been through
}

// An aggregatorState is what only an aggregator has.
type aggregatorState struct {
	duties      []Duty
	requests    []*mpi.Request
	reads       []bufferRead
	storageWait sim.Time
}

func (f *File) duties() []Duty {
	if f.aggregator == nil {
		return nil
	}
	return f.aggregator.duties
}

// A Report says what one rank did for a file.
type Report struct {
	Duties []Duty
	Rounds int
	// FenceWait is the rank's time in the fences of the rounds, which includes waiting for its own puts and gets.
	FenceWait sim.Time
	// StorageWait is its time waiting for its own reads and writes.
	StorageWait sim.Time
	// FillTime is how long puts or gets of any rank were under way.
	FillTime sim.Time
}

func (f *File) nextChunk(direction storage.Direction) int {
	switch {
	case f.direction != direction:
		f.comm.Abort(fmt.Errorf("a file that was declared to %s is asked to %s", f.direction, direction))
	case f.calls == len(f.chunks):
		f.comm.Abort(fmt.Errorf("there are more calls to %s than the %d chunks declared", direction, len(f.chunks)))
	}
	f.calls++
	return f.calls - 1
}

// Write hands over the next declared chunk. It is on storage after Close.
func (f *File) Write(data storage.Data) {
	if !f.beginWrite(data) {
		endingWrite.Run(f)
	}
}

// beginWrite reports whether the call is over. If not it may need fences, and endingWrite must follow.
func (f *File) beginWrite(data storage.Data) (over bool) {
	chunk := f.nextChunk(storage.Writing)
	if f.data, f.left = data, data.Size(); f.left != f.chunks[chunk].Size {
		f.comm.Abort(fmt.Errorf("chunk %d was declared with %d bytes and written with %d", chunk, f.chunks[chunk].Size, f.left))
	}
	if f.putPieces(); f.hasPieceToPut() || f.calls == len(f.chunks) {
		return false
	}
	f.holdRest()
	return true
}

// endingWrite goes through rounds only forwards, so a piece of a later round waits for the chunks of earlier ones.
var endingWrite = script.Of(
	script.While((*File).hasPieceToPut,
		advancingTo(func(f *File) int { return f.pieces.round() }),
		script.Do((*File).putPieces),
	),
	script.Do((*File).holdRest),
	fencingOn,
)

func (f *File) hasPieceToPut() bool { return len(f.pieces) > 0 && int(f.pieces[0].chunk) < f.calls }

// putPieces puts what it can in the open round.
func (f *File) putPieces() {
	for f.hasPieceToPut() && f.pieces.round() == f.round {
		p, source := f.plan.place(f.chunks, f.pieces.take()), f.data
		if int(p.chunk) == f.calls-1 {
			f.left -= p.length
		} else {
			source = f.held[p.chunk]
		}
		m, _ := f.membershipIn(p.partition)
		f.window(f.round).Put(m.aggregator, m.base+p.inBuffer, source.Slice(p.inChunk, p.inChunk+p.length))
	}
}

func (f *File) holdRest() {
	if f.calls == len(f.chunks) {
		f.held = nil
	} else if f.left > 0 {
		if f.held == nil {
			f.held = map[int32]storage.Data{}
		}
		f.held[int32(f.calls-1)] = f.data
	}
	f.data = storage.Data{}
}

// A fetch is a get for part of a chunk.
type fetch struct {
	inChunk, length sim.Bytes
	*mpi.Fetch
}

// Read returns the next declared chunk.
func (f *File) Read() storage.Data {
	chunk := f.nextChunk(storage.Reading)
	if f.fetched == nil {
		f.fetched = make([][]fetch, len(f.chunks))
	}
	for counted, missing := 0, f.chunks[chunk].Size; ; f.runReadRound() {
		for ; counted < len(f.fetched[chunk]); counted++ {
			missing -= f.fetched[chunk][counted].length
		}
		if missing == 0 {
			break
		}
		f.advanceTo(f.pieces.round())
	}
	slices.SortFunc(f.fetched[chunk], func(a, b fetch) int { return cmp.Compare(a.inChunk, b.inChunk) })
	parts := make([]storage.Data, len(f.fetched[chunk]))
	for i, part := range f.fetched[chunk] {
		parts[i] = part.Data()
	}
	f.fetched[chunk] = nil
	fencingOn.Run(f)
	return storage.Join(parts...)
}

// fencingOn keeps a rank that has no more data fencing with the others.
var fencingOn = script.If(func(f *File) bool { return f.calls == len(f.chunks) }, advancingTo(func(f *File) int { return f.plan.rounds }))

// Close waits until all data is stored. Every rank must call it.
func (f *File) Close() Report {
	closing.Run(f)
	return f.report()
}

var closing = script.Of(
	script.Do((*File).markClosed),
	fencingOn,
	script.Do(
		func(f *File) {
			if f.aggregator != nil {
				f.comm.WithStack(f.awaitWrites)
			}
		},
		func(f *File) {
			if f.handle != nil {
				f.handle.Close()
			}
		},
		func(f *File) { f.comm.Using(f.comm.TreeAlgorithm()).Barrier() },
	),
)

func (f *File) markClosed() {
	if f.closed {
		f.comm.Abort(fmt.Errorf("a file is closed twice"))
	} else if f.calls < len(f.chunks) {
		f.comm.Abort(fmt.Errorf("a file is closed after %d of the %d chunks declared", f.calls, len(f.chunks)))
	}
	f.closed = true
}

func (f *File) report() Report {
	report := Report{Duties: f.duties(), Rounds: f.plan.rounds, FenceWait: f.fenceWait}
	if f.aggregator != nil {
		report.StorageWait = f.aggregator.storageWait
	}
	for _, window := range f.windows {
		report.FillTime += window.TransferTime()
	}
	return report
}
