package prim

import (
	"cmp"
	"math/bits"
	"sort"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
)

// binarySearch is BS: every DPU holds the whole sorted array 1, 2, 3, …, and looks up its share of the keys 0, 1, 2, …
func binarySearch() benchmark {
	perDPU := func(o *options) int { return roundUp(ceilDiv(o.queries, o.dpus), o.tasklets) }
	// The kernel reads whole blocks, so the array ends in one of keys above all others.
	stored := func(o *options) int { return o.elements + o.blockSize/8 }
	return benchmark{
		name: "bs", blockSize: 256, elements: 2_048_576, keys: []string{"block_size", "queries"},
		prepare: func(o *options, _ *settings.Table) {
			o.queries = cmp.Or(o.queries, ceilDiv(cmp.Or(o.elements, o.benchmark.elements), 8))
		},
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(2, func(t *pim.Tasklet) { searchKeys(t, o.blockSize/8) }, pim.InWRAM[int64](resultsSymbol, o.tasklets)), heapUse{perTasklet: 3*o.blockSize + 8}
		},
		mram: func(o *options) sum { return sum{{stored(o), 8, "array"}, {perDPU(o), 8, "keys"}} },
		run: func(s *session) outcome {
			const hostPerStep, aboveAll = 3, 1 << 62
			count, perTasklet := perDPU(s.options), perDPU(s.options)/s.tasklets
			element := func(i int) int64 {
				if i >= s.elements {
					return aboveAll
				}
				return int64(i + 1)
			}
			s.pushArguments(func(int) []int { return []int{s.elements, count} })
			s.host.Must(s.set.CopyTo(pim.MRAMHeap, 0, generated(0, stored(s.options), element)))
			scatter(s, 8*stored(s.options), count, func(i int) int64 { return int64(i) })
			s.launch()
			expectAll(s, "the tasklets' digests", gather[int64](s, resultsSymbol, 0, s.tasklets), inSlicesOf(s.tasklets), func(tasklet int) (digest int64) {
				for key := int64(tasklet * perTasklet); key < int64((tasklet+1)*perTasklet); key++ {
					position := sort.Search(s.elements, func(i int) bool { return element(i) >= key })
					if element(position) != key {
						position = notFound
					}
					digest = withPosition(digest, position)
				}
				return digest
			})
			return outcome{
				check:  "a digest of the position of every key equals the host's",
				padded: s.elements * count * s.dpus / s.queries, hostOperations: hostPerStep * s.queries * bits.Len(uint(s.elements)),
			}
		},
	}
}

const notFound = -1

// withPosition folds a position into a digest. PrIM returns the last position alone, which would leave the others unchecked.
func withPosition(digest int64, position int) int64 { return digest*1_000_003 + int64(position) + 2 }

func searchKeys(t *pim.Tasklet, width int) {
	const perKey = 25 // estimated
	arguments := begin(t)
	length, keys := arguments[0], arguments[1]/t.Count()
	key, block, head, tail := pim.Alloc[int64](t, 1), pim.Alloc[int64](t, width), pim.Alloc[int64](t, width), pim.Alloc[int64](t, width)
	var digest int64
	for i := range keys {
		t.Charge(perKey)
		pim.Read(t, 8*(length+width+t.ID()*keys+i), key)
		// PrIM reads both ends of the array for each key, and never looks at them.
		pim.Read(t, 0, head)
		pim.Read(t, 8*max(length-width, 0), tail)
		digest = withPosition(digest, searchKey(t, key[0], length, block))
	}
	pim.Global[int64](t, resultsSymbol)[t.ID()] = digest
}

func searchKey(t *pim.Tasklet, key int64, length int, block []int64) (position int) {
	const perStep, perScanned = 10, 6
	// look returns the key's position if it is in the block that starts at an element, and whether it lies below that.
	look := func(first int) (position int, below bool) {
		t.Charge(perStep)
		if pim.Read(t, 8*first, block); key < block[0] {
			return notFound, true
		}
		for i, value := range block {
			if value == key {
				t.Charge(perScanned * (i + 1))
				return first + i, false
			}
		}
		t.Charge(perScanned * len(block))
		return notFound, false
	}
	start, end := 0, length
	for end-start >= 2*len(block) {
		middle := (start + end) / 2
		if position, below := look(middle); position != notFound {
			return position
		} else if below {
			end = middle
		} else {
			start = middle
		}
	}
	if position, _ = look(start); position == notFound && start+len(block) < end {
		position, _ = look(start + len(block))
	}
	return position
}
