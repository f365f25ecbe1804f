package replay

import (
	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A token is a number that travels as a rank's share of a collective, so that the result can be checked.
type token = mpi.Sized[int]

var sumOfTokens = mpi.OnSized(mpi.Sum[int]())

func (p *player) collective(o *op) {
	if !p.runCollective(o) {
		p.c.Abort(workloads.WrongAnswer("the %v at %s did not give the serial answer", o.kind, p.source.place(o.line)))
	}
}

// runCollective reports whether the rank got the right answer.
func (p *player) runCollective(o *op) bool {
	c, root := p.c, int(o.peer)
	me, last := c.Rank(), c.Size()-1
	one, mine := token{Value: 1, Size: o.size}, token{Value: me, Size: o.size}
	switch o.kind {
	case opBcast:
		return mpi.Bcast(c, root, mine).Value == root
	case opReduce:
		return mpi.Reduce(c, root, one, sumOfTokens).Value == c.Size() || me != root
	case opAllreduce:
		return mpi.Allreduce(c, one, sumOfTokens).Value == c.Size()
	case opScan:
		return mpi.Scan(c, one, sumOfTokens).Value == me+1
	case opReduceScatter:
		for _, size := range p.lists[o.link] {
			one.Size += size
		}
		total := mpi.Reduce(c, 0, one, sumOfTokens).Value
		return mpi.Scatterv(c, 0, p.shares(o, 0, total)).Value == c.Size()+me
	case opGather:
		all := mpi.Gather(c, root, mine)
		return me != root || all[last].Value == last
	case opGatherv:
		all := mpi.Gatherv(c, root, mine)
		return me != root || all[last].Value == last
	case opScatter:
		return mpi.Scatter(c, root, p.shares(o, root, 0)).Value == me
	case opScatterv:
		return mpi.Scatterv(c, root, p.shares(o, root, 0)).Value == me
	case opAllgather:
		return mpi.Allgather(c, mine).At(last-me).Value == last-me
	case opAllgatherv:
		return mpi.Allgatherv(c, mine).At(last-me).Value == last-me
	case opAlltoall:
		// Bruck's algorithm also brings a rank the blocks that it passes on.
		return mpi.AlltoallSized(c, o.size) >= o.size*sim.Bytes(last)
	case opAlltoallv:
		return mpi.Alltoallv(c, p.shares(o, me, me))[last-me].Value == last
	}
	c.Barrier()
	return true
}

// shares returns, on the rank that gives them out, a token for each rank with the value base + rank.
func (p *player) shares(o *op, giver, base int) []token {
	if p.c.Rank() != giver {
		return nil
	}
	tokens := make([]token, p.c.Size())
	for rank := range tokens {
		if tokens[rank] = (token{Value: base + rank, Size: o.size}); o.kind != opScatter {
			tokens[rank].Size = p.lists[o.link][rank]
		}
	}
	return tokens
}
