package kernels

import (
	"hpcsim/machine/pim"
	"hpcsim/workloads/prim/internal/harness"
)

// vectorAdd is VA: the sum of two vectors of int32.
func vectorAdd(o *harness.Options) harness.Benchmark {
	perDPU := func() int { return harness.RoundUp(harness.CeilDiv(o.Elements, o.DPUs), 2) }
	return harness.Benchmark{
		Name: "va", Stored: 8, UsualBlockSize: 1024, UsualElements: 2_621_440, Keys: []string{"block_size"},
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(1, func(t *pim.Tasklet) { addVectors(t, o.BlockSize/4) }), harness.HeapUse{PerTasklet: 2 * o.BlockSize}
		},
		MRAM: func() harness.Sum { return harness.Bytes(2, 4*perDPU(), "vector") },
		Repeat: func(s *harness.Session) harness.Outcome {
			const hostPerElement = 5
			count, first, second := perDPU(), s.Noise("va", 0), s.Noise("va", 1)
			a, b := func(i int) int32 { return int32(first.At(i)) }, func(i int) int32 { return int32(second.At(i)) }
			s.PushArguments(func(int) []int { return []int{count} })
			harness.Scatter(s, 0, count, a)
			harness.Scatter(s, 4*count, count, b)
			s.Launch()
			sums := harness.Gather[int32](s, pim.MRAMHeap, 4*count, count)
			harness.ExpectAll(s, "the sum", sums[:s.Elements], harness.InSlicesOf(count), func(i int) int32 { return a(i) + b(i) })
			return harness.Outcome{Check: "every element of the sum equals the host's", Padded: len(sums), HostOperations: hostPerElement * s.Elements}
		},
	}
}

func addVectors(t *pim.Tasklet, width int) {
	const perElement, perBlock = 10, 27
	count := harness.Begin(t)[0]
	a, b := pim.Alloc[int32](t, width), pim.Alloc[int32](t, width)
	for first, n := range harness.Blocks(t, count, width) {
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
