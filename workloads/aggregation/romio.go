package aggregation

import (
	"cmp"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A collectiveFile is ROMIO's collective buffering, the baseline for TAPIOCA. It sees one call at a time. For each, the
// aggregators work through their parts of the file in rounds: exchange, then I/O, with no overlap.
type collectiveFile struct {
	comm   *mpi.Comm
	shared *collectiveState
	file   *mpi.File // nil unless the caller has opened it
	domain int       // the caller's, or -1
	// together and staggered count the exchanges of sizes that have been simulated.
	together, staggered int
	report              Report
}

// A collectiveState is what the ranks of a file have in common.
type collectiveState struct {
	*driver
	size                int   // of the communicator
	ranks               []int // of the aggregators, by domain
	domainOf            map[int]int
	together, staggered exchangeTimes
	interleaved         bool // in any call so far
}

type collectiveCall struct {
	*callPlan
	gates []gate // by round; nil where stripes are dealt, since no exchange begins those rounds
}

const (
	dataTag = iota
	extentsTag
	extentBytes = 16 // an offset and a length
)

// openCollective has the aggregators open the file, unless the caller gives a handle of its own.
func openCollective(c *mpi.Comm, name string, d *driver, own *mpi.File) *collectiveFile {
	f := &collectiveFile{comm: c.Dup(), domain: -1, file: own}
	f.shared = mpi.Shared(f.comm, func() *collectiveState {
		limit := d.sizeExchange.simulated(c.World().Job().Ranks())
		s := &collectiveState{driver: d, size: c.Size(), ranks: d.placeAggregators(c), domainOf: map[int]int{}, together: exchangeTimes{limit: limit}, staggered: exchangeTimes{limit: limit}}
		for domain, rank := range s.ranks {
			s.domainOf[rank] = domain
		}
		return s
	})
	if domain, found := f.shared.domainOf[c.Rank()]; found {
		f.domain, f.report.Duties = domain, []Duty{{Partition: domain, Tier: d.tier}}
		if f.file == nil {
			f.file = mpi.OpenFile(f.comm, name)
		}
		f.file = f.file.From(d.buffer)
	}
	f.agree() // on whether any open failed
	return f
}

// access writes or reads the chunks of one call, which may be none, together with all other ranks. Their data is in a space, or is put there.
func (f *collectiveFile) access(chunks []Chunk, data *storage.Space) {
	call := f.agreeOnCall(chunks)
	f.exchangeExtents(call)
	f.agree() // on the number of rounds
	mine, own, next := call.shares[f.comm.Rank()], f.ownWindows(call), 0
	for len(mine) > 0 || len(own) > 0 {
		round := min(firstRound(mine, call.rounds), firstRound(own, call.rounds))
		f.awaitRound(call, next, round, true)
		var shares, windows []*window
		shares, mine = splitRound(mine, round)
		windows, own = splitRound(own, round)
		if f.shared.direction == storage.Writing {
			f.writeRound(call, shares, windows, data)
		} else {
			f.readRound(call, shares, windows, data)
		}
		if next = round + 1; !f.shared.dealsStripes() {
			f.reachGate(call, next)
		}
	}
	f.awaitRound(call, next, call.rounds-1, false)
	if f.shared.direction == storage.Writing && f.shared.name != gpfsDriver {
		f.agree() // on whether any write failed
	}
	f.report.Rounds += call.rounds
}

// agreeOnCall gathers every rank's first and last offset. The simulator passes all the extents along, so that it can plan once for everyone.
func (f *collectiveFile) agreeOnCall(chunks []Chunk) *collectiveCall {
	all := mpi.Allgather(f.comm, mpi.Sized[coverage]{Value: inFileOrder(chunks), Size: extentBytes})
	return mpi.Shared(f.comm, func() *collectiveCall {
		extents := make([]coverage, all.Len())
		for rank := range extents {
			extents[rank] = all.At(rank).Value
		}
		plan := f.shared.newCallPlan(extents, len(f.shared.ranks))
		f.shared.interleaved = f.shared.interleaved || plan.interleaved
		if f.shared.dealsStripes() {
			return &collectiveCall{callPlan: plan}
		}
		gates := make([]gate, plan.rounds+1)
		for round, busy := range plan.busyRanks(f.shared.ranks) {
			gates[round+1].awaited = busy
		}
		return &collectiveCall{plan, gates}
	})
}

// exchangeExtents tells each aggregator how many extents each rank has in its domain, and then which.
func (f *collectiveFile) exchangeExtents(call *collectiveCall) {
	f.waiting(func() { f.exchangeTogether(true) })
	var requests []*mpi.Request
	var senders []int32
	for _, w := range f.ownWindows(call) {
		senders = append(senders, w.ranks...)
	}
	slices.Sort(senders)
	for _, rank := range slices.Compact(senders) {
		requests = append(requests, &mpi.Irecv[mpi.Sized[struct{}]](f.comm, int(rank), extentsTag).Request)
	}
	me := f.comm.Rank()
	byDomain := slices.SortedStableFunc(slices.Values(call.shares[me]), func(a, b *window) int { return cmp.Compare(a.domain, b.domain) })
	extents := 0
	for i, w := range byDomain {
		// A contiguous domain gets an extent whole, however many rounds it takes.
		parts := call.extents[me].within(w.Chunk)
		if extents += len(parts); extents > len(parts) && byDomain[i-1].end() == parts[0].Offset && call.extents[me].holds(parts[0].Offset-1) {
			extents--
		}
		if i+1 == len(byDomain) || byDomain[i+1].domain != w.domain {
			requests = append(requests, mpi.Isend(f.comm, f.shared.ranks[w.domain], extentsTag, mpi.Sized[struct{}]{Size: extentBytes * sim.Bytes(extents)}))
			extents = 0
		}
	}
	mpi.WaitAll(requests...)
}

func (f *collectiveFile) ownWindows(call *collectiveCall) []*window {
	if f.domain < 0 {
		return nil
	}
	return call.windows[f.domain]
}

func firstRound(windows []*window, otherwise int) int {
	if len(windows) == 0 {
		return otherwise
	}
	return windows[0].round
}

func splitRound(windows []*window, round int) (inRound, later []*window) {
	count := 0
	for count < len(windows) && windows[count].round == round {
		count++
	}
	return windows[:count], windows[count:]
}

func (f *collectiveFile) awaitRound(call *collectiveCall, from, last int, busy bool) {
	if !f.shared.dealsStripes() {
		f.waiting(func() { f.exchangeUpTo(call, from, last, busy) })
	}
}

func (f *collectiveFile) agree() {
	f.waiting(func() { mpi.Allreduce(f.comm, int32(0), mpi.Max[int32]()) })
}

func (f *collectiveFile) waiting(collective func()) {
	start := f.comm.Now()
	collective()
	f.report.FenceWait += f.comm.Now() - start
}

func (f *collectiveFile) close() Report {
	if f.file != nil {
		f.file.Close()
	}
	f.waiting(f.comm.Using(f.comm.TreeAlgorithm()).Barrier)
	return f.report
}
