package program

import (
	"fmt"

	"hpcsim/machine/mpi"
)

// arithmetic asks a rank to combine vectors, since only it knows its types and operators. It remembers the answers:
// many ranks of an allreduce combine the same two vectors.
type arithmetic struct {
	*proxy
	op, datatype int
	known        map[operands]block
}

type operands struct {
	earlier, later *byte
	size           int
}

func (a *arithmetic) combine(earlier, later block) block {
	if len(earlier) != len(later) {
		a.world.Network().Engine().Fail(fmt.Errorf("ranks disagree on a reduction: one gave %d bytes, and another %d", len(earlier), len(later)))
	}
	if len(earlier) != len(later) || len(later) == 0 {
		return later
	}
	key := operands{&earlier[0], &later[0], len(later)}
	if result, ok := a.known[key]; ok {
		return result
	}
	out := a.host.question(a.c.Rank(), "combine")
	out.ints(a.op, a.datatype)
	out.block(earlier)
	out.block(later)
	in, ok := a.mustAnswer()
	if !ok {
		return later
	} else if a.known == nil {
		a.known = map[operands]block{}
	}
	a.known[key] = in.block()
	return a.known[key]
}

// operatorNames are those of the predefined operators, by the last byte of their handles.
var operatorNames = []string{1: "max", "min", "sum", "prod", "land", "band", "lor", "bor", "lxor", "bxor", "minloc", "maxloc"}

func (p *proxy) startReduction(c collectiveCall, in *reader) *operation {
	a := &arithmetic{proxy: p, op: in.int()}
	predefined, commutative := in.bool(), in.bool()
	a.datatype = in.int()
	count := in.int()
	var shares []int
	if !c.even {
		shares = in.ints(c.Size())
	}
	data := in.block()
	op := mpi.NewOp("the program's own", commutative, a.combine)
	if number := a.op & 0xff; predefined && number < len(operatorNames) {
		op = mpi.NewBuiltInOp(operatorNames[number], a.combine)
	}
	if op = mpi.OnPacked(op, max(len(data)/max(count, 1), 1)); len(data) == 0 && shares != nil {
		shares = make([]int, c.Size())
	}
	switch {
	case c.kind == reduce:
		return c.inPlace(data, func(b *block) { mpi.ReduceInto(c.Comm, c.root, *b, op, b) },
			func(comm *mpi.Comm, b block) *mpi.Future[block] { return mpi.Ireduce(comm, c.root, b, op) })
	case shares != nil:
		return begin(c, data, func(comm *mpi.Comm, b block) block { return mpi.ReduceScatterv(comm, b, shares, op) },
			func(comm *mpi.Comm, b block) *mpi.Future[block] { return mpi.IreduceScatterv(comm, b, shares, op) }, writeOne)
	case c.kind == reduceScatter:
		return begin(c, data, by(op, mpi.ReduceScatter), by(op, mpi.IreduceScatter), writeOne)
	case c.kind == scan:
		return begin(c, data, by(op, mpi.Scan), by(op, mpi.Iscan), writeOne)
	case c.kind == exscan:
		return begin(c, data, by(op, mpi.Exscan), by(op, mpi.Iexscan), writeOne)
	}
	return c.inPlace(data, func(b *block) { mpi.AllreduceInto(c.Comm, *b, op, b) }, by(op, mpi.Iallreduce))
}

func by[Out any](op mpi.Op[block], collective func(*mpi.Comm, block, mpi.Op[block]) Out) func(*mpi.Comm, block) Out {
	return func(c *mpi.Comm, b block) Out { return collective(c, b, op) }
}
