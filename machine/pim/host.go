package pim

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A Host is the program that drives the DPUs. Its calls take virtual time.
type Host struct {
	door[driver]
	server  *server
	process *sim.Process
	*ledger
	// hold is nil unless the host is a thread of another.
	hold *hold
}

// A hold has a lane of its own for each rank whose work waits for a callback.
type hold struct{ lanes map[*rank]*lane }

// A ledger is shared by the threads of a host, so that time in which several wait counts once.
type ledger struct {
	times Times
	// booked is how far time has been accounted for.
	booked  sim.Time
	waiting int
}

// A lane is calls on one rank, which are done in order.
type lane struct {
	queue   turns
	waiters int
	// launches counts those that are running or queued.
	launches int
	// failure is the first that the host has not been told of. The lane skips its work until then.
	failure error
}

func (h *Host) laneOf(r *rank) *lane {
	if h.hold != nil && h.hold.lanes[r] != nil {
		return h.hold.lanes[r]
	}
	return &r.lane
}

// Times says where a host's time went. Waiting in [Set.Sync] counts for the call that ends next.
type Times struct{ Alloc, Load, Write, Kernel, Read, Free, Compute sim.Time }

// Total returns the sum, which under [Run] is the host's clock.
func (t Times) Total() sim.Time {
	return t.Alloc + t.Load + t.Write + t.Kernel + t.Read + t.Free + t.Compute
}

// Run runs a host program on an idle server, and waits for whatever it left running.
func Run(ctx context.Context, config *Config, program func(*Host)) (Times, error) {
	if config == nil {
		return Times{}, errors.New(`the machine is not a PIM server: choose one, as in preset = "upmem", or use a Cluster`)
	}
	engine := new(sim.Engine)
	h := &Host{server: newServer(ctx, engine, config), ledger: new(ledger)}
	h.process = engine.Spawn("host", 0, func(*sim.Process) {
		program(h)
		var all []part
		for i := range h.server.ranks {
			all = append(all, part{rank: &h.server.ranks[i]})
		}
		h.Must(h.drain(all))
	})
	err := engine.Run(ctx)
	return h.times, err
}

// Now returns the host's virtual time.
func (h *Host) Now() sim.Time { return h.process.Now() }

// Times returns where the time has gone so far.
func (h *Host) Times() Times { return h.times }

// Must ends the run if err is not nil, as the SDK's DPU_ASSERT does.
func (h *Host) Must(err error) {
	if err != nil {
		h.process.Abort(err)
	}
}

// Compute lets the time of some simple operations on the host's CPU pass.
func (h *Host) Compute(operations int) {
	if operations < 0 {
		h.Must(fmt.Errorf("the host cannot do %d operations", operations))
	}
	h.spend(h.server.config.HostTime(operations), &h.times.Compute)
}

// HostTime returns how long one core of the host takes for some simple operations.
func (c *Config) HostTime(operations int) sim.Time { return c.host.operation.Times(operations) }

func (h *Host) spend(d sim.Time, account *sim.Time) {
	h.beginWait()
	defer h.endWait()
	if account == &h.times.Compute {
		h.process.Charge(d)
	} else {
		h.process.ChargeFor(record.Overhead, d)
	}
	h.process.Sleep(0)
	h.book(account)
}

// catchUp lets the engine reach a process that other libraries have charged, so that it sees the
// server as it is at its own time.
func (h *Host) catchUp() {
	if h.Now() > h.server.engine.Now() {
		h.process.Sleep(0)
	}
}

// drain waits until some ranks have done all that they were asked so far, and returns their first failure.
func (h *Host) drain(parts []part) (failure error) {
	busy := 0
	h.beginWait()
	defer h.endWait()
	for _, p := range parts {
		if l := h.laneOf(p.rank); len(l.queue.jobs) > 0 {
			busy++
			l.waiters++
			l.queue.add(func(next func()) {
				l.waiters--
				if busy--; busy == 0 {
					h.process.Wake()
				}
				next()
			})
		}
	}
	if busy > 0 {
		h.process.Block(rankWait{}, nil)
	}
	for _, p := range parts {
		l := h.laneOf(p.rank)
		failure, l.failure = cmp.Or(failure, l.failure), nil
	}
	return failure
}

func (h *Host) beginWait() {
	if h.waiting++; h.waiting == 1 {
		h.booked = h.Now()
	}
}

func (h *Host) endWait() { h.waiting-- }

// book gives the host's waiting so far to a call that has just ended.
func (h *Host) book(account *sim.Time) {
	if now := h.server.engine.Now(); now > h.booked {
		*account += now - h.booked
		h.booked = now
	}
}

type rankWait struct{}

func (rankWait) Describe() (class, detail string) { return "for its DPUs", "for its DPUs" }

// AllDPUs asks [Host.Alloc] for every rank that is free.
const AllDPUs = -1

// Alloc takes whole ranks until it has n DPUs, and skips those that are disabled. The rest of the
// last rank is unusable until the set is freed.
func (h *Host) Alloc(n int) (Set, error) {
	h.catchUp()
	config, free := h.server.config, 0
	for _, r := range h.server.ranks {
		if !r.allocated {
			free += config.usableIn(r.number)
		}
	}
	if n == AllDPUs {
		n = free
	}
	if n < 1 || n > free {
		return Set{}, ErrAllocation.because("%d DPUs were asked for, and %d are free", n, free)
	}
	set := Set{owner: &allocation{size: n}, host: h}
	for i := 0; set.Len() < n; i++ {
		r := &h.server.ranks[i]
		if r.allocated {
			continue
		}
		for place := 0; place < DPUsPerRank && set.Len() < n; place++ {
			if !config.isDisabled(r.number, place) {
				set.dpus, r.allocated = append(set.dpus, &dpu{config: config, index: set.Len(), place: place, rank: r}), true
			}
		}
	}
	h.spend(config.host.alloc.Add(config.host.allocRank.Times(len(set.parts()))), &h.times.Alloc)
	return set, nil
}
