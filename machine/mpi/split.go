package mpi

import (
	"cmp"
	"slices"
)

// Undefined is the colour of a rank that wants no part in a Split.
const Undefined = -1

// Split makes a communicator for each colour, ordered by key and then by rank.
// It costs an allgather and an allreduce. For a negative colour it returns nil.
func (c *Comm) Split(colour, key int) *Comm {
	type choice struct{ colour, key int }
	type membership struct {
		group *communicator
		index int
	}
	const twoInts = 8
	choices := allgather(c.automatic(), "split", Sized[choice]{choice{colour, key}, twoInts}, true).items
	memberships := Shared(c, func() []membership {
		order := make([]int, len(choices))
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(i, j int) int {
			a, b := choices[i].Value, choices[j].Value
			return cmp.Or(cmp.Compare(a.colour, b.colour), cmp.Compare(a.key, b.key), cmp.Compare(i, j))
		})
		memberships := make([]membership, len(order))
		for len(order) > 0 {
			colour, count := choices[order[0]].Value.colour, 1
			for count < len(order) && choices[order[count]].Value.colour == colour {
				count++
			}
			if colour >= 0 {
				group := c.subset(order[:count])
				for index, rank := range order[:count] {
					memberships[rank] = membership{group, index}
				}
			}
			order = order[count:]
		}
		return memberships
	})
	c.agreeOnContext(Auto)
	if mine := memberships[c.index]; mine.group != nil {
		return c.on(mine.group, mine.index)
	}
	return nil
}

func (c *Comm) subset(ranks []int) *communicator {
	inWorld := make([]int32, len(ranks))
	for i, rank := range ranks {
		c.checkRank("rank in the group", rank)
		inWorld[i] = int32(c.group.worldRank(rank))
	}
	return c.self.world.newCommunicator(len(ranks), inWorld)
}

// Dup makes a communicator of the same ranks, whose messages never match the original's. It costs an allreduce.
func (c *Comm) Dup() *Comm {
	return c.enterCopy(Shared(c, func() *communicator { return c.copyOfFirst(c.Size(), c.group.topology) }))
}

// Idup starts a [Comm.Dup]. The copy may be used once the request is complete.
func (c *Comm) Idup() (*Comm, *Request) {
	copied := Shared(c, func() *communicator { return c.copyOfFirst(c.Size(), c.group.topology) })
	agreeing := c.start(func() *call { return c.Using(Binomial).joinAgreement() })
	return c.on(copied, c.index), &agreeing.Request
}

// copyOfFirst makes a communicator in which the first ranks keep their numbers.
func (c *Comm) copyOfFirst(size int, t topology) *communicator {
	ranks := c.group.ranks
	if ranks != nil {
		ranks = ranks[:size]
	}
	copied := c.self.world.newCommunicator(size, ranks)
	if ranks == nil {
		copied.first = c.group.first
	}
	if copied.topology = t; size == c.Size() {
		copied.hardware, copied.layout = c.group.hardwareTree(), c.group.layout
	}
	return copied
}

// enterCopy returns once all ranks have called it, with nil for those that the copy leaves out.
func (c *Comm) enterCopy(copied *communicator) *Comm {
	c.agreeOnContext(c.TreeAlgorithm())
	if c.index >= copied.size {
		return nil
	}
	return c.on(copied, c.index)
}

// agreeOnContext is the allreduce by which MPI libraries pick a free context number.
func (c *Comm) agreeOnContext(algorithm Algorithm) {
	if c.park(nil) {
		c.self.begin(c.Using(algorithm).joinAgreement())
	} else {
		c.perform(func() *call { return c.Using(algorithm).joinAgreement() })
	}
}

func (c *Comm) joinAgreement() *call {
	return joinReduction(c, OpAllreduce, "communicator creation", 0, int32(c.group.id), highestContext)
}

var highestContext = Max[int32]()

// A formation is a communicator that some members of its group have yet to join.
type formation struct {
	group  *communicator
	joined int
}

// FromGroup makes a communicator of a group. Only its members need call, with
// equal groups; others get nil at once. It costs an allreduce among the members.
func (c *Comm) FromGroup(group *Group) *Comm {
	index, ok := group.Index(c.index)
	if !ok {
		return nil
	}
	parent := c.group
	forming := parent.forming[group.identity]
	if forming == nil {
		if parent.forming == nil {
			parent.forming = map[uint64]*formation{}
		}
		forming = &formation{group: c.subset(group.ranks)}
		parent.forming[group.identity] = forming
	}
	if forming.joined++; forming.joined == group.Size() {
		delete(parent.forming, group.identity)
	}
	child := c.on(forming.group, index)
	child.agreeOnContext(Binomial) // the network has no tree for it yet
	return child
}
