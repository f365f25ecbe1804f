package mpi

// A WaitSet hands a rank its operations as they complete, each by a label.
// Unlike [WaitAny], it does not go through all of them at every call. While any
// is open, the rank may compute, send and post receives, but wait only through the set.
type WaitSet[T any] struct {
	self *rank
	// ring is the head of the open entries: its next is the oldest, and its previous the youngest.
	ring     setEntry[T]
	open     int
	complete []T
}

type setEntry[T any] struct {
	request        *request
	label          T
	previous, next *setEntry[T]
}

// unwatched is the rank's count of pending operations while it is not blocked.
// Completions count down from it, and so are counted without waking the rank.
const unwatched = 1 << 30

// NewWaitSet returns an empty set for the caller.
func NewWaitSet[T any](c *Comm) *WaitSet[T] {
	s := &WaitSet[T]{self: c.self}
	s.ring.previous, s.ring.next = &s.ring, &s.ring
	return s
}

// Add puts an operation in the set. From now on the rank counts as waiting for it.
func (s *WaitSet[T]) Add(operation Operation, label T) {
	req := operation.state()
	if req.rank != s.self {
		panic("mpi: a rank waits for an operation of another")
	} else if req.done {
		req.settle()
		s.complete = append(s.complete, label)
		return
	}
	if s.open++; s.open == 1 {
		s.self.pending = unwatched
	}
	entry := &setEntry[T]{req, label, s.ring.previous, &s.ring}
	req.awaited, entry.previous.next, s.ring.previous = true, entry, entry
}

// Poll removes an operation that is complete, if there is one. It takes no time.
func (s *WaitSet[T]) Poll() (label T, ok bool) {
	if s.open > 0 {
		s.collect(unwatched - s.self.pending)
	}
	if len(s.complete) == 0 {
		return label, false
	}
	label, s.complete = s.complete[0], s.complete[1:]
	return label, true
}

// Wait blocks until an operation is complete, and removes it. It returns false if the set is empty.
func (s *WaitSet[T]) Wait() (label T, ok bool) {
	if label, ok = s.Poll(); ok || s.open == 0 {
		return label, ok
	}
	r := s.self
	r.pending, r.awaiting = 1, s.ring.next.request // which a deadlock and a timeline name
	r.process.Block(r, nil)
	r.awaiting = nil
	s.collect(1 - r.pending)
	return s.Poll()
}

// Clear empties the set. The operations go on, and the rank may wait for them in any way.
func (s *WaitSet[T]) Clear() {
	for s.open > 0 {
		s.remove(s.ring.next)
	}
	s.self.pending, s.complete = 0, nil
}

// collect finds the entries that have completed. They tend to be the oldest or the youngest, so it works inwards from both ends.
func (s *WaitSet[T]) collect(count int32) {
	for old, young := s.ring.next, s.ring.previous; count > 0; {
		if old.request.done {
			s.remove(old)
			count--
		} else if young.request.done {
			s.remove(young)
			young = young.previous
			count--
			continue
		} else {
			young = young.previous
		}
		old = old.next
	}
	if s.self.pending = unwatched; s.open == 0 {
		s.self.pending = 0
	}
}

func (s *WaitSet[T]) remove(entry *setEntry[T]) {
	entry.previous.next, entry.next.previous, entry.request.awaited = entry.next, entry.previous, false
	s.open, s.complete = s.open-1, append(s.complete, entry.label)
}

// Value returns what a receive got, once a [WaitSet] has handed it back.
func (p *Pending[T]) Value() T {
	if !p.request.done {
		panic("mpi: a receive has no value before it is complete")
	}
	value, _ := received[T](&p.request)
	return value
}
