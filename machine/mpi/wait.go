package mpi

import "hpcsim/internal/base/private"

// await adds a request to those that the next wait covers.
func (r *rank) await(req *request) {
	switch {
	case req.rank != r:
		panic("mpi: a rank waits for an operation of another")
	case req.done:
		req.settle()
	case !req.awaited:
		req.awaited, req.next, r.awaiting = true, r.awaiting, req
		r.pending++
	}
}

func (r *rank) wait() {
	if r.pending > 0 {
		r.checkNoOpenSet()
		r.process.Block(r, nil)
	}
	r.endWait()
}

// waitOrPark is wait for a call that may end a step.
func (r *rank) waitOrPark() {
	if r.pending > 0 {
		if r.checkNoOpenSet(); private.Of(&r.process).Park(r) {
			return
		}
		r.process.Block(r, nil)
	}
	r.endWait()
}

func (r *rank) endWait() {
	for req := r.awaiting; req != nil; req = req.next {
		req.awaited = false
	}
	r.awaiting, r.pending = nil, 0
}

// WaitAll blocks until all the operations are complete.
func WaitAll[O Operation](operations ...O) {
	if len(operations) == 0 {
		return
	}
	self := operations[0].state().rank
	for _, operation := range operations {
		req := operation.state()
		req.retire()
		self.await(req)
	}
	self.waitOrPark()
}

// WaitAny blocks until one of the operations is complete, and returns the index of the first that is.
// It returns -1 if all of them are [Persistent] and not started.
func WaitAny[O Operation](operations ...O) int {
	if len(operations) == 0 {
		panic("mpi: WaitAny needs an operation")
	}
	self := operations[0].state().rank
	self.process.Sleep(0)
	for {
		for i, operation := range operations {
			if req := operation.state(); req.done && req.persistence != startable {
				req.settle()
				req.retire()
				return i
			}
		}
		for _, operation := range operations {
			self.await(operation.state())
		}
		if self.checkNoOpenSet(); self.awaiting == nil {
			return -1
		}
		self.pending = 1 // so that the first to complete ends the wait
		self.wait()
	}
}
