package mpi

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/schedule"
)

// A payload is the data of a call, on all its ranks. Ranks are those of the communicator.
type payload interface {
	pack(rank int, a schedule.Action, s schedule.Span) content
	unpack(rank int, a schedule.Action, from int, received content)
	// finishInHardware gives every rank the result.
	finishInHardware()
}

// A holder is a payload that has an element for each rank.
type holder interface{ holdings() prefetch.Array }

// enter joins the caller's next collective, and returns it with its payload.
func enter[P any, PP interface {
	*P
	payload
}](c *Comm, s *signature, prepare func(PP)) (*call, PP) {
	joined := c.join(s)
	if joined.payload == nil {
		fresh := PP(new(P))
		prepare(fresh)
		joined.payload = fresh
		if h, ok := joined.payload.(holder); ok {
			joined.holdings = h.holdings()
		}
	}
	data, ok := joined.payload.(PP)
	if !ok {
		c.self.abort("ranks disagree on %v: rank %d called %s with values of another type", joined, joined.firstRank, s.name)
	}
	return joined, data
}

// namedBlocks is the payload of blocks that exist once for all ranks, so that messages only name them.
type namedBlocks struct{ schedule.Ledger }

func (b *namedBlocks) pack(rank int, a schedule.Action, s schedule.Span) content {
	if a == schedule.PassAllBlocks {
		s = b.All()
	}
	b.Require(rank, s)
	return content{size: b.SizeOf(s), span: s}
}

func (b *namedBlocks) unpack(rank int, _ schedule.Action, _ int, received content) {
	b.Give(rank, received.span)
}

func (b *namedBlocks) finishInHardware() {}
