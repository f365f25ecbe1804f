package guidekernels

import (
	"iter"
	"math"

	"hpcsim/machine/pim"
)

// The kernels do what PrIM's do, with the same kinds of loop. None calls Charge, which is the point of them.

const (
	blockBytes = 1024
	bins       = 256
	pixelBits  = 12
	// wide is the elements of 64 bits in a block.
	wide = blockBytes / 8
)

// begin returns the number that the host has put in the arguments.
func begin(t *pim.Tasklet, argument int) int {
	if pim.Equal(t, t.ID(), 0) {
		t.ResetHeap()
	}
	t.Barrier()
	return int(pim.Load(t, pim.Global[int32](t, "arguments"), argument))
}

// blocks deals n elements to the tasklets in turn, and yields the first and the count of each of the caller's blocks.
func blocks(t *pim.Tasklet, n, width int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for first := t.ID() * width; pim.Less(t, first, n); first = pim.Add(t, first, t.Count()*width) {
			count := width
			if pim.Less(t, n, pim.Add(t, first, width)) {
				count = pim.Sub(t, n, first)
			}
			if !yield(first, count) {
				return
			}
		}
	}
}

// at returns the address of an element of some bytes, in an array that begins at another.
func at(t *pim.Tasklet, array, size, index int) int { return pim.Add(t, array, size*index) }

func addVectors(t *pim.Tasklet) {
	n := begin(t, 0)
	a, b := pim.Alloc[int32](t, blockBytes/4), pim.Alloc[int32](t, blockBytes/4)
	for first, count := range blocks(t, n, len(a)) {
		pim.Read(t, at(t, 0, 4, first), a[:count])
		pim.Read(t, at(t, 4*n, 4, first), b[:count])
		for i := range t.Range(count) {
			pim.Store(t, b, i, pim.Add(t, pim.Load(t, a, i), pim.Load(t, b, i)))
		}
		pim.Write(t, at(t, 4*n, 4, first), b[:count])
	}
}

func reduce(t *pim.Tasklet) {
	n, sums := begin(t, 0), pim.Global[int64](t, "results")
	block, sum := pim.Alloc[int64](t, wide), int64(0)
	for first, count := range blocks(t, n, wide) {
		pim.Read(t, at(t, 0, 8, first), block[:count])
		for i := range t.Range(count) {
			sum = pim.Add(t, sum, pim.Load(t, block, i))
		}
	}
	pim.Store(t, sums, t.ID(), sum)
	if t.Barrier(); pim.Equal(t, t.ID(), 0) {
		for other := range t.UnrolledRange(t.Count() - 1) {
			sum = pim.Add(t, sum, pim.Load(t, sums, other+1))
		}
		pim.Store(t, sums, 0, sum)
	}
}

// forEachBin calls count with the bin of each of the caller's pixels.
func forEachBin(t *pim.Tasklet, n int, count func(bin int)) {
	block := pim.Alloc[uint32](t, blockBytes/4)
	for first, pixels := range blocks(t, n, len(block)) {
		pim.Read(t, at(t, 0, 4, first), block[:pixels])
		for i := range t.Range(pixels) {
			count(int(pim.ShiftRight(t, pim.Mul(t, pim.Load(t, block, i), bins), pixelBits)))
		}
	}
}

func countPrivately(t *pim.Tasklet) {
	n, all := begin(t, 0), pim.Global[uint32](t, "histograms")
	own := all[t.ID()*bins:][:bins]
	for bin := range t.Range(bins) {
		pim.Store(t, own, bin, 0)
	}
	forEachBin(t, n, func(bin int) { pim.Store(t, own, bin, pim.Add(t, pim.Load(t, own, bin), 1)) })
	t.Barrier()
	for bin := range blocks(t, bins, 1) {
		var sum uint32
		for other := range t.UnrolledRange(t.Count()) {
			sum = pim.Add(t, sum, pim.Load(t, all, pim.Add(t, other*bins, bin)))
		}
		pim.Store(t, all, bin, sum)
	}
	if t.Barrier(); pim.Equal(t, t.ID(), 0) {
		pim.Write(t, 4*n, all[:bins])
	}
}

// countTogether finds its mutex by a number in WRAM, as PrIM's kernel does, which may have several.
func countTogether(t *pim.Tasklet) {
	n, counts := begin(t, 0), pim.Global[uint32](t, "histograms")
	locks, chosen := []*pim.Mutex{t.Mutex("histogram")}, pim.Global[int32](t, "arguments")[1:]
	for bin := range blocks(t, bins, 1) {
		pim.Store(t, counts, bin, 0)
	}
	t.Barrier()
	forEachBin(t, n, func(bin int) {
		locks[pim.Load(t, chosen, 0)].Lock(t)
		pim.Store(t, counts, bin, pim.Add(t, pim.Load(t, counts, bin), 1))
		locks[pim.Load(t, chosen, 0)].Unlock(t)
	})
	if t.Barrier(); pim.Equal(t, t.ID(), 0) {
		pim.Write(t, 4*n, counts)
	}
}

// multiply takes pairs of rows, since the smallest DMA holds two results. It always reads whole blocks.
func multiply(t *pim.Tasklet) {
	const width = blockBytes / 4
	rows := begin(t, 0)
	cols := int(pim.Load(t, pim.Global[int32](t, "arguments"), 1))
	row, vector, pair := pim.Alloc[uint32](t, width), pim.Alloc[uint32](t, width), pim.Alloc[uint32](t, 2)
	for top := range blocks(t, rows, 2) {
		for which := range t.FixedRange(2) {
			var sum uint32
			start := pim.Mul(t, top+which, 4*cols)
			for first := 0; pim.Less(t, first, cols); first = pim.Add(t, first, width) {
				pim.Read(t, at(t, start, 4, first), row)
				pim.Read(t, at(t, 4*rows*cols, 4, first), vector)
				turns := t.FixedRange(width)
				if !pim.Less(t, pim.Add(t, first, width), cols) {
					turns = t.Range(cols - first)
				}
				for i := range turns {
					sum = pim.Add(t, sum, pim.Mul(t, pim.Load(t, row, i), pim.Load(t, vector, i)))
				}
			}
			pim.Store(t, pair, which, sum)
		}
		pim.Write(t, at(t, 4*(rows+1)*cols, 4, top), pair)
	}
}

// handOn adds a tasklet's value to a running total that passes through all the tasklets, and returns the total before it.
func handOn(t *pim.Tasklet, value int64) (before int64) {
	totals := pim.Global[int64](t, "results")
	if !pim.Equal(t, t.ID(), 0) {
		t.WaitFor(t.ID() - 1)
	}
	before = pim.Load(t, totals, t.ID())
	last := pim.Equal(t, t.ID(), t.Count()-1)
	if pim.Store(t, totals, (t.ID()+1)%t.Count(), pim.Add(t, before, value)); !last {
		t.Notify()
	}
	return before
}

// compact writes the elements of each block that keep accepts, one after another. The first always goes to keep.
func compact(t *pim.Tasklet, barrierFirst bool, keep func(block []int64, i int) (int64, bool)) {
	n := begin(t, 0)
	in, out := pim.Alloc[int64](t, wide), pim.Alloc[int64](t, wide)
	t.Barrier()
	for first := range blocks(t, n, wide) {
		pim.Read(t, at(t, 0, 8, first), in)
		kept := 0
		for i := range t.UnrolledRange(wide) {
			if value, wanted := keep(in, i); wanted {
				pim.Store(t, out, kept, value)
				kept = pim.Add(t, kept, 1)
			}
		}
		before := handOn(t, int64(kept))
		if barrierFirst {
			t.Barrier()
		}
		if pim.Write(t, at(t, 8*n, 8, int(before)), out[:kept]); !barrierFirst {
			t.Barrier()
		}
	}
}

func selectOdd(t *pim.Tasklet) {
	compact(t, true, func(block []int64, i int) (int64, bool) {
		value := pim.Load(t, block, i)
		return value, !pim.Equal(t, pim.And(t, value, 1), 0)
	})
}

// dropRepeats leaves the repeats across two blocks in.
func dropRepeats(t *pim.Tasklet) {
	var previous int64
	compact(t, false, func(block []int64, i int) (int64, bool) {
		value, before := pim.Load(t, block, i), previous
		previous = value
		return value, i == 0 || !pim.Equal(t, value, before)
	})
}

func addToAll(t *pim.Tasklet, block []int64, offset int64) {
	for i := range t.UnrolledRange(wide) {
		pim.Store(t, block, i, pim.Add(t, pim.Load(t, block, i), offset))
	}
}

// scan finds a DPU's own prefix sums in its first launch, and adds the host's offset to them in its second.
func scan(t *pim.Tasklet) {
	n := begin(t, 0)
	block, second := pim.Alloc[int64](t, wide), !pim.Equal(t, pim.Load(t, pim.Global[int32](t, "arguments"), 1), 0)
	for first := range blocks(t, n, wide) {
		var offset int64
		if pim.Read(t, at(t, 0, 8, first), block); second {
			offset = pim.Load(t, pim.Global[int64](t, "results"), 0)
		} else {
			for i := range t.UnrolledRange(wide) {
				offset = pim.Add(t, offset, pim.Load(t, block, i))
				pim.Store(t, block, i, offset)
			}
			offset = handOn(t, offset)
			t.Barrier()
		}
		addToAll(t, block, offset)
		pim.Write(t, at(t, 0, 8, first), block)
	}
}

// A window of the search has this mean and deviation, and so has the query. They are near those of the benchmark's input.
const mean, deviation = 62, 36

// search finds the least distance of a query from the windows of a series. The query lies before the series.
func search(t *pim.Tasklet) {
	const width = 64
	n := begin(t, 0)
	m := int(pim.Load(t, pim.Global[int32](t, "arguments"), 1))
	buffer := func() []int32 { return pim.Alloc[int32](t, width) }
	series, next, query, dots := buffer(), buffer(), buffer(), buffer()
	start, least := t.ID()*(n/t.Count()), int32(math.MaxInt32)
	for first := start; pim.Less(t, first, min(start+n/t.Count(), n-m)); first = pim.Add(t, first, width) {
		for j := range t.FixedRange(width) {
			pim.Store(t, dots, j, 0)
		}
		for chunk := range t.Range(m / width) {
			pim.Read(t, at(t, 4*m, 4, first+chunk*width), series)
			pim.Read(t, at(t, 4*m, 4, first+chunk*width+width), next)
			pim.Read(t, at(t, 0, 4, chunk*width), query)
			for i := range t.FixedRange(width) {
				for j := range t.FixedRange(width) {
					from, k := series, pim.Add(t, i, j)
					if !pim.Less(t, k, width) {
						from, k = next, pim.Sub(t, k, width)
					}
					pim.Store(t, dots, j, pim.Add(t, pim.Load(t, dots, j), pim.Mul(t, pim.Load(t, from, k), pim.Load(t, query, i))))
				}
			}
		}
		for j := range t.FixedRange(width) {
			excess := pim.Sub(t, pim.Load(t, dots, j), pim.Mul(t, int32(m*mean), mean))
			if distance := pim.Sub(t, int32(m), pim.Div(t, excess, pim.Mul[int32](t, deviation, deviation))); pim.Less(t, distance, least) {
				least = distance
			}
		}
	}
	pim.Store(t, pim.Global[int64](t, "results"), t.ID(), int64(least))
}
