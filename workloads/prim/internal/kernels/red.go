package kernels

import (
	"hpcsim/machine/pim"
	"hpcsim/workloads/prim/internal/harness"
)

// reduction is RED: the sum of a vector of int64.
func reduction(o *harness.Options) harness.Benchmark {
	perDPU := func() int { return harness.CeilDiv(o.Elements, o.DPUs) }
	return harness.Benchmark{
		Name: "red", UsualBlockSize: 1024, UsualElements: 6_553_600, Keys: []string{"block_size"},
		Program: func() (*pim.Program, harness.HeapUse) {
			const perElement = 8
			kernel := func(t *pim.Tasklet) { addUp(t, harness.Begin(t)[0], o.BlockSize/8, perElement) }
			return o.NewProgram(1, kernel, totalsSymbol(o)), harness.HeapUse{PerTasklet: o.BlockSize}
		},
		MRAM: func() harness.Sum { return harness.Bytes(perDPU(), 8, "input") },
		Repeat: func(s *harness.Session) harness.Outcome {
			const hostPerElement = 2
			count, value := perDPU(), randomInt64(o, "red")
			s.PushArguments(func(int) []int { return []int{count} })
			harness.Scatter(s, 0, count, value)
			s.Launch()
			totals, want := readTotals(s), sliceSums(s, count, value)
			s.Host.Compute(s.DPUs)
			harness.ExpectAll(s, "the partial sums", totals, harness.InSlicesOf(1), func(dpu int) int64 { return want[dpu] })
			return harness.Outcome{Check: "every DPU's sum equals the host's", Padded: count * s.DPUs, HostOperations: hostPerElement * s.Elements}
		},
	}
}

// randomInt64 returns an input of 31-bit values that is padded with zeros.
func randomInt64(o *harness.Options, purpose string) func(i int) int64 {
	values := o.Noise(purpose, 0)
	return func(i int) int64 {
		if i >= o.Elements {
			return 0
		}
		return int64(values.At(i) >> 33)
	}
}

func sliceSums(s *harness.Session, count int, value func(i int) int64) []int64 {
	sums := make([]int64, s.DPUs)
	s.Each(s.DPUs, func(dpu int) {
		var sum int64
		for i := range count {
			sum += value(dpu*count + i)
		}
		sums[dpu] = sum
	})
	return sums
}

// totalsSymbol has PrIM's record of 16 bytes for each tasklet. The DPU's total ends up first.
func totalsSymbol(o *harness.Options) pim.Symbol {
	return pim.InWRAM[int64](harness.ResultsSymbol, 2*o.Tasklets)
}

func readTotals(s *harness.Session) []int64 {
	records, totals := harness.Gather[int64](s, harness.ResultsSymbol, 0, 2*s.Tasklets), make([]int64, s.DPUs)
	for dpu := range totals {
		totals[dpu] = records[dpu*2*s.Tasklets]
	}
	return totals
}

func addUp(t *pim.Tasklet, count, width, perElement int) {
	const perBlock, perTasklet = 26, 7 // the second is estimated
	block, results := pim.Alloc[int64](t, width), pim.Global[int64](t, harness.ResultsSymbol)
	var sum int64
	for first, n := range harness.Blocks(t, count, width) {
		t.Charge(perBlock)
		pim.Read(t, 8*first, block[:n])
		for _, value := range block[:n] {
			sum += value
		}
		t.Charge(perElement * n)
	}
	results[2*t.ID()] = sum
	if t.Barrier(); t.ID() == 0 {
		for other := 1; other < t.Count(); other++ {
			results[0] += results[2*other]
		}
		t.Charge(perTasklet * t.Count())
	}
}
