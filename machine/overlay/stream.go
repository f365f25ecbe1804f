package overlay

import (
	"fmt"

	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A Packet is a value with its size on the wire. The value is not copied, so it must not change once it is sent.
type Packet[T any] struct {
	Value T
	Size  sim.Bytes
}

// A Synchronisation says when a process hands the packets from its children to its filter, as one wave.
type Synchronisation struct {
	timeout sim.Time // 0 for none
	atOnce  bool
}

// WaitForAll releases a wave of one packet from each child, in the order of the children.
func WaitForAll() Synchronisation { return Synchronisation{} }

// DontWait releases each packet as it arrives.
func DontWait() Synchronisation { return Synchronisation{atOnce: true} }

// Timeout is WaitForAll, except that d after the first packet of a wave it releases all that is queued.
func Timeout(d sim.Time) Synchronisation { return Synchronisation{timeout: d, atOnce: d <= 0} }

// A Stream carries values of one type down from the front end, and of another up to it.
type Stream[Down, Up any] struct {
	comm            *Communicator
	network         *Network
	name            string
	synchronisation Synchronisation
	filter          Filter[Up]

	waves    []waveState[Up] // by process
	results  queue[timed[Up]]
	frontEnd *sim.Process // while it waits

	// Every back end gets the same packets in the same order, so each is kept once, until all have read it.
	multicasts []multicast[Down]
	forgotten  uint32
	inboxes    []inbox // by rank; nil until one is needed
}

type multicast[T any] struct {
	Packet[T]
	unread int
}

// An inbox counts a back end's multicasts. Only differences matter, so the counts may wrap round.
type inbox struct {
	sleeper       *sim.Process
	arrived, read uint32
}

func (in *inbox) empty() bool { return in.arrived == in.read }

func (s *Stream[Down, Up]) inbox(rank int) *inbox {
	if s.inboxes == nil {
		s.inboxes = make([]inbox, len(s.comm.member))
	}
	return &s.inboxes[rank]
}

type timed[T any] struct {
	Packet[T]
	at sim.Time
}

type waveState[T any] struct {
	children []childQueue[T] // nil until one has sent
	heard    int             // children with a packet that has arrived
	timer    int             // the number of the one that is valid
}

// A childQueue holds a child's packets from when they are sent. The first few have arrived.
type childQueue[T any] struct {
	queue[Packet[T]]
	arrived int
}

// NewStream makes a stream, at no cost in time. Its name appears in error messages.
func NewStream[Down, Up any](name string, c *Communicator, synchronisation Synchronisation, filter Filter[Up]) *Stream[Down, Up] {
	return &Stream[Down, Up]{
		comm: c, network: c.network, name: name, synchronisation: synchronisation, filter: filter,
		waves: make([]waveState[Up], len(c.children)),
	}
}

// A packetWait is the name of a stream, as what a process waits for.
type packetWait string

func (w *packetWait) Describe() (class, detail string) {
	text := fmt.Sprintf("for a packet on the stream %q", string(*w))
	return text, text
}

func (s *Stream[Down, Up]) sleep(sleeper **sim.Process, p *sim.Process) {
	*sleeper = p
	p.Block((*packetWait)(&s.name), nil)
}

func wake(sleeper **sim.Process) {
	if p := *sleeper; p != nil {
		*sleeper = nil
		p.Wake()
	}
}

func (s *Stream[Down, Up]) checkMember(b BackEnd) {
	if b.Rank < 0 || b.Rank >= len(s.comm.member) || !s.comm.member[b.Rank] {
		b.Process.Abort(fmt.Errorf("back end %d is not in the communicator of the stream %q", b.Rank, s.name))
	}
}

func (s *Stream[Down, Up]) checkSize(sender *sim.Process, size sim.Bytes) {
	if size < 0 {
		sender.Abort(fmt.Errorf("a packet on the stream %q cannot have %d bytes", s.name, size))
	}
}

// Multicast sends a packet to every back end of the stream.
func (s *Stream[Down, Up]) Multicast(f FrontEnd, packet Packet[Down]) {
	s.checkSize(f.Process, packet.Size)
	if s.comm.members > 0 {
		s.multicasts = append(s.multicasts, multicast[Down]{packet, s.comm.members})
	}
	f.ChargeFor(record.Overhead, s.copyDown(0, f.Now(), packet.Size)-f.Now())
}

// Recv blocks a back end until a packet has come down.
func (s *Stream[Down, Up]) Recv(b BackEnd) Packet[Down] {
	s.checkMember(b)
	in := s.inbox(b.Rank)
	for in.empty() {
		s.sleep(&in.sleeper, b.Process)
	}
	b.Process.ChargeFor(record.Overhead, s.network.costs.ReceiveOverhead)
	next := &s.multicasts[in.read-s.forgotten]
	packet := next.Packet
	in.read++
	if next.unread--; next.unread == 0 { // then it is the oldest
		*next, s.multicasts, s.forgotten = multicast[Down]{}, s.multicasts[1:], s.forgotten+1
	}
	return packet
}

// Await waits until a packet has come down, which Recv then returns at once. Unlike Recv, it may end a step of a rank without a stack.
func (s *Stream[Down, Up]) Await(b BackEnd) {
	s.checkMember(b)
	if in := s.inbox(b.Rank); in.empty() {
		if in.sleeper = b.Process; !private.Of(b.Process).Park((*packetWait)(&s.name)) {
			s.sleep(&in.sleeper, b.Process)
		}
	}
}

// Send sends a back end's packet up. It does not block.
func (s *Stream[Down, Up]) Send(b BackEnd, packet Packet[Up]) {
	s.checkMember(b)
	s.checkSize(b.Process, packet.Size)
	b.Process.ChargeFor(record.Overhead, s.network.costs.SendOverhead)
	s.sendUp(s.network.endOf(b.Rank), b.Process.Now(), packet)
}

// Gather blocks the front end until a packet has come out of its own filter.
func (s *Stream[Down, Up]) Gather(f FrontEnd) Packet[Up] {
	for s.results.empty() {
		s.sleep(&s.frontEnd, f.Process)
	}
	result := s.results.pop()
	if paths := s.network.paths; paths != nil && paths[0] != nil && paths[0].End() == int64(result.at) {
		f.Thread().CatchUp(paths[0])
	}
	f.Sleep(max(result.at-f.Now(), 0))
	return result.Packet
}

// queue is first in, first out. Nearly all hold one item at most, which needs no allocation.
type queue[T any] struct {
	head T
	full bool
	rest *[]T
}

func (q *queue[T]) empty() bool { return !q.full }

func (q *queue[T]) push(item T) {
	switch {
	case !q.full:
		q.head, q.full = item, true
	case q.rest == nil:
		q.rest = &[]T{item}
	default:
		*q.rest = append(*q.rest, item)
	}
}

func (q *queue[T]) pop() T {
	item := q.head
	if q.rest != nil && len(*q.rest) > 0 {
		q.head, *q.rest = (*q.rest)[0], (*q.rest)[1:]
	} else {
		*q = queue[T]{}
	}
	return item
}
