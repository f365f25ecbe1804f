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

	// These are used again for every message.
	incoming, other request
}

// A request serves for a send, or for a receive of any type.
type request struct{ mpi.Request }

func as[T any](r *request) *mpi.Pending[T] { return (*mpi.Pending[T])(r) }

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
func send[T any](u *unifier, to int, value T) {
	mpi.IsendInto(u.Comm, to, 0, value, &u.other.Request)
	mpi.WaitAll(&u.other.Request)
}

func receive[T any](u *unifier, from int) {
	mpi.IrecvInto(u.Comm, from, 0, as[T](&u.incoming))
	mpi.WaitAll(&u.incoming.Request)
}

// received returns what came in, and lets go of it.
func received[T any](u *unifier) T {
	value := as[T](&u.incoming).Value()
	u.incoming = request{}
	return value
}

// unification numbers every name by its place in the sorted union of all ranks'
// lists. Lists merge up a binomial tree, and tables of numbers come back down.
func (r *run) unification() script.Script[*unifier] {
	hearChild := script.Do(
		func(u *unifier) { send(u, u.child(len(u.lists)-1), struct{}{}) }, // only one child sends at a time
		func(u *unifier) {
			child := u.child(len(u.lists) - 1)
			mpi.IrecvInto(u.Comm, child, 0, as[int32](&u.other)) // the length
			mpi.IrecvInto(u.Comm, child, 0, as[*nameList](&u.incoming))
			mpi.WaitAll(&u.other.Request, &u.incoming.Request)
		},
		func(u *unifier) {
			list := received[*nameList](u)
			r.spendOn(u.Comm, list.wire)
			u.lists = append(u.lists, list)
		},
	)
	askParent := script.Do(
		func(u *unifier) { receive[struct{}](u, u.parent()) },
		func(u *unifier) { send(u, u.parent(), int32(u.merged.wire)) },
		func(u *unifier) {
			mpi.IsendInto(u.Comm, u.parent(), 0, u.merged, &u.other.Request)
			receive[numbering](u, u.parent())
		},
		func(u *unifier) { mpi.WaitAll(&u.other.Request) },
		func(u *unifier) { u.numbers = received[numbering](u) },
	)
	numberAll := script.Do(func(u *unifier) {
		u.numbers = make(numbering, len(u.merged.names))
		for i := range u.numbers {
			u.numbers[i] = int32(i)
		}
	})
	answerChild := script.Do(func(u *unifier) {
		u.answered++
		send(u, u.child(int(u.answered)-1), u.numbers.through(u.positions[u.answered]))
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
