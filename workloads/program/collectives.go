package program

import (
	"slices"

	"hpcsim/machine/mpi"
)

// The collectives, as in the runtime's collective.h.
const (
	barrier = iota
	bcast
	gather
	scatter
	allgather
	alltoall
	reduce
	allreduce
	scan
	exscan
	reduceScatter
	neighbours
	betweenGroups
)

// A collectiveCall is one rank's. In an even one, the blocks for all ranks have one size and come and go as one.
type collectiveCall struct {
	*mpi.Comm
	proxy          *proxy
	kind, root     int
	even, blocking bool
}

func (p *proxy) collective(in *reader) {
	handle := in.int()
	call := collectiveCall{Comm: p.comm(in), proxy: p, kind: in.int(), root: in.int(), even: in.bool(), blocking: in.bool()}
	if call.kind == betweenGroups {
		p.world.Network().Omit("collectives on an intercommunicator ran as direct messages between the two groups, and not by the library's algorithms")
	}
	var o *operation
	if call.kind >= reduce && call.kind <= reduceScatter {
		o = p.startReduction(call, in)
	} else {
		o = call.start(in.blocks())
	}
	p.operations[handle] = o
}

// begin runs a collective of one argument, or starts it.
func begin[In, Out any](c collectiveCall, in In, run func(*mpi.Comm, In) Out, start func(*mpi.Comm, In) *mpi.Future[Out], write func(*writer, Out)) *operation {
	if c.blocking {
		value := run(c.Comm, in)
		return &operation{result: func(out *writer) { write(out, value) }}
	}
	future := start(c.Comm, in)
	return &operation{request: future.Request, result: func(out *writer) { write(out, future.Value()) }}
}

// inPlace is begin for a collective whose blocking form needs no stack.
func (c collectiveCall) inPlace(data block, run func(*block), start func(*mpi.Comm, block) *mpi.Future[block]) *operation {
	if !c.blocking {
		return begin(c, data, nil, start, writeOne)
	}
	c.proxy.withoutStack(func() { run(&data) }, nil)
	return &operation{result: func(out *writer) { writeOne(out, data) }}
}

func rooted[In, Out any](c collectiveCall, collective func(*mpi.Comm, int, In) Out) func(*mpi.Comm, In) Out {
	return func(comm *mpi.Comm, in In) Out { return collective(comm, c.root, in) }
}

func ifEven[F any](c collectiveCall, even, uneven F) F {
	if c.even {
		return even
	}
	return uneven
}

func (c collectiveCall) start(blocks []block) *operation {
	var own block
	if len(blocks) > 0 {
		own = blocks[0]
	}
	switch c.kind {
	case barrier:
		if !c.blocking {
			return &operation{request: c.Ibarrier()}
		}
		c.proxy.withoutStack(c.Barrier, nil)
		return new(operation)
	case bcast:
		return c.inPlace(own, func(b *block) { mpi.BcastInto(c.Comm, c.root, b) }, rooted(c, mpi.Ibcast[block]))
	case gather:
		return begin(c, own, rooted(c, ifEven(c, mpi.Gather[block], mpi.Gatherv[block])), rooted(c, ifEven(c, mpi.Igather[block], mpi.Igatherv[block])), c.writeAll)
	case scatter:
		return begin(c, c.apart(blocks), rooted(c, ifEven(c, mpi.Scatter[block], mpi.Scatterv[block])), rooted(c, ifEven(c, mpi.Iscatter[block], mpi.Iscatterv[block])), writeOne)
	case allgather:
		return begin(c, own, ifEven(c, mpi.Allgather[block], mpi.Allgatherv[block]), ifEven(c, mpi.Iallgather[block], mpi.Iallgatherv[block]),
			func(out *writer, all mpi.View[block]) { c.writeAll(out, all.Slice()) })
	case alltoall, betweenGroups:
		return begin(c, c.apart(blocks), ifEven(c, mpi.Alltoall[block], mpi.Alltoallv[block]), ifEven(c, mpi.Ialltoall[block], mpi.Ialltoallv[block]), c.writeAll)
	case neighbours:
		return begin(c, blocks, mpi.NeighborAlltoallv[block], mpi.IneighborAlltoallv[block], c.writeAll)
	}
	panic(errDamaged)
}

// apart returns a block for each rank.
func (c collectiveCall) apart(blocks []block) []block {
	if !c.even || blocks == nil {
		return blocks
	} else if len(blocks[0]) == 0 {
		return make([]block, c.Size())
	}
	return slices.Collect(slices.Chunk(blocks[0], len(blocks[0])/c.Size()))
}

func writeOne(out *writer, b block) {
	out.ints(1)
	out.block(b)
}

func (c collectiveCall) writeAll(out *writer, blocks []block) {
	if c.even {
		out.ints(1)
		out.block(blocks...)
		return
	}
	out.ints(len(blocks))
	for _, b := range blocks {
		out.block(b)
	}
}
