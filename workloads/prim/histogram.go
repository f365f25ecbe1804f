package prim

import "hpcsim/machine/pim"

const (
	pixelBits   = 12
	pixelLevels = 1 << pixelBits
)

// smallHistogram is HST-S: each tasklet counts into a histogram of its own, and all then add them up.
func smallHistogram() benchmark {
	b := histogram("hst-s")
	b.program = func(o *options) (*pim.Program, heapUse) {
		kernel := func(t *pim.Tasklet) { countPrivately(t, o.blockSize/4, o.bins) }
		return o.newProgram(2, kernel, pim.InWRAM[uint32](histogramSymbol, o.tasklets*o.evenBins())), heapUse{perTasklet: o.blockSize}
	}
	return b
}

// largeHistogram is HST-L: all tasklets count into one histogram, under a mutex.
func largeHistogram() benchmark {
	b := histogram("hst-l")
	b.program = func(o *options) (*pim.Program, heapUse) {
		kernel := func(t *pim.Tasklet) { countTogether(t, o.blockSize/4, o.bins) }
		return o.newProgram(2, kernel, pim.InWRAM[uint32](histogramSymbol, o.evenBins())), heapUse{perTasklet: o.blockSize}
	}
	return b
}

const histogramSymbol = "histograms"

func (o *options) evenBins() int { return roundUp(o.bins, 2) }

// histogram counts uniformly random 12-bit pixels. Multiplying those costs 14.9 instructions, and PrIM's photograph 14.6 to 15.0.
func histogram(name string) benchmark {
	perDPU := func(o *options) int { return roundUp(ceilDiv(o.elements, o.dpus), 2) }
	return benchmark{
		name: name, blockSize: 1024, elements: 1_572_864, keys: []string{"block_size", "bins"},
		mram: func(o *options) sum { return sum{{perDPU(o), 4, "pixels"}, {o.evenBins(), 4, "histogram"}} },
		run: func(s *session) outcome {
			const hostPerPixel = 6
			count, image, bins := perDPU(s.options), s.noise("image", 0), s.evenBins()
			pixel := func(i int) uint32 { return image.below(pixelLevels, i) }
			pixelsOf := func(dpu int) int { return min(max(s.elements-dpu*count, 0), count) }
			s.pushArguments(func(dpu int) []int { return []int{pixelsOf(dpu), 4 * count} })
			scatter(s, 0, count, pixel)
			s.launch()
			got, want := gather[uint32](s, pim.MRAMHeap, 4*count, bins), make([]uint32, s.dpus*bins)
			s.host.Compute(s.dpus * s.bins)
			s.each(s.dpus, func(dpu int) {
				for i := range pixelsOf(dpu) {
					want[dpu*bins+int(pixel(dpu*count+i))*s.bins/pixelLevels]++
				}
			})
			expectAll(s, "the histograms", got, inSlicesOf(bins), func(i int) uint32 { return want[i] })
			return outcome{check: "every DPU's histogram equals the host's", padded: s.elements, hostOperations: hostPerPixel * s.elements}
		},
	}
}

// Estimated instructions of both kernels.
const (
	perImageBlock = 20
	perClearedBin = 3
)

func countPrivately(t *pim.Tasklet, width, bins int) {
	const perPixel, perMergedBin = 14 - pim.CallCost, 3
	arguments := begin(t)
	block, all := pim.Alloc[uint32](t, width), pim.Global[uint32](t, histogramSymbol)
	stride := len(all) / t.Count()
	own := all[t.ID()*stride:][:stride]
	clear(own)
	t.Charge(perClearedBin * bins)
	for first, n := range blocks(t, arguments[0], width) {
		pim.Read(t, 4*first, block[:roundUp(n, 2)])
		cost := perImageBlock + perPixel*n
		for _, pixel := range block[:n] {
			own[pixel*uint32(bins)>>pixelBits]++
			cost += pim.MulCost(t, pixel, uint32(bins))
		}
		t.Charge(cost)
	}
	t.Barrier()
	for bin := t.ID(); bin < bins; bin += t.Count() {
		for other := 1; other < t.Count(); other++ {
			all[bin] += all[other*stride+bin]
		}
		t.Charge(perMergedBin*t.Count() + 2)
	}
	if t.Barrier(); t.ID() == 0 {
		writeLong(t, arguments[1], own)
	}
}

func countTogether(t *pim.Tasklet, width, bins int) {
	const perPixel, underLock = 11 - pim.CallCost, 6
	arguments := begin(t)
	block, counts, lock := pim.Alloc[uint32](t, width), pim.Global[uint32](t, histogramSymbol), t.Mutex(histogramSymbol)
	for bin := t.ID(); bin < bins; bin += t.Count() {
		counts[bin] = 0
		t.Charge(perClearedBin)
	}
	t.Barrier()
	for first, n := range blocks(t, arguments[0], width) {
		t.Charge(perImageBlock)
		pim.Read(t, 4*first, block[:roundUp(n, 2)])
		for _, pixel := range block[:n] {
			bin := pim.Mul(t, pixel, uint32(bins)) >> pixelBits
			t.Charge(perPixel)
			lock.Lock(t)
			counts[bin]++
			t.Charge(underLock - 1)
			lock.Unlock(t)
		}
	}
	if t.Barrier(); t.ID() == 0 {
		writeLong(t, arguments[1], counts)
	}
}
