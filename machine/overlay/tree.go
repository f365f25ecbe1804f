package overlay

import (
	"fmt"
	"math"
)

// Limits on a tree, far above any in use.
const (
	maxProcesses = 1 << 21
	maxDepth     = 1000
)

// A Tree is the shape of an overlay without its back ends. Process 0 is the
// front end, and a parent's number is lower than its children's.
type Tree struct {
	parents  []int
	children [][]int
	depths   []int
	names    []name // nil unless it came from a file
}

// A name is how a topology file calls a process.
type name struct {
	host string
	id   uint32
}

func (n name) String() string { return fmt.Sprintf("%s:%d", n.host, n.id) }

// Flat returns the tree of the front end alone, to which every back end attaches.
func Flat() *Tree { return &Tree{parents: []int{-1}, children: [][]int{nil}, depths: []int{0}} }

var errTooLarge = fmt.Errorf("the tree has more than the limit of %d processes or %d levels", maxProcesses, maxDepth)

// grow gives a process more children.
func (t *Tree) grow(parent, count int) error {
	if count > maxProcesses-len(t.parents) || count > 0 && t.depths[parent] == maxDepth {
		return errTooLarge
	}
	for range count {
		t.children[parent] = append(t.children[parent], len(t.parents))
		t.parents, t.children, t.depths = append(t.parents, parent), append(t.children, nil), append(t.depths, t.depths[parent]+1)
	}
	return nil
}

// FanOut returns the shallowest tree in which no process has more than fanOut children, back ends included.
func FanOut(fanOut, backEnds int) (*Tree, error) {
	if fanOut < 2 {
		return nil, fmt.Errorf("a fan-out of %d never gathers anything", fanOut)
	}
	var widths []int // of the levels, from the leaves up
	for width := backEnds; width > fanOut; {
		width = (width + fanOut - 1) / fanOut
		widths = append(widths, width)
	}
	t, first := Flat(), 0
	for level := len(widths) - 1; level >= 0; level-- {
		parents, width := t.Processes()-first, widths[level]
		for i := range parents {
			if err := t.grow(first+i, (i+1)*width/parents-i*width/parents); err != nil {
				return nil, err
			}
		}
		first += parents
	}
	return t, nil
}

// UsualFanOut is the rule of the debugger STAT: the fewest levels that keep the fan-out at 64 or less.
func UsualFanOut(backEnds int) int {
	for depth := 1.0; ; depth++ {
		if fanOut := int(math.Ceil(math.Pow(float64(backEnds), 1/depth) - 1e-9)); fanOut <= 64 {
			return max(fanOut, 2)
		}
	}
}

// Processes returns the number of processes, the front end included.
func (t *Tree) Processes() int { return len(t.parents) }

// Children returns the communication processes below a process. The caller must not change them.
func (t *Tree) Children(process int) []int { return t.children[process] }

// Depth returns the edges on the longest way down from the front end.
func (t *Tree) Depth() (depth int) {
	for _, d := range t.depths {
		depth = max(depth, d)
	}
	return depth
}

// Leaves returns the processes without children, from left to right.
func (t *Tree) Leaves() (leaves []int) {
	var walk func(process int)
	walk = func(process int) {
		if len(t.children[process]) == 0 {
			leaves = append(leaves, process)
		}
		for _, child := range t.children[process] {
			walk(child)
		}
	}
	walk(0)
	return leaves
}

// attach returns each back end's leaf. They fill the leaves in blocks of one size, so the last leaves may get none.
func (t *Tree) attach(backEnds int) []int {
	leaves, leafOf := t.Leaves(), make([]int, backEnds)
	block := (backEnds + len(leaves) - 1) / len(leaves)
	for rank := range leafOf {
		leafOf[rank] = leaves[rank/block]
	}
	return leafOf
}
