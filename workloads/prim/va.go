package prim

import "hpcsim/machine/pim"

// vectorAdd is VA: the sum of two vectors of int32.
func vectorAdd() benchmark {
	perDPU := func(o *options) int { return roundUp(ceilDiv(o.elements, o.dpus), 2) }
	return benchmark{
		name: "va", stored: 8, blockSize: 1024, elements: 2_621_440, keys: []string{"block_size"},
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(1, func(t *pim.Tasklet) { addVectors(t, o.blockSize/4) }), heapUse{perTasklet: 2 * o.blockSize}
		},
		mram: func(o *options) sum { return sum{{2, 4 * perDPU(o), "vector"}} },
		run: func(s *session) outcome {
			const hostPerElement = 5
			count, first, second := perDPU(s.options), s.noise("va", 0), s.noise("va", 1)
			a, b := func(i int) int32 { return int32(first.at(i)) }, func(i int) int32 { return int32(second.at(i)) }
			s.pushArguments(func(int) []int { return []int{count} })
			scatter(s, 0, count, a)
			scatter(s, 4*count, count, b)
			s.launch()
			sums := gather[int32](s, pim.MRAMHeap, 4*count, count)
			expectAll(s, "the sum", sums[:s.elements], inSlicesOf(count), func(i int) int32 { return a(i) + b(i) })
			return outcome{check: "every element of the sum equals the host's", padded: len(sums), hostOperations: hostPerElement * s.elements}
		},
	}
}

func addVectors(t *pim.Tasklet, width int) {
	const perElement, perBlock = 10, 27
	count := begin(t)[0]
	a, b := pim.Alloc[int32](t, width), pim.Alloc[int32](t, width)
	for first, n := range blocks(t, count, width) {
		t.Charge(perBlock)
		pim.Read(t, 4*first, a[:n])
		pim.Read(t, 4*(count+first), b[:n])
		for i, value := range a[:n] {
			b[i] += value
		}
		t.Charge(perElement * n)
		pim.Write(t, 4*(count+first), b[:n])
	}
}
