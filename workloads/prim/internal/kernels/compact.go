package kernels

import (
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/workloads/prim/internal/harness"
)

// PrIM's inputs: 1, 2, 3, … for SEL, and 0, 2, 2, 4, 4, … for UNI.
func fromOne(i int) int64   { return int64(i + 1) }
func evenPairs(i int) int64 { return int64(i + i%2) }

// selection is SEL: it keeps the odd values.
func selection(o *harness.Options, input func(i int) int64) harness.Benchmark {
	b := compaction(o, "sel", keepOdd)
	b.Repeat = func(s *harness.Session) harness.Outcome {
		const hostPerElement = 9
		value := compactionInput(o, input, func(int64) int64 { return 0 })
		parts := compact(s, value)
		expectKept(s, parts, value, func(i int) bool { return value(i)%2 != 0 })
		return harness.Outcome{Check: "the kept values equal the host's, in order", Padded: s.DPUs * wholeRounds(o), HostOperations: hostPerElement * s.Elements}
	}
	return b
}

// unique is UNI: it drops each value that repeats the one before.
func unique(o *harness.Options, input func(i int) int64) harness.Benchmark {
	b := compaction(o, "uni", dropRepeats)
	b.Repeat = func(s *harness.Session) harness.Outcome {
		const hostPerElement = 11
		value := compactionInput(o, input, func(last int64) int64 { return last })
		parts := compact(s, value)
		for dpu := s.DPUs - 1; dpu > 0; dpu-- {
			if part, before := parts[dpu], parts[dpu-1]; len(part) > 0 && len(before) > 0 && part[0] == before[len(before)-1] {
				parts[dpu] = part[1:]
			}
		}
		s.Host.Compute(s.DPUs)
		expectKept(s, parts, value, func(i int) bool { return i == 0 || value(i) != value(i-1) })
		return harness.Outcome{Check: "the kept values equal the host's, in order", Padded: s.DPUs * wholeRounds(o), HostOperations: hostPerElement * s.Elements}
	}
	return b
}

func compaction(o *harness.Options, name string, kernel func(t *pim.Tasklet, count int, block []int64, counts chain)) harness.Benchmark {
	return harness.Benchmark{
		Name: name, Stored: 16, UsualBlockSize: 1024, UsualElements: 3_932_160, Keys: []string{"block_size"}, Estimated: "the branch paths of its filter",
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(1, func(t *pim.Tasklet) {
				count := harness.Begin(t)[0]
				counts := newChain(t, chainState{})
				kernel(t, count, pim.Alloc[int64](t, o.BlockSize/8), counts)
				counts.finish()
			}, pim.InWRAM[int64](harness.ResultsSymbol, 1), chainCells(o)), harness.HeapUse{PerTasklet: o.BlockSize}
		},
		MRAM: func() harness.Sum { return harness.Bytes(2, 8*wholeRounds(o), "vector") },
	}
}

// compactionInput pads an input with a value that is not kept, which may depend on the last.
func compactionInput(o *harness.Options, value func(i int) int64, padding func(last int64) int64) func(int) int64 {
	pad := padding(value(o.Elements - 1))
	return func(i int) int64 {
		if i >= o.Elements {
			return pad
		}
		return value(i)
	}
}

// compact returns what each DPU kept. Since their lengths differ, they are read one DPU at a time.
func compact(s *harness.Session, value func(int) int64) [][]int64 {
	count, parts := wholeRounds(s.Options), make([][]int64, s.DPUs)
	s.PushArguments(func(int) []int { return []int{count} })
	harness.Scatter(s, 0, count, value)
	s.Launch()
	for dpu, kept := range harness.Gather[int64](s, harness.ResultsSymbol, 0, 1) {
		parts[dpu] = make([]int64, kept)
		s.Host.Must(s.Set.DPU(dpu).CopyFrom(pim.MRAMHeap, 8*count, pim.Slice(parts[dpu])))
	}
	return parts
}

func expectKept(s *harness.Session, parts [][]int64, value func(int) int64, kept func(int) bool) {
	count, want := wholeRounds(s.Options), make([][]int64, s.DPUs)
	s.Each(s.DPUs, func(dpu int) {
		for i := dpu * count; i < min((dpu+1)*count, s.Elements); i++ {
			if kept(i) {
				want[dpu] = append(want[dpu], value(i))
			}
		}
	})
	for dpu, part := range parts {
		harness.Expect(s, fmt.Sprint("the count of the values that DPU ", dpu, " kept"), len(part), len(want[dpu]))
		harness.ExpectAll(s, "the kept values", part, func(int) int { return dpu }, func(i int) int64 { return want[dpu][i] })
	}
}

const perFilteredBlock = 20 // estimated

func keepOdd(t *pim.Tasklet, count int, block []int64, counts chain) {
	const perTwoElements, perKept = 11, 3
	for first := range harness.Blocks(t, count, len(block)) {
		pim.Read(t, 8*first, block)
		kept := block[:0]
		for _, value := range block {
			if value%2 != 0 {
				kept = append(kept, value)
			}
		}
		t.Charge(perFilteredBlock + perTwoElements*len(block)/2 + perKept*len(kept))
		before := counts.pass(func(before chainState) chainState { return chainState{total: before.total + int64(len(kept))} })
		if t.Barrier(); len(kept) > 0 {
			pim.Write(t, 8*(count+int(before.total)), kept)
		}
	}
}

func dropRepeats(t *pim.Tasklet, count int, block []int64, counts chain) {
	const perRepeat, perKept = 3, 7
	for first := range harness.Blocks(t, count, len(block)) {
		pim.Read(t, 8*first, block)
		kept := block[:1]
		for _, value := range block[1:] {
			if value != kept[len(kept)-1] {
				kept = append(kept, value)
			}
		}
		t.Charge(perFilteredBlock + perRepeat*(len(block)-len(kept)) + perKept*len(kept))
		before := counts.pass(func(before chainState) chainState {
			last := kept[len(kept)-1]
			if before.total > 0 && kept[0] == before.last {
				kept = kept[1:]
			}
			return chainState{before.total + int64(len(kept)), last}
		})
		if len(kept) > 0 {
			pim.Write(t, 8*(count+int(before.total)), kept)
		}
		t.Barrier()
	}
}
