package mpi

import (
	"maps"
	"slices"

	"hpcsim/internal/base/pool"
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/schedule"
)

// Reduce combines the ranks' values. The result is on the root; the others get T's zero.
func Reduce[T any](c *Comm, root int, value T, op Op[T]) (result T) {
	data := c.perform(func() *call { return joinReduction(c, OpReduce, "reduce", root, value, op) })
	if c.index != root {
		return result
	}
	return data.(*reduction[T]).result(root)
}

// Allreduce combines the ranks' values, and returns the result on all of them.
func Allreduce[T any](c *Comm, value T, op Op[T]) T {
	return c.perform(func() *call { return joinReduction(c, OpAllreduce, "allreduce", 0, value, op) }).(*reduction[T]).result(c.index)
}

// reduction is the payload of the collectives that combine values.
type reduction[T any] struct {
	op     Op[T]
	values []T // by rank
	parts  *parts[T]
	inTurn []*turns[T] // of the ranks that have another reduce in hardware to make
	// underWay has the values that messages carry, which so need no allocation.
	underWay pool.Pool[T]
	isSizer  bool // see isSizerAt
	// spread is the broadcast of rank 0's result, in a plan that ends with one.
	spread      *broadcast[T]
	spreadParts int
}

// parts is the state of the algorithms that cut a long value. Each rank finishes one part, and then all are collected.
type parts[T any] struct {
	namedBlocks
	length         int
	counts, starts []int         // nil unless the parts have lengths of their own
	current        []part[T]     // by rank
	segments       []map[int32]T // by rank, in a pipeline: those that it has combined and not passed on
	finished       []T
	joined         *T
}

type part[T any] struct {
	span  schedule.Span
	value T
}

func describeReduction[T any](c *Comm, collective Collective, name string, root int, value T, op Op[T]) (signature, need) {
	s := signature{collective: collective, name: name, root: root, op: op.name}
	if op.combine == nil {
		c.self.abort("%s needs an operator, such as Sum or one from NewOp", s.name)
	}
	size := sizeOf(value)
	// A user's operator may take values of any sizes, such as lists to merge.
	s.size = sizeUnknown
	if op.inHardware {
		s.size = size
	}
	if op.vector != nil {
		s.elements = op.vector.length(value)
	}
	return s, need{size: size, inHardware: op.inHardware, ordered: !op.commutative, elements: s.elements}
}

func enterReduction[T any](c *Comm, collective Collective, name string, root int, value T, op Op[T]) (*call, *reduction[T], need) {
	s, n := describeReduction(c, collective, name, root, value, op)
	joined, data := enter(c, &s, func(r *reduction[T]) {
		r.op, r.values, r.isSizer = op, make([]T, c.Size()), isSizerAt[T]()
	})
	data.values[c.index] = clone(value)
	return joined, data, n
}

func joinReduction[T any](c *Comm, collective Collective, name string, root int, value T, op Op[T]) *call {
	joined, data, n := enterReduction(c, collective, name, root, value, op)
	if joined.algorithm != "" {
		return joined
	}
	c.decide(joined, n)
	if data.spreadParts = joined.plan.ResultParts; joined.plan.Parts == 0 {
		return joined
	} else if op.vector == nil {
		c.self.abort("%s cuts its values, so it needs an operator from Each or OnSized", joined.plan.Algorithm)
	}
	data.cut(joined.plan.Parts, n.elements)
	return joined
}

func (r *reduction[T]) holdings() prefetch.Array { return prefetch.ArrayOf(r.values) }

func (r *reduction[T]) cut(count, length int) {
	ranks := len(r.values)
	r.parts = &parts[T]{namedBlocks: namedBlocks{schedule.NewLedger(count, ranks)}, length: length, current: make([]part[T], ranks), finished: make([]T, count)}
}

// start returns the first element of a block.
func (p *parts[T]) start(block int32) int {
	if p.starts != nil {
		return p.starts[block]
	}
	return schedule.PartStart(p.length, len(p.finished), int(block))
}

func (r *reduction[T]) result(rank int) T {
	if r.spreadParts > 0 {
		return r.spreading().result(rank)
	}
	return r.reduced(rank)
}

// spreading begins the broadcast when rank 0 first needs it.
func (r *reduction[T]) spreading() *broadcast[T] {
	if r.spread == nil {
		value := r.reduced(0)
		r.spread = &broadcast[T]{value: value, size: sizeOf(value), has: make([]bool, len(r.values))}
		r.spread.cut(0, r.spreadParts, len(r.values))
	}
	return r.spread
}

func (r *reduction[T]) reduced(rank int) T {
	p := r.parts
	if p == nil {
		return clone(r.values[rank])
	}
	p.publish(rank)
	p.Require(rank, p.All())
	if p.joined == nil {
		whole := r.op.vector.join(p.finished)
		p.joined = &whole
	}
	return clone(*p.joined)
}

// partOf returns some blocks of a rank's value: from what it last combined if
// they are in that, and otherwise from what it started with.
func (r *reduction[T]) partOf(rank int, s schedule.Span) T {
	p := r.parts
	source := p.current[rank]
	if s.First < source.span.First || s.First+s.Count > source.span.First+source.span.Count {
		source = part[T]{p.All(), r.values[rank]}
	}
	origin := p.start(source.span.First)
	return r.op.vector.slice(source.value, p.start(s.First)-origin, p.start(s.First+s.Count)-origin)
}

// takeSegment returns what a rank has of one block, and forgets it.
func (r *reduction[T]) takeSegment(rank int, s schedule.Span) T {
	p := r.parts
	if p.segments == nil {
		p.segments = make([]map[int32]T, len(r.values))
	}
	if value, combined := p.segments[rank][s.First]; combined {
		delete(p.segments[rank], s.First)
		return value
	}
	return r.partOf(rank, s)
}

func (p *parts[T]) keepSegment(rank int, block int32, value T) {
	if p.segments[rank] == nil {
		p.segments[rank] = map[int32]T{}
	}
	p.segments[rank][block] = value
}

// publish enters the parts that a rank finished in the ledger, before it first passes or takes blocks.
func (p *parts[T]) publish(rank int) {
	if mine := p.current[rank]; p.IsEmpty(rank) && mine.span.Count == 1 {
		p.finish(rank, mine.span.First, mine.value)
	} else if p.segments != nil && p.segments[rank] != nil {
		for _, block := range slices.Sorted(maps.Keys(p.segments[rank])) {
			p.finish(rank, block, p.segments[rank][block])
		}
		p.segments[rank] = nil
	}
}

func (p *parts[T]) finish(rank int, block int32, value T) {
	p.finished[block] = value
	p.Give(rank, schedule.Blocks(int(block), 1))
	p.SetSize(int(block), sizeOf(value))
}

func (r *reduction[T]) pack(rank int, a schedule.Action, s schedule.Span) content {
	var value T
	switch a {
	case schedule.PassBlocks, schedule.PassAllBlocks:
		r.parts.publish(rank)
		return r.parts.pack(rank, a, s)
	case schedule.CombineHalf, schedule.CombineRound, schedule.PassPart:
		value = r.partOf(rank, s)
	case schedule.CombineSegment:
		value = r.takeSegment(rank, s)
	case schedule.PassResult:
		return r.spreading().pack(rank, schedule.PassAllBlocks, s)
	case schedule.PassResultBlocks:
		return r.spreading().pack(rank, schedule.PassBlocks, s)
	default:
		value = r.values[rank]
	}
	carried := r.underWay.Get()
	*carried = value
	return content{value: carried, size: sizeAt(carried, r.isSizer), span: s}
}

// take returns the value of a message, if it has one. It may be asked only once.
func (r *reduction[T]) take(received content) (value T) {
	if carried, ok := received.value.(*T); ok {
		value, *carried = *carried, value
		r.underWay.Put(carried)
	}
	return value
}

func (r *reduction[T]) unpack(rank int, a schedule.Action, from int, received content) {
	theirs := r.take(received)
	inOrder := func(mine T) T {
		if from < rank {
			return r.op.combine(theirs, mine)
		}
		return r.op.combine(mine, theirs)
	}
	switch a {
	case schedule.PassBlocks, schedule.PassAllBlocks:
		r.parts.publish(rank)
		r.parts.unpack(rank, a, from, received)
	case schedule.CombineHalf, schedule.CombineRound:
		r.parts.current[rank] = part[T]{received.span, inOrder(r.partOf(rank, received.span))}
	case schedule.CombineSegment:
		r.parts.keepSegment(rank, received.span.First, inOrder(r.takeSegment(rank, received.span)))
	case schedule.PassResult, schedule.PassResultBlocks:
		r.spread.Give(rank, received.span)
	case schedule.CombineWhole:
		r.values[rank] = inOrder(r.values[rank])
	case schedule.PassPart:
		r.parts.current[rank] = part[T]{received.span, theirs}
	case schedule.PassWhole:
		r.values[rank] = theirs
	}
}

func (r *reduction[T]) finishInHardware() {
	total := r.values[0]
	for _, value := range r.values[1:] {
		total = r.op.combine(total, value)
	}
	for rank := range r.values {
		r.values[rank] = total
	}
}
