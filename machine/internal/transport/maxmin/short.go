package maxmin

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/transport"
	"hpcsim/sim"
)

// A short message is on its way from one interface's queue to another's.
type short struct {
	network   *network
	to        int32
	through   uint8
	occupancy sim.Time
	done      sim.Event
}

func (n *network) Send(t *transport.Transfer) {
	arrival, occupancy := n.Depart(t)
	s := n.spareShort.Get()
	*s = short{n, int32(t.To.Node), t.To.Interface, occupancy, t.Done}
	n.Engine.At(arrival, s)
}

func (s *short) Warm() { prefetch.Behind(&s.done) }

func (s *short) WarmDeeper(int) bool {
	prefetch.Through(s.done)
	return false
}

func (s *short) Fire() {
	n, done := s.network, s.done
	at := n.Arrive(transport.End{Node: int(s.to), Interface: s.through}, s.occupancy)
	if n.spareShort.Put(s); at == n.Engine.Now() {
		done.Fire()
	} else {
		n.Engine.At(at, done)
	}
}
