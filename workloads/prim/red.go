package prim

import "hpcsim/machine/pim"

// reduction is RED: the sum of a vector of int64.
func reduction() benchmark {
	perDPU := func(o *options) int { return ceilDiv(o.elements, o.dpus) }
	return benchmark{
		name: "red", blockSize: 1024, elements: 6_553_600, keys: []string{"block_size"},
		program: func(o *options) (*pim.Program, heapUse) {
			const perElement = 8
			kernel := func(t *pim.Tasklet) { addUp(t, begin(t)[0], o.blockSize/8, perElement) }
			return o.newProgram(1, kernel, o.totalsSymbol()), heapUse{perTasklet: o.blockSize}
		},
		mram: func(o *options) sum { return sum{{perDPU(o), 8, "input"}} },
		run: func(s *session) outcome {
			const hostPerElement = 2
			count, value := perDPU(s.options), s.randomInt64("red")
			s.pushArguments(func(int) []int { return []int{count} })
			scatter(s, 0, count, value)
			s.launch()
			totals, want := s.readTotals(), s.sliceSums(count, value)
			s.host.Compute(s.dpus)
			expectAll(s, "the partial sums", totals, inSlicesOf(1), func(dpu int) int64 { return want[dpu] })
			return outcome{check: "every DPU's sum equals the host's", padded: count * s.dpus, hostOperations: hostPerElement * s.elements}
		},
	}
}

// randomInt64 returns an input of 31-bit values that is padded with zeros.
func (o *options) randomInt64(purpose string) func(i int) int64 {
	values := o.noise(purpose, 0)
	return func(i int) int64 {
		if i >= o.elements {
			return 0
		}
		return int64(values.at(i) >> 33)
	}
}

func (s *session) sliceSums(count int, value func(i int) int64) []int64 {
	sums := make([]int64, s.dpus)
	s.each(s.dpus, func(dpu int) {
		var sum int64
		for i := range count {
			sum += value(dpu*count + i)
		}
		sums[dpu] = sum
	})
	return sums
}

// totalsSymbol has PrIM's record of 16 bytes for each tasklet. The DPU's total ends up first.
func (o *options) totalsSymbol() pim.Symbol { return pim.InWRAM[int64](resultsSymbol, 2*o.tasklets) }

func (s *session) readTotals() []int64 {
	records, totals := gather[int64](s, resultsSymbol, 0, 2*s.tasklets), make([]int64, s.dpus)
	for dpu := range totals {
		totals[dpu] = records[dpu*2*s.tasklets]
	}
	return totals
}

func addUp(t *pim.Tasklet, count, width, perElement int) {
	const perBlock, perTasklet = 26, 7 // the second is estimated
	block, results := pim.Alloc[int64](t, width), pim.Global[int64](t, resultsSymbol)
	var sum int64
	for first, n := range blocks(t, count, width) {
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
