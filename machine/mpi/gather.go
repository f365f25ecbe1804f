package mpi

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// shares is the payload of the collectives that move one value for each rank.
type shares[T any] struct {
	namedBlocks
	values []T
	total  sim.Bytes // of an allgatherv, so far
}

func enterShares[T any](c *Comm, s *signature) (*call, *shares[T]) {
	return enter(c, s, func(data *shares[T]) {
		data.Ledger, data.values = schedule.NewLedger(c.Size(), c.Size()), make([]T, c.Size())
	})
}

// collect runs a gather or an allgather.
func collect[T any](c *Comm, collective Collective, name string, root int, value T, even bool) *shares[T] {
	return c.perform(func() *call { return joinCollect(c, collective, name, root, value, even) }).(*shares[T])
}

func joinCollect[T any](c *Comm, collective Collective, name string, root int, value T, even bool) *call {
	s, size := signature{collective: collective, name: name, root: root, size: sizeUnknown}, sizeOf(value)
	if even {
		s.size = size
	}
	joined, data := enterShares[T](c, &s)
	data.values[c.index] = clone(value)
	if even || collective != OpAllgather || !c.self.world.config.Library.orTextbook().GoesBySize("allgatherv") {
		c.decide(joined, need{size: size, uneven: !even})
		data.contribute(&joined.plan, c.index, size)
		joined.revealBlocks(c.index)
	} else if data.total += size; joined.entered == c.Size() {
		// A real rank is told all the sizes. Here they are known only once every rank has entered.
		c.decide(joined, need{size: (data.total + sim.Bytes(c.Size()) - 1) / sim.Bytes(c.Size()), uneven: true})
		for rank, value := range data.values {
			data.contribute(&joined.plan, rank, sizeOf(value))
		}
	}
	return joined
}

func (s *shares[T]) contribute(plan *schedule.Plan, rank int, size sim.Bytes) {
	block := plan.BlockOf(rank)
	s.Give(rank, schedule.Blocks(block, 1))
	s.SetSize(block, size)
}

// collected returns every rank's value, which the given rank must have got.
func (s *shares[T]) collected(rank int) []T {
	s.Require(rank, s.All())
	return s.values
}

// own returns the value that was scattered to a rank.
func (s *shares[T]) own(rank int) T {
	s.Require(rank, schedule.Blocks(rank, 1))
	return s.values[rank]
}

// Gather returns every rank's value on the root, and nil elsewhere. The values must be of one size.
func Gather[T any](c *Comm, root int, value T) []T { return gather(c, "gather", root, value, true) }

// Gatherv is Gather for values of any sizes.
func Gatherv[T any](c *Comm, root int, value T) []T { return gather(c, "gatherv", root, value, false) }

func gather[T any](c *Comm, name string, root int, value T, even bool) []T {
	data := collect(c, OpGather, name, root, value, even)
	if c.index != root {
		return nil
	}
	return data.collected(root)
}

// Allgather returns every rank's value on every rank. The values must be of one size.
func Allgather[T any](c *Comm, value T) View[T] { return allgather(c, "allgather", value, true) }

// Allgatherv is Allgather for values of any sizes.
func Allgatherv[T any](c *Comm, value T) View[T] { return allgather(c, "allgatherv", value, false) }

func allgather[T any](c *Comm, name string, value T, even bool) View[T] {
	return View[T]{collect(c, OpAllgather, name, 0, value, even).collected(c.index)}
}

// Scatter gives rank i the root's values[i]. They must be of one size. The others' values are ignored.
func Scatter[T any](c *Comm, root int, values []T) T {
	return scatter(c, "scatter", root, values, true)
}

// Scatterv is Scatter for values of any sizes.
func Scatterv[T any](c *Comm, root int, values []T) T {
	return scatter(c, "scatterv", root, values, false)
}

func scatter[T any](c *Comm, name string, root int, values []T, even bool) T {
	return c.perform(func() *call { return joinScatter(c, name, root, values, even) }).(*shares[T]).own(c.index)
}

func joinScatter[T any](c *Comm, name string, root int, values []T, even bool) *call {
	joined, data := enterShares[T](c, &signature{collective: OpScatter, name: name, root: root, size: sizeUnknown})
	if c.index == root {
		checkShares(c, name, values, even)
		data.values = clone(values)
		data.Give(root, data.All())
		for rank, value := range values {
			data.SetSize(rank, sizeOf(value))
		}
		c.decide(joined, need{size: sizeOf(values[0]), uneven: !even})
	}
	return joined
}

func checkShares[T any](c *Comm, name string, values []T, even bool) {
	if len(values) != c.Size() {
		c.self.abort("%s needs a value for each of the %d ranks, and got %d", name, c.Size(), len(values))
	}
	if !even {
		return
	}
	first := sizeOf(values[0])
	for rank, value := range values {
		if size := sizeOf(value); size != first {
			c.self.abort("%s needs values of one size, and got %d B for rank 0 and %d B for rank %d; use %sv", name, first, size, rank, name)
		}
	}
}

func (s *shares[T]) holdings() prefetch.Array { return s.Holdings() }
