package aggregation

import (
	"slices"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A collectiveFile is MPI-IO's collective buffering in the manner of ROMIO, the
// baseline for TAPIOCA. It sees one call at a time. For each, it cuts the range
// accessed into a contiguous domain for each aggregator, and works through those
// a buffer at a time: exchange, then I/O, with no overlap.
type collectiveFile struct {
	comm        *mpi.Comm
	file        *mpi.File
	direction   storage.Direction
	bufferSize  sim.Bytes
	buffer      machine.Buffer
	aggregators []int // rising
	domain      int   // the caller's, or -1
	report      Report
}

// collectiveOptions are MPI-IO's hints.
type collectiveOptions struct {
	aggregators int // 0 for the default
	bufferSize  sim.Bytes
	tier        string
	buffer      machine.Buffer
}

func openCollective(c *mpi.Comm, name string, direction storage.Direction, options collectiveOptions) *collectiveFile {
	c = c.Dup()
	f := &collectiveFile{comm: c, file: mpi.OpenFile(c, name).From(options.buffer), direction: direction, bufferSize: options.bufferSize, buffer: options.buffer, domain: -1}
	f.aggregators = mpi.Shared(c, func() []int { return placeAggregators(c, options.aggregators) })
	if domain, found := slices.BinarySearch(f.aggregators, c.Rank()); found {
		f.domain, f.report.Duties = domain, []Duty{{Partition: domain, Tier: options.tier}}
	}
	return f
}

// access writes or reads one chunk, which may be empty, together with all other ranks. It returns what it read.
func (f *collectiveFile) access(chunk Chunk, data storage.Data) storage.Data {
	all := mpi.Allgather(f.comm, chunk)
	plan := mpi.Shared(f.comm, func() *callPlan {
		return newCallPlan(all.Slice(), len(f.aggregators), f.bufferSize, f.comm.World().Storage().BlockSize())
	})
	var received storage.Space
	mine, done := plan.shares[f.comm.Rank()], 0
	for done < plan.rounds {
		// The next round in which the caller has anything to do.
		round := plan.rounds - 1
		if f.domain >= 0 && done < len(plan.windows[f.domain]) {
			round = done
		} else if len(mine) > 0 {
			round = mine[0].round
		}
		f.synchronise(round + 1 - done)
		count := 0
		for count < len(mine) && mine[count].round == round {
			count++
		}
		var own *window
		if f.domain >= 0 && round < len(plan.windows[f.domain]) {
			own = &plan.windows[f.domain][round]
		}
		if f.direction == storage.Writing {
			f.writeRound(mine[:count], own, chunk, data)
		} else {
			f.readRound(mine[:count], own, &received)
		}
		mine, done = mine[count:], round+1
	}
	f.report.Rounds += plan.rounds
	return received.Read(chunk.Offset, chunk.Size)
}

// synchronise stands for the alltoall of sizes that begins each of ROMIO's rounds.
func (f *collectiveFile) synchronise(rounds int) {
	start := f.comm.Now()
	f.comm.Using(f.comm.TreeAlgorithm()).Barriers(rounds)
	f.report.FenceWait += f.comm.Now() - start
}

func (f *collectiveFile) onStorage(access func()) {
	start := f.comm.Now()
	access()
	f.report.StorageWait += f.comm.Now() - start
}

func (f *collectiveFile) writeRound(mine []share, own *window, chunk Chunk, data storage.Data) {
	var sends []*mpi.Request
	for _, s := range mine {
		part := data.Slice(s.Offset-chunk.Offset, s.end()-chunk.Offset)
		sends = append(sends, mpi.IsendBetween(f.comm, f.aggregators[s.domain], 0, part, machine.Buffer{}, f.buffer))
	}
	if own != nil {
		var buffer storage.Space
		if own.hasHoles { // data sieving: read the range, so that it can be written back whole
			f.onStorage(func() { buffer.Write(own.Offset, f.file.ReadAt(own.Offset, own.Size)) })
		}
		receives := make([]*mpi.Pending[storage.Data], len(own.shares))
		for i, s := range own.shares {
			receives[i] = mpi.Irecv[storage.Data](f.comm, s.rank, 0)
		}
		mpi.WaitAll(receives...)
		for i, s := range own.shares {
			part, _ := receives[i].Wait()
			buffer.Write(s.Offset, part)
		}
		f.onStorage(func() { f.file.WriteAt(own.Offset, buffer.Read(own.Offset, own.Size)) })
	}
	mpi.WaitAll(sends...)
}

func (f *collectiveFile) readRound(mine []share, own *window, received *storage.Space) {
	receives := make([]*mpi.Pending[storage.Data], len(mine))
	for i, s := range mine {
		receives[i] = mpi.Irecv[storage.Data](f.comm, f.aggregators[s.domain], 0)
	}
	var sends []*mpi.Request
	if own != nil {
		var buffer storage.Space
		f.onStorage(func() { buffer.Write(own.Offset, f.file.ReadAt(own.Offset, own.Size)) })
		for _, s := range own.shares {
			sends = append(sends, mpi.IsendBetween(f.comm, s.rank, 0, buffer.Read(s.Offset, s.Size), f.buffer, machine.Buffer{}))
		}
	}
	for i, s := range mine {
		part, _ := receives[i].Wait()
		received.Write(s.Offset, part)
	}
	mpi.WaitAll(sends...)
}

func (f *collectiveFile) close() Report {
	f.synchronise(1)
	return f.report
}
