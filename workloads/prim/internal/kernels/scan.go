package kernels

import (
	"hpcsim/machine/pim"
	"hpcsim/workloads/prim/internal/harness"
)

// The kernels of a scan's program.
const (
	scanKernel = iota
	addKernel
	reduceKernel
)

// scanThenAdd is SCAN-SSA: each DPU scans its slice, the host scans their totals, and each DPU adds its offset.
func scanThenAdd(o *harness.Options) harness.Benchmark {
	return prefixSum(o, "scan-ssa", scanKernel, addKernel)
}

// reduceThenScan is SCAN-RSS: each DPU sums its slice, the host scans the sums, and each DPU scans from its offset.
func reduceThenScan(o *harness.Options) harness.Benchmark {
	return prefixSum(o, "scan-rss", reduceKernel, scanKernel)
}

func prefixSum(o *harness.Options, name string, firstKernel, secondKernel int) harness.Benchmark {
	return harness.Benchmark{
		Name: name, Stored: 16, UsualBlockSize: 1024, UsualElements: 3_932_160, Keys: []string{"block_size"},
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(4, func(t *pim.Tasklet) { runScanKernel(t, o.BlockSize/8) }, totalsSymbol(o), chainCells(o)), harness.HeapUse{PerTasklet: o.BlockSize}
		},
		MRAM: func() harness.Sum { return harness.Bytes(2, 8*wholeRounds(o), "vector") },
		Repeat: func(s *harness.Session) harness.Outcome {
			const hostPerElement = 10
			count, value, offsets := wholeRounds(o), randomInt64(o, "scan"), make([]int64, s.DPUs+1)
			pushArguments := func(kernel int) {
				s.PushArguments(func(dpu int) []int { return []int{count, kernel, int(uint32(offsets[dpu])), int(offsets[dpu] >> 32)} })
			}
			pushArguments(firstKernel)
			harness.Scatter(s, 0, count, value)
			s.Launch()
			s.BetweenLaunches(func() {
				for dpu, total := range readTotals(s) {
					offsets[dpu+1] = offsets[dpu] + total
				}
				s.Host.Compute(s.DPUs)
				pushArguments(secondKernel)
			})
			s.Launch()
			sums := harness.Gather[int64](s, pim.MRAMHeap, 8*count, count)
			// By induction from the first element, this is the serial scan.
			harness.ExpectAll(s, "the prefix sum", sums[:s.Elements], harness.InSlicesOf(count), func(i int) int64 {
				if i == 0 {
					return value(0)
				}
				return sums[i-1] + value(i)
			})
			return harness.Outcome{Check: "every prefix sum equals the host's", Padded: len(sums), HostOperations: hostPerElement * s.Elements}
		},
	}
}

func runScanKernel(t *pim.Tasklet, width int) {
	const perReduced, perScanned, perAdded, perBlock = 3, 4, 4, 15 // the last is estimated
	arguments := harness.Begin(t)
	count, kernel, offset := arguments[0], arguments[1], int64(arguments[2])|int64(arguments[3])<<32
	if kernel == reduceKernel {
		addUp(t, count, width, perReduced)
		return
	}
	block, totals := pim.Alloc[int64](t, width), newChain(t, chainState{total: offset})
	for first := range harness.Blocks(t, count, width) {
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
