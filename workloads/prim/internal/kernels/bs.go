package kernels

import (
	"cmp"
	"math/bits"
	"sort"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

func readQueries(keys *settings.Table) int {
	return harness.CountKey("queries", "bs: keys to look up; by default an eighth of `elements`", 1<<32).Read(keys)
}

// binarySearch is BS: every DPU holds the whole sorted array 1, 2, 3, …, and looks up its share of the keys 0, 1, 2, …
func binarySearch(o *harness.Options, queries int) harness.Benchmark {
	perDPU := func() int { return harness.RoundUp(harness.CeilDiv(queries, o.DPUs), o.Tasklets) }
	// The kernel reads whole blocks, so the array ends in one of keys above all others.
	stored := func() int { return o.Elements + o.BlockSize/8 }
	return harness.Benchmark{
		Name: "bs", UsualBlockSize: 256, UsualElements: 2_048_576, Keys: []string{"block_size", "queries"},
		Prepare: func(_ *settings.Table) {
			queries = cmp.Or(queries, harness.CeilDiv(o.ElementsOrUsual(), 8))
		},
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(2, func(t *pim.Tasklet) { searchKeys(t, o.BlockSize/8) }, pim.InWRAM[int64](harness.ResultsSymbol, o.Tasklets)), harness.HeapUse{PerTasklet: 3*o.BlockSize + 8}
		},
		MRAM: func() harness.Sum { return harness.Bytes(stored(), 8, "array").Plus(perDPU(), 8, "keys") },
		Repeat: func(s *harness.Session) harness.Outcome {
			const hostPerStep, aboveAll = 3, 1 << 62
			count, perTasklet := perDPU(), perDPU()/s.Tasklets
			element := func(i int) int64 {
				if i >= s.Elements {
					return aboveAll
				}
				return int64(i + 1)
			}
			s.PushArguments(func(int) []int { return []int{s.Elements, count} })
			s.Host.Must(s.Set.CopyTo(pim.MRAMHeap, 0, harness.Generated(0, stored(), element)))
			harness.Scatter(s, 8*stored(), count, func(i int) int64 { return int64(i) })
			s.Launch()
			harness.ExpectAll(s, "the tasklets' digests", harness.Gather[int64](s, harness.ResultsSymbol, 0, s.Tasklets), harness.InSlicesOf(s.Tasklets), func(tasklet int) (digest int64) {
				for key := int64(tasklet * perTasklet); key < int64((tasklet+1)*perTasklet); key++ {
					position := sort.Search(s.Elements, func(i int) bool { return element(i) >= key })
					if element(position) != key {
						position = notFound
					}
					digest = withPosition(digest, position)
				}
				return digest
			})
			return harness.Outcome{
				Check:  "a digest of the position of every key equals the host's",
				Padded: s.Elements * count * s.DPUs / queries, HostOperations: hostPerStep * queries * bits.Len(uint(s.Elements)),
			}
		},
	}
}

const notFound = -1

// withPosition folds a position into a digest. PrIM returns the last position alone, which would leave the others unchecked.
func withPosition(digest int64, position int) int64 { return digest*1_000_003 + int64(position) + 2 }

func searchKeys(t *pim.Tasklet, width int) {
	const perKey = 25 // estimated
	arguments := harness.Begin(t)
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
	pim.Global[int64](t, harness.ResultsSymbol)[t.ID()] = digest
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
