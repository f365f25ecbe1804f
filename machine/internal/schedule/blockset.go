package schedule

// A blockSet is some of a range of blocks: none, all, or the index of a node that holds a set for
// each half of the range. Adding or looking up a span costs the logarithm of the range, however long
// the span is. A bitmap for each rank would cost the square of the ranks.
type blockSet int32

const (
	noBlocks blockSet = iota
	allBlocks
	firstNode
)

// blockSets stores the nodes of all the sets of one ledger.
type blockSets struct {
	whole  interval
	nodes  [][2]blockSet
	unused blockSet // heads a list of nodes, linked by their first halves
}

// An interval is the blocks from first up to end. Unlike a span, it does not wrap.
type interval struct{ first, end int32 }

func (i interval) misses(other interval) bool {
	return max(i.first, other.first) >= min(i.end, other.end)
}
func (i interval) covers(other interval) bool { return i.first <= other.first && other.end <= i.end }

func (i interval) halves() (lower, upper interval) {
	middle := i.first + (i.end-i.first)/2
	return interval{i.first, middle}, interval{middle, i.end}
}

func newBlockSets(blocks int32) *blockSets {
	return &blockSets{whole: interval{0, blocks}, nodes: make([][2]blockSet, firstNode)}
}

// unwrap cuts a span where it wraps round the end. Either result may reach outside the blocks.
func (b *blockSets) unwrap(s Span) (before, after interval) {
	return interval{s.First, s.First + s.Count}, interval{0, s.First + s.Count - b.whole.end}
}

// add returns the union of a set and a span. The old set is no longer valid.
func (b *blockSets) add(set blockSet, s Span) blockSet {
	before, after := b.unwrap(s)
	return b.addWithin(b.addWithin(set, b.whole, before), b.whole, after)
}

func (b *blockSets) addWithin(set blockSet, within, added interval) blockSet {
	if set == allBlocks || added.misses(within) {
		return set
	}
	if !added.covers(within) {
		if set == noBlocks {
			set = b.newNode()
		}
		lower, upper := within.halves()
		node := b.nodes[set]
		node = [2]blockSet{b.addWithin(node[0], lower, added), b.addWithin(node[1], upper, added)}
		if b.nodes[set] = node; node != [2]blockSet{allBlocks, allBlocks} {
			return set
		}
	}
	b.release(set)
	return allBlocks
}

func (b *blockSets) contains(set blockSet, s Span) bool {
	before, after := b.unwrap(s)
	return b.containsWithin(set, b.whole, before) && b.containsWithin(set, b.whole, after)
}

func (b *blockSets) containsWithin(set blockSet, within, wanted interval) bool {
	if set == allBlocks || wanted.misses(within) {
		return true
	}
	lower, upper := within.halves()
	return set != noBlocks && b.containsWithin(b.nodes[set][0], lower, wanted) && b.containsWithin(b.nodes[set][1], upper, wanted)
}

func (b *blockSets) newNode() blockSet {
	set := b.unused
	if set == noBlocks {
		b.nodes = append(b.nodes, [2]blockSet{})
		return blockSet(len(b.nodes) - 1)
	}
	b.unused, b.nodes[set] = b.nodes[set][0], [2]blockSet{}
	return set
}

func (b *blockSets) release(set blockSet) {
	if set >= firstNode {
		b.release(b.nodes[set][0])
		b.release(b.nodes[set][1])
		b.nodes[set][0], b.unused = b.unused, set
	}
}
