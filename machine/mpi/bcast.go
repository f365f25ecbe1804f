package mpi

import "hpcsim/sim"

type broadcast[T any] struct {
	ledger
	value T
	has   []bool
	size  sim.Bytes
}

// Bcast returns the root's value on every rank. The others' values are ignored.
func Bcast[T any](c *Comm, root int, value T) T {
	data := c.perform(func() *call { return joinBcast(c, root, value) }).(*broadcast[T])
	if !data.has[c.index] {
		data.require(c.index, data.all())
	}
	return clone(data.value)
}

func joinBcast[T any](c *Comm, root int, value T) *call {
	s := signature{collective: OpBcast, name: string(OpBcast), root: root, size: sizeUnknown}
	joined, data := enter(c, &s, func(b *broadcast[T]) { b.has = make([]bool, c.Size()) })
	if c.index == root {
		data.value, data.has[root], data.size = clone(value), true, sizeOf(value)
		c.decide(joined, need{size: data.size, inHardware: true})
		if count := joined.core.blocks(); count > 0 {
			data.cut(root, count, c.Size())
		}
	}
	return joined
}

// cut divides the root's value into blocks.
func (b *broadcast[T]) cut(root, count, ranks int) {
	b.ledger = newLedger(count, ranks)
	b.held[root].span = b.all()
	for block := range count {
		b.setSize(block, sim.Bytes(partStart(int(b.size), count, block+1)-partStart(int(b.size), count, block)))
	}
}

func (b *broadcast[T]) pack(rank int, a action, s span) content {
	if a != passWhole {
		return b.ledger.pack(rank, a, s)
	}
	return content{value: b.has[rank], size: b.size}
}

func (b *broadcast[T]) unpack(rank int, a action, from int, received content) {
	if a != passWhole {
		b.ledger.unpack(rank, a, from, received)
	} else {
		b.has[rank] = received.value.(bool)
	}
}

func (b *broadcast[T]) finishInHardware() {
	for rank := range b.has {
		b.has[rank] = true
	}
}
