package prim

import "hpcsim/machine/pim"

// The kernels of a scan's program.
const (
	scanKernel = iota
	addKernel
	reduceKernel
)

// scanThenAdd is SCAN-SSA: each DPU scans its slice, the host scans their totals, and each DPU adds its offset.
func scanThenAdd() benchmark { return prefixSum("scan-ssa", scanKernel, addKernel) }

// reduceThenScan is SCAN-RSS: each DPU sums its slice, the host scans the sums, and each DPU scans from its offset.
func reduceThenScan() benchmark { return prefixSum("scan-rss", reduceKernel, scanKernel) }

func prefixSum(name string, firstKernel, secondKernel int) benchmark {
	return benchmark{
		name: name, stored: 16, blockSize: 1024, elements: 3_932_160, keys: []string{"block_size"},
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(4, func(t *pim.Tasklet) { runScanKernel(t, o.blockSize/8) }, o.totalsSymbol(), o.chainSymbol()), heapUse{perTasklet: o.blockSize}
		},
		mram: func(o *options) sum { return sum{{2, 8 * o.wholeRounds(), "vector"}} },
		run: func(s *session) outcome {
			const hostPerElement = 10
			count, value, offsets := s.wholeRounds(), s.randomInt64("scan"), make([]int64, s.dpus+1)
			pushArguments := func(kernel int) {
				s.pushArguments(func(dpu int) []int { return []int{count, kernel, int(uint32(offsets[dpu])), int(offsets[dpu] >> 32)} })
			}
			pushArguments(firstKernel)
			scatter(s, 0, count, value)
			s.launch()
			s.betweenLaunches(func() {
				for dpu, total := range s.readTotals() {
					offsets[dpu+1] = offsets[dpu] + total
				}
				s.host.Compute(s.dpus)
				pushArguments(secondKernel)
			})
			s.launch()
			sums := gather[int64](s, pim.MRAMHeap, 8*count, count)
			// By induction from the first element, this is the serial scan.
			expectAll(s, "the prefix sum", sums[:s.elements], inSlicesOf(count), func(i int) int64 {
				if i == 0 {
					return value(0)
				}
				return sums[i-1] + value(i)
			})
			return outcome{check: "every prefix sum equals the host's", padded: len(sums), hostOperations: hostPerElement * s.elements}
		},
	}
}

func runScanKernel(t *pim.Tasklet, width int) {
	const perReduced, perScanned, perAdded, perBlock = 3, 4, 4, 15 // the last is estimated
	arguments := begin(t)
	count, kernel, offset := arguments[0], arguments[1], int64(arguments[2])|int64(arguments[3])<<32
	if kernel == reduceKernel {
		addUp(t, count, width, perReduced)
		return
	}
	block, totals := pim.Alloc[int64](t, width), newChain(t, chainState{total: offset})
	for first := range blocks(t, count, width) {
		t.Charge(perBlock)
		if kernel == addKernel {
			pim.Read(t, 8*(count+first), block)
		} else {
			pim.Read(t, 8*first, block)
			for i := 1; i < width; i++ {
				block[i] += block[i-1]
			}
			t.Charge(perScanned * width)
			offset = totals.pass(func(before chainState) chainState { return chainState{total: before.total + block[width-1]} }).total
			t.Barrier()
		}
		for i := range block {
			block[i] += offset
		}
		t.Charge(perAdded * width)
		pim.Write(t, 8*(count+first), block)
	}
	totals.finish()
}
