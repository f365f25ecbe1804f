package pim

import (
	"cmp"
	"errors"
	"slices"

	"hpcsim/sim"
)

// A driver has what libdpu needs of a Host besides, since its host programs run in other processes.

// Host is [Cluster.Host]. Without a network, a recording chooses DPUs and not MPI ranks.
func (of privateCluster) Host(process *sim.Process, node int, inNetwork bool) *Host {
	return of.Owner.host(process, node, inNetwork)
}

// Thread returns another thread of the same host. If it is a callback, its calls on the ranks of a set
// go before those that wait there.
func (d driver) Thread(process *sim.Process, held Set) *Host {
	h := &Host{server: d.Owner.server, process: process, ledger: d.Owner.ledger, hold: &hold{map[*rank]*lane{}}}
	for _, p := range held.parts() {
		h.hold.lanes[p.rank] = new(lane)
	}
	return h
}

// Room returns how many DPUs each free rank has, in the order in which [Host.Alloc] takes them.
func (d driver) Room() (dpus []int) {
	d.Owner.catchUp()
	for _, r := range d.Owner.server.ranks {
		if usable := d.Owner.server.config.usableIn(r.number); !r.allocated && usable > 0 {
			dpus = append(dpus, usable)
		}
	}
	return dpus
}

// Join returns the DPUs of some sets as one, on which this thread makes the calls.
func (d driver) Join(sets ...Set) Set {
	joined := Set{host: d.Owner}
	for _, s := range sets {
		joined.owner, joined.dpus = cmp.Or(joined.owner, s.owner), append(joined.dpus, s.dpus...)
	}
	return joined
}

// Places returns the number in the server of a set's first rank, and a bit for each of the set's DPUs there.
func (driver) Places(s Set) (rank int, places uint64) {
	first := s.parts()[0]
	for _, d := range first.dpus {
		places |= 1 << d.place
	}
	return first.rank.number, places
}

// Power returns the watts that the DIMMs of some ranks draw.
func (d driver) Power(ranks []int) float64 {
	c, dimms := d.Owner.server.config, map[int]bool{}
	for _, rank := range ranks {
		dimms[rank/c.ranksPerDIMM] = true
	}
	return float64(c.dimmPower) * float64(len(dimms))
}

// Symbol returns where a variable of a program lies.
func (d driver) Symbol(program *Program, name string) (inMRAM bool, address, size int, err error) {
	im, err := program.link(d.Owner.server.config)
	if err != nil {
		return false, 0, 0, err
	}
	s, known := im.symbols[name]
	if !known {
		err = ErrUnknownSymbol.because("%s", im.unknown(name))
	}
	return s.inMRAM, s.address, s.size, err
}

// A remoteTransfer is a transfer whose buffers are in another process.
type remoteTransfer struct {
	Direction Direction
	// Symbol is the variable. If ByAddress is true it is only a name for messages, and the next fields say where it lies.
	Symbol              string
	ByAddress, InMRAM   bool
	Address, SymbolSize int
	Offset, Size        int
	// Buffers has one for each DPU, or nil for one that takes no part. With OneBuffer it has one for all.
	// Each copies some bytes to or from an offset in itself.
	Buffers   []func(direction Direction, offset int, bytes []byte)
	OneBuffer bool
}

// NewTransfer returns an empty one, since other packages cannot name its type.
func (driver) NewTransfer() remoteTransfer { return remoteTransfer{} }

// Transfer is [Set.Push], [Set.CopyTo] or [Set.CopyFrom].
func (driver) Transfer(s Set, t remoteTransfer, flags ...Flag) error {
	x := transfer{direction: t.Direction, symbol: t.Symbol, offset: t.Offset, size: t.Size, buffers: make([]Buffer, len(t.Buffers)), oneBuffer: t.OneBuffer}
	if t.ByAddress {
		x.place = &placedSymbol{Symbol: Symbol{inMRAM: t.InMRAM}, address: t.Address, size: t.SymbolSize}
	}
	for i, remote := range t.Buffers {
		if remote != nil {
			x.buffers[i] = Buffer{size: t.Size, remote: remote}
		}
	}
	return s.transfer(x, flags)
}

// State reports whether the ranks of a set have nothing left to do, and whether one of its DPUs stopped with a fault.
func (d driver) State(s Set) (done, faulted bool) {
	d.Owner.catchUp()
	done = true
	for _, p := range s.parts() {
		done = done && len(d.Owner.laneOf(p.rank).queue.jobs) == 0
		faulted = faulted || !s.launching(p.rank) && slices.ContainsFunc(p.dpus, func(d *dpu) bool { return d.faulted })
	}
	return done, faulted
}

// Callback calls reached, on the engine, once all ranks of a set have done their earlier work. Failed says that some of
// it failed. If the callback blocks, the ranks wait until it calls release, and they fail with the error that it gives.
func (d driver) Callback(s Set, blocks bool, reached func(failed bool, release func(error))) {
	d.Owner.catchUp()
	var releases []func(error)
	parts, failed := s.parts(), false
	for _, p := range parts {
		l := d.Owner.laneOf(p.rank)
		l.queue.add(func(next func()) {
			failed = failed || l.failure != nil
			releases = append(releases, func(err error) {
				if l.failure = cmp.Or(l.failure, err); blocks {
					next()
				}
			})
			if len(releases) == len(parts) {
				d.Owner.server.engine.After(0, sim.EventFunc(func() {
					reached(failed, func(err error) {
						for _, release := range releases {
							release(err)
						}
					})
				}))
			}
			if !blocks {
				next()
			}
		})
	}
}

// Settle waits for what a callback has left in its own lanes, and returns the first failure there.
func (d driver) Settle() error {
	var parts []part
	for r := range d.Owner.hold.lanes {
		parts = append(parts, part{rank: r})
	}
	slices.SortFunc(parts, func(a, b part) int { return a.rank.number - b.rank.number })
	return d.Owner.drain(parts)
}

// AfterLaunch follows an asynchronous launch at once. When that has ended on a rank, over gets the counters
// of the slowest DPU there, and its fault.
func (d driver) AfterLaunch(s Set, over func(slowest Counters, fault error)) {
	for _, p := range s.parts() {
		l := d.Owner.laneOf(p.rank)
		l.queue.add(func(next func()) {
			slowest := slices.MaxFunc(p.dpus, func(a, b *dpu) int { return cmp.Compare(a.counters.Cycles, b.counters.Cycles) })
			if l.failure == nil {
				over(slowest.counters, nil)
			} else if errors.Is(l.failure, ErrFault) {
				over(Counters{}, l.failure)
			}
			next()
		})
	}
}

// Poll lets time pass in a loop that waits for a set, and books it as that of a kernel.
func (d driver) Poll(step sim.Time) { d.Owner.spend(step, &d.Owner.times.Kernel) }
