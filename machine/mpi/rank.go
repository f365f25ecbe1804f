package mpi

import (
	"unsafe"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// rank is the state of one process in the library. It fills four cache lines, of
// which a step of a collective touches two, since a large run waits on memory more than it computes.
type rank struct {
	world *World
	// blocking runs the collective that the rank is blocked in. There is at most one, so it needs no allocation.
	blocking runner
	pending  int32 // requests that must end before the rank goes on
	node, id int32
	// A step's message that comes before its step waits in early, and any more of them in the mailbox.
	earlyInMailbox int32
	early          *message
	repeats        int // of the blocking collective, this one included
	process        sim.Process
	joining

	mailbox  *mailbox // nil until it is needed
	awaiting *request // the list that the rank itself waits for
	polledAt sim.Time // just after the last poll that found nothing
}

// spend occupies the rank's processor, which may be slow or interrupted.
func (r *rank) spend(cause record.Cause, d sim.Time) {
	if r.world.config.Processor == nil {
		r.process.ChargeFor(cause, d)
		return
	}
	busy, stolen := r.world.config.Processor(int(r.id), int(r.node), r.process.Now(), d)
	r.process.ChargeFor(cause, busy)
	r.process.ChargeFor(record.Waiting, stolen)
}

func (r *rank) chargeReceive(notBefore, overhead sim.Time) {
	r.catchUpTo(notBefore)
	r.spend(record.Overhead, overhead)
}

// catchUpTo moves the rank's clock on to the arrival of a message that was delivered ahead.
func (r *rank) catchUpTo(arrival sim.Time) {
	if early := arrival - r.process.Now(); early > 0 {
		r.process.ChargeFor(record.Latency, early)
	}
}

// numberOf returns a rank's id without reading the rank, for a prefetch.
func (w *World) numberOf(r *rank) int {
	return int((uintptr(unsafe.Pointer(r)) - uintptr(unsafe.Pointer(&w.ranks[0]))) / unsafe.Sizeof(*r))
}
