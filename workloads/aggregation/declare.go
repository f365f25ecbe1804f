package aggregation

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads/internal/script"
)

// A membership is what a rank knows of a partition in which it has data.
type membership struct {
	partition  int
	volume     sim.Bytes
	aggregator int       // in the file's communicator
	base       sim.Bytes // of the partition's buffer in the aggregator's windows
}

// A Duty is a partition that a rank aggregates.
type Duty struct {
	Partition int
	// Tier is the name of the memory tier of its buffers, if the machine lists any.
	Tier string
	// SharesNode says that no node without an aggregator was left among the members.
	SharesNode bool

	base   sim.Bytes
	buffer machine.Buffer
}

// Declare tells the library which chunks the caller will write or read, in the
// order of its calls. The chunks of all ranks must lie at or after
// options.Offset and must not overlap; holes are left as they are. Every rank of c must call it.
// It plans, holds the elections, has the winners open the file, and creates the windows. A mistake ends the run.
func Declare(c *mpi.Comm, name string, direction storage.Direction, chunks []Chunk, options Options) *File {
	return declare(c, name, direction, chunks, options, nil)
}

// declare has the aggregators open the file, unless the caller gives a handle of its own.
func declare(c *mpi.Comm, name string, direction storage.Direction, chunks []Chunk, options Options, own *mpi.File) *File {
	f := &File{comm: c, name: name, handle: own, direction: direction, options: &options, chunks: slices.Clone(chunks)}
	declaring.Run(f)
	return f
}

// declaring begins with the caller's own communicator and options in the File.
var declaring = script.Of(
	script.Do(
		func(f *File) { f.comm = f.comm.Dup() },
		(*File).adopt,
		// One rank collects the extents and broadcasts the plan, which takes two messages a rank.
		func(f *File) {
			mpi.GathervInto(f.comm.Using(mpi.Binomial), 0, extentList(coalesce(f.chunks)), &f.gathered)
		},
		(*File).makePlan,
		func(f *File) { mpi.BcastInto(f.comm.Using(f.comm.TreeAlgorithm()), 0, &f.plan) },
		func(f *File) { f.pieces, f.memberships = f.plan.cut(f.chunks) },
	),
	script.Either(func(f *File) bool { return f.options.SplitElections },
		script.Do(func(f *File) { f.comm.WithStack(f.holdSplitElections) }),
		script.While(func(f *File) bool { return f.elections < len(f.memberships) },
			script.Do(func(f *File) { f.openElection(f.comm.FromGroup(f.plan.members[f.memberships[f.elections].partition])) }),
			electing,
		),
	),
	script.Do(
		(*File).awaitRequests,
		func(f *File) {
			if f.aggregator != nil && f.handle == nil {
				f.handle = mpi.OpenFile(f.comm, f.name)
			}
		},
		func(f *File) { f.windows[0] = mpi.NewWindow(f.comm, f.windowSize()) },
		func(f *File) { f.windows[1] = mpi.NewWindow(f.comm, f.windowSize()) },
		(*File).placeBuffers,
		func(f *File) { mpi.FenceInTurn(len(f.windows), f.windows[:]...) },
	),
)

// adopt checks the caller's arguments, and shares one copy of the options among the ranks.
func (f *File) adopt() {
	f.comm.World().Storage().Open(f.name) // in the order of the calls, which decides the files' OSTs
	options := f.options
	mine := options.withDefaults()
	if err := mine.validate(); err != nil {
		f.comm.Abort(err)
	}
	f.options = mpi.Shared(f.comm, func() *Options { shared := mine; return &shared })
	theirs := *f.options
	sameStrategy := mine.Strategy.Name() == theirs.Strategy.Name()
	if mine.Strategy, theirs.Strategy = nil, nil; mine != theirs || !sameStrategy {
		f.comm.Abort(fmt.Errorf("ranks disagree on the options of a file: %+v, and %+v", options.withDefaults(), *f.options))
	}
	if f.direction != storage.Writing && f.direction != storage.Reading || f.direction != mpi.Shared(f.comm, func() storage.Direction { return f.direction }) {
		f.comm.Abort(fmt.Errorf("all ranks must declare a file for writing, or all for reading, and this one gave %q", f.direction))
	}
	for i, chunk := range f.chunks {
		if chunk.Offset < 0 || chunk.Size < 0 || chunk.end() < 0 {
			f.comm.Abort(fmt.Errorf("chunk %d cannot have %d bytes at offset %d", i, chunk.Size, chunk.Offset))
		}
	}
}

func (f *File) makePlan() {
	if f.comm.Rank() != 0 {
		return
	}
	var err error
	if f.plan, err = newPlan(f.gathered, *f.options); err != nil {
		f.comm.Abort(err)
	}
	f.gathered = nil
	f.plan.tiers, f.plan.tierError = usableTiers(f.comm.World().Network().Spec().Tiers, f.options.Tier, buffersEach*f.plan.bufferSize)
}

func (f *File) membershipIn(partition int) (*membership, bool) {
	i, ok := slices.BinarySearchFunc(f.memberships, partition, func(m membership, partition int) int { return cmp.Compare(m.partition, partition) })
	if !ok {
		return nil, false
	}
	return &f.memberships[i], true
}

func (f *File) windowSize() sim.Bytes { return sim.Bytes(len(f.duties())) * f.plan.bufferSize }

func (f *File) placeBuffers() {
	for _, window := range f.windows {
		for _, duty := range f.duties() {
			window.Place(duty.base, duty.buffer)
		}
	}
}
