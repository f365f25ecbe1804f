package mpi

import (
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

type broadcast[T any] struct {
	namedBlocks
	value T
	has   []bool
	size  sim.Bytes
}

// Bcast returns the root's value on every rank. The others' values are ignored.
func Bcast[T any](c *Comm, root int, value T) T {
	return c.perform(func() *call { return joinBcast(c, root, value) }).(*broadcast[T]).result(c.index)
}

func (b *broadcast[T]) result(rank int) T {
	if !b.has[rank] {
		b.Require(rank, b.All())
	}
	return clone(b.value)
}

func joinBcast[T any](c *Comm, root int, value T) *call {
	s := signature{collective: OpBcast, name: string(OpBcast), root: root, size: sizeUnknown}
	joined, data := enter(c, &s, func(b *broadcast[T]) { b.has = make([]bool, c.Size()) })
	if c.index == root {
		data.value, data.has[root], data.size = clone(value), true, sizeOf(value)
		c.decide(joined, need{size: data.size, inHardware: true})
		if count := joined.plan.Parts; count > 0 {
			data.cut(root, count, c.Size())
		}
	}
	return joined
}

// cut divides the root's value into blocks.
func (b *broadcast[T]) cut(root, count, ranks int) {
	b.Ledger = schedule.NewLedger(count, ranks)
	b.Give(root, b.All())
	for block := range count {
		b.SetSize(block, sim.Bytes(schedule.PartStart(int(b.size), count, block+1)-schedule.PartStart(int(b.size), count, block)))
	}
}

func (b *broadcast[T]) pack(rank int, a schedule.Action, s schedule.Span) content {
	if a != schedule.PassWhole {
		return b.namedBlocks.pack(rank, a, s)
	}
	return content{value: b.has[rank], size: b.size}
}

func (b *broadcast[T]) unpack(rank int, a schedule.Action, from int, received content) {
	if a != schedule.PassWhole {
		b.namedBlocks.unpack(rank, a, from, received)
	} else {
		b.has[rank] = received.value.(bool)
	}
}

func (b *broadcast[T]) finishInHardware() {
	for rank := range b.has {
		b.has[rank] = true
	}
}
