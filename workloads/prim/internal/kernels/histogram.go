package kernels

import (
	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/prim/internal/harness"
)

const (
	pixelBits   = 12
	pixelLevels = 1 << pixelBits
)

func readBins(keys *settings.Table) int {
	return harness.CountKey("bins", "hst-s, hst-l: bins of the histogram", pixelLevels).Default(256).Read(keys)
}

// smallHistogram is HST-S: each tasklet counts into a histogram of its own, and all then add them up.
func smallHistogram(o *harness.Options, bins int) harness.Benchmark {
	b := histogram(o, "hst-s", &bins)
	b.Program = func() (*pim.Program, harness.HeapUse) {
		kernel := func(t *pim.Tasklet) { countPrivately(t, o.BlockSize/4, bins) }
		return o.NewProgram(2, kernel, pim.InWRAM[uint32](histogramSymbol, o.Tasklets*storedBins(bins))), harness.HeapUse{PerTasklet: o.BlockSize}
	}
	return b
}

// largeHistogram is HST-L: all tasklets count into one histogram, under a mutex.
func largeHistogram(o *harness.Options, bins int) harness.Benchmark {
	b := histogram(o, "hst-l", &bins)
	b.Program = func() (*pim.Program, harness.HeapUse) {
		kernel := func(t *pim.Tasklet) { countTogether(t, o.BlockSize/4, bins) }
		return o.NewProgram(2, kernel, pim.InWRAM[uint32](histogramSymbol, storedBins(bins))), harness.HeapUse{PerTasklet: o.BlockSize}
	}
	return b
}

const histogramSymbol = "histograms"

// storedBins is even, since a DMA transfer moves counts in pairs.
func storedBins(bins int) int { return harness.RoundUp(bins, 2) }

// histogram counts uniformly random 12-bit pixels. Multiplying those costs 14.9 instructions, and PrIM's photograph 14.6 to 15.0.
func histogram(o *harness.Options, name string, bins *int) harness.Benchmark {
	perDPU := func() int { return harness.RoundUp(harness.CeilDiv(o.Elements, o.DPUs), 2) }
	return harness.Benchmark{
		Name: name, UsualBlockSize: 1024, UsualElements: 1_572_864, Keys: []string{"block_size", "bins"}, Multiplies: true,
		WRAMKnobs: []harness.Knob{{Key: "bins", Value: bins, Bound: 1}},
		MRAM: func() harness.Sum {
			return harness.Bytes(perDPU(), 4, "pixels").Plus(storedBins(*bins), 4, "histogram")
		},
		Repeat: func(s *harness.Session) harness.Outcome {
			const hostPerPixel = 6
			count, image, stride := perDPU(), s.Noise("image", 0), storedBins(*bins)
			pixel := func(i int) uint32 { return image.Below(pixelLevels, i) }
			pixelsOf := func(dpu int) int { return min(max(s.Elements-dpu*count, 0), count) }
			s.PushArguments(func(dpu int) []int { return []int{pixelsOf(dpu), 4 * count} })
			harness.Scatter(s, 0, count, pixel)
			s.Launch()
			got, want := harness.Gather[uint32](s, pim.MRAMHeap, 4*count, stride), make([]uint32, s.DPUs*stride)
			s.Host.Compute(s.DPUs * (*bins))
			s.Each(s.DPUs, func(dpu int) {
				for i := range pixelsOf(dpu) {
					want[dpu*stride+int(pixel(dpu*count+i))*(*bins)/pixelLevels]++
				}
			})
			harness.ExpectAll(s, "the histograms", got, harness.InSlicesOf(stride), func(i int) uint32 { return want[i] })
			return harness.Outcome{Check: "every DPU's histogram equals the host's", Padded: s.Elements, HostOperations: hostPerPixel * s.Elements}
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
	arguments := harness.Begin(t)
	block, all := pim.Alloc[uint32](t, width), pim.Global[uint32](t, histogramSymbol)
	stride := len(all) / t.Count()
	own := all[t.ID()*stride:][:stride]
	clear(own)
	t.Charge(perClearedBin * bins)
	for first, n := range harness.Blocks(t, arguments[0], width) {
		pim.Read(t, 4*first, block[:harness.RoundUp(n, 2)])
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
		harness.WriteLong(t, arguments[1], own)
	}
}

func countTogether(t *pim.Tasklet, width, bins int) {
	const perPixel, underLock = 11 - pim.CallCost, 6
	arguments := harness.Begin(t)
	block, counts, lock := pim.Alloc[uint32](t, width), pim.Global[uint32](t, histogramSymbol), t.Mutex(histogramSymbol)
	for bin := t.ID(); bin < bins; bin += t.Count() {
		counts[bin] = 0
		t.Charge(perClearedBin)
	}
	t.Barrier()
	for first, n := range harness.Blocks(t, arguments[0], width) {
		t.Charge(perImageBlock)
		pim.Read(t, 4*first, block[:harness.RoundUp(n, 2)])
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
		harness.WriteLong(t, arguments[1], counts)
	}
}
