package reduction

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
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

// merge returns the union of sorted lists, and for each list its names' positions in that.
func merge(lists []*nameList) (*nameList, []numbering) {
	positions, same := make([]numbering, len(lists)), true
	for _, list := range lists {
		same = same && list == lists[0]
	}
	if same {
		return lists[0], positions
	}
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

// A unified list is what a rank knows after unification.
type unified struct {
	count   int
	mapping numbering // the global number of each of its own names
	all     *nameList // on rank 0 only
}

// receiveList takes a child's length and list. Waiting for both at once spares a switch to the rank.
func receiveList(c *mpi.Comm, child int) *nameList {
	length, list := mpi.Irecv[int32](c, child, 0), mpi.Irecv[*nameList](c, child, 0)
	mpi.WaitAll(&length.Request, &list.Request)
	names, _ := list.Wait()
	return names
}

// unify numbers every name by its place in the sorted union of all ranks'
// lists. Lists merge up a binomial tree, and tables of numbers come back down.
func (r *run) unify(c *mpi.Comm, mine *nameList) unified {
	me := c.Rank()
	lists := []*nameList{mine}
	for step := 1; me&step == 0 && me+step < c.Size(); step *= 2 {
		mpi.Send(c, me+step, 0, struct{}{}) // only one child sends at a time
		list := receiveList(c, me+step)
		r.spendOn(c, list.wire)
		lists = append(lists, list)
	}
	merged, positions := merge(lists)
	var numbers numbering
	var result unified
	if parent := me & (me - 1); me > 0 {
		mpi.Recv[struct{}](c, parent, 0)
		mpi.Send(c, parent, 0, int32(merged.wire))
		sent := mpi.Isend(c, parent, 0, merged)
		numbers, _ = mpi.Recv[numbering](c, parent, 0)
		sent.Wait()
	} else {
		result.all, numbers = merged, make(numbering, len(merged.names))
		for i := range numbers {
			numbers[i] = int32(i)
		}
	}
	for i := range lists[1:] {
		mpi.Send(c, me+1<<i, 0, numbers.through(positions[i+1]))
	}
	result.mapping, result.count = numbers.through(positions[0]), int(mpi.Bcast(c, 0, int32(len(numbers))))
	return result
}
