package reduction

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
	"hpcsim/workloads/internal/script"
)

// A numbering gives a number for each name of a list. It never changes, so ranks may share one.
type numbering []int32

func (t numbering) WireSize() sim.Bytes { return 4 * sim.Bytes(len(t)) }

// through looks up each position in t. Nil positions stand for 0, 1, 2 and so on.
func (t numbering) through(positions numbering) numbering {
	if positions == nil {
		return t
	}
	numbers := make(numbering, len(positions))
	for i, position := range positions {
		numbers[i] = t[position]
	}
	return numbers
}

// find returns the position of a number in t, which rises.
func (t numbering) find(number int) (position int, found bool) {
	if number < len(t) && int(t[number]) == number { // as on a rank that has every event
		return number, true
	}
	return slices.BinarySearch(t, int32(number))
}

// inPlace are the positions of equal lists.
var inPlace [32]numbering

// merge returns the union of sorted lists, and for each list its names' positions in that.
func merge(lists []*nameList) (*nameList, []numbering) {
	if len(lists) <= len(inPlace) && !slices.ContainsFunc(lists, func(list *nameList) bool { return list != lists[0] }) {
		return lists[0], inPlace[:len(lists)]
	}
	positions := make([]numbering, len(lists))
	var union []string
	for i, list := range lists {
		positions[i] = make(numbering, 0, len(list.names))
	}
	head := func(i int) (string, bool) {
		if next := len(positions[i]); next < len(lists[i].names) {
			return lists[i].names[next], true
		}
		return "", false
	}
	for {
		least, found := "", false
		for i := range lists {
			if name, ok := head(i); ok && (!found || name < least) {
				least, found = name, true
			}
		}
		if !found {
			break
		}
		for i := range lists {
			if name, ok := head(i); ok && name == least {
				positions[i] = append(positions[i], int32(len(union)))
			}
		}
		union = append(union, least)
	}
	// A list that already is the union stands for it, which keeps equal lists shared.
	var merged *nameList
	for i, list := range lists {
		if len(list.names) == len(union) {
			merged, positions[i] = list, nil
		}
	}
	if merged == nil {
		merged = newNameList(union)
	}
	return merged, positions
}

// A unifier is one rank in a unification.
type unifier struct {
	*mpi.Comm
	// Lists are its own and then its children's. Positions are those of their names in merged.
	lists     []*nameList
	positions []numbering
	merged    *nameList
	numbers   numbering // global, of the names in merged
	answered  int32     // children
	count     int32     // of the names of all ranks

	list  *mpi.Pending[*nameList]
	table *mpi.Pending[numbering]
	sent  *mpi.Request
}

func (u *unifier) begin(mine *nameList) { u.lists, u.answered = append(u.lists[:0], mine), 0 }

// mapping returns the global number of each of the rank's own names.
func (u *unifier) mapping() numbering { return u.numbers.through(u.positions[0]) }

func (u *unifier) parent() int     { return u.Rank() & (u.Rank() - 1) }
func (u *unifier) child(i int) int { return u.Rank() + 1<<i }

func (u *unifier) hasUnheardChild() bool {
	heard := len(u.lists) - 1
	return u.Rank()&(1<<heard) == 0 && u.child(heard) < u.Size()
}

// send and receive are the blocking calls, as ends of a step.
func send[T any](c *mpi.Comm, to int, value T) { mpi.WaitAll(mpi.Isend(c, to, 0, value)) }

func receive[T any](c *mpi.Comm, from int) *mpi.Pending[T] {
	pending := mpi.Irecv[T](c, from, 0)
	mpi.WaitAll(pending)
	return pending
}

// take returns what was received, and lets go of its request.
func take[T any](pending **mpi.Pending[T]) T {
	value := (*pending).Value()
	*pending = nil
	return value
}

// unification numbers every name by its place in the sorted union of all ranks'
// lists. Lists merge up a binomial tree, and tables of numbers come back down.
func (r *run) unification() script.Script[*unifier] {
	hearChild := script.Do(
		func(u *unifier) { send(u.Comm, u.child(len(u.lists)-1), struct{}{}) }, // only one child sends at a time
		func(u *unifier) {
			child := u.child(len(u.lists) - 1)
			length := mpi.Irecv[int32](u.Comm, child, 0)
			u.list = mpi.Irecv[*nameList](u.Comm, child, 0)
			mpi.WaitAll(&length.Request, &u.list.Request)
		},
		func(u *unifier) {
			list := take(&u.list)
			r.spendOn(u.Comm, list.wire)
			u.lists = append(u.lists, list)
		},
	)
	askParent := script.Do(
		func(u *unifier) { receive[struct{}](u.Comm, u.parent()) },
		func(u *unifier) { send(u.Comm, u.parent(), int32(u.merged.wire)) },
		func(u *unifier) {
			u.sent = mpi.Isend(u.Comm, u.parent(), 0, u.merged)
			u.table = receive[numbering](u.Comm, u.parent())
		},
		func(u *unifier) { mpi.WaitAll(u.sent) },
		func(u *unifier) { u.numbers, u.sent = take(&u.table), nil },
	)
	numberAll := script.Do(func(u *unifier) {
		u.numbers = make(numbering, len(u.merged.names))
		for i := range u.numbers {
			u.numbers[i] = int32(i)
		}
	})
	answerChild := script.Do(func(u *unifier) {
		u.answered++
		send(u.Comm, u.child(int(u.answered)-1), u.numbers.through(u.positions[u.answered]))
	})
	return script.Of(
		script.While((*unifier).hasUnheardChild, hearChild),
		script.Do(func(u *unifier) { u.merged, u.positions = merge(u.lists) }),
		script.Either(func(u *unifier) bool { return u.Rank() > 0 }, askParent, numberAll),
		script.While(func(u *unifier) bool { return int(u.answered) < len(u.lists)-1 }, answerChild),
		script.Do(func(u *unifier) {
			u.count = int32(len(u.numbers))
			mpi.BcastInto(u.Comm, 0, &u.count)
		}),
	)
}
