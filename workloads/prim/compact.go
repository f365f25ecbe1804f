package prim

import (
	"fmt"

	"hpcsim/machine/pim"
)

// selection is SEL: it keeps the odd values of 1, 2, 3, …
func selection() benchmark {
	b := compaction("sel", keepOdd)
	b.run = func(s *session) outcome {
		const hostPerElement = 9
		value := s.compactionInput(func(i int) int64 { return int64(i + 1) }, func(int64) int64 { return 0 })
		parts := s.compact(value)
		s.expectKept(parts, value, func(i int) bool { return value(i)%2 != 0 })
		return outcome{check: "the kept values equal the host's, in order", padded: s.dpus * s.wholeRounds(), hostOperations: hostPerElement * s.elements}
	}
	return b
}

// unique is UNI: it drops the repeats from 0, 2, 2, 4, 4, …
func unique() benchmark {
	b := compaction("uni", dropRepeats)
	b.run = func(s *session) outcome {
		const hostPerElement = 11
		value := s.compactionInput(func(i int) int64 { return int64(i + i%2) }, func(last int64) int64 { return last })
		parts := s.compact(value)
		for dpu := s.dpus - 1; dpu > 0; dpu-- {
			if part, before := parts[dpu], parts[dpu-1]; len(part) > 0 && len(before) > 0 && part[0] == before[len(before)-1] {
				parts[dpu] = part[1:]
			}
		}
		s.host.Compute(s.dpus)
		s.expectKept(parts, value, func(i int) bool { return i == 0 || value(i) != value(i-1) })
		return outcome{check: "the kept values equal the host's, in order", padded: s.dpus * s.wholeRounds(), hostOperations: hostPerElement * s.elements}
	}
	return b
}

func compaction(name string, kernel func(t *pim.Tasklet, count int, block []int64, counts chain)) benchmark {
	return benchmark{
		name: name, stored: 16, blockSize: 1024, elements: 3_932_160, keys: []string{"block_size"}, estimated: "the branch paths of its filter",
		program: func(o *options) (*pim.Program, heapUse) {
			return o.newProgram(1, func(t *pim.Tasklet) {
				count := begin(t)[0]
				counts := newChain(t, chainState{})
				kernel(t, count, pim.Alloc[int64](t, o.blockSize/8), counts)
				counts.finish()
			}, pim.InWRAM[int64](resultsSymbol, 1), o.chainSymbol()), heapUse{perTasklet: o.blockSize}
		},
		mram: func(o *options) sum { return sum{{2, 8 * o.wholeRounds(), "vector"}} },
	}
}

// compactionInput pads an input with a value that is not kept, which may depend on the last.
func (o *options) compactionInput(value func(i int) int64, padding func(last int64) int64) func(int) int64 {
	if o.values != nil {
		value = o.values
	}
	pad := padding(value(o.elements - 1))
	return func(i int) int64 {
		if i >= o.elements {
			return pad
		}
		return value(i)
	}
}

// compact returns what each DPU kept. Since their lengths differ, they are read one DPU at a time.
func (s *session) compact(value func(int) int64) [][]int64 {
	count, parts := s.wholeRounds(), make([][]int64, s.dpus)
	s.pushArguments(func(int) []int { return []int{count} })
	scatter(s, 0, count, value)
	s.launch()
	for dpu, kept := range gather[int64](s, resultsSymbol, 0, 1) {
		parts[dpu] = make([]int64, kept)
		s.host.Must(s.set.DPU(dpu).CopyFrom(pim.MRAMHeap, 8*count, pim.Slice(parts[dpu])))
	}
	return parts
}

func (s *session) expectKept(parts [][]int64, value func(int) int64, kept func(int) bool) {
	count, want := s.wholeRounds(), make([][]int64, s.dpus)
	s.each(s.dpus, func(dpu int) {
		for i := dpu * count; i < min((dpu+1)*count, s.elements); i++ {
			if kept(i) {
				want[dpu] = append(want[dpu], value(i))
			}
		}
	})
	for dpu, part := range parts {
		expect(s, fmt.Sprint("the count of the values that DPU ", dpu, " kept"), len(part), len(want[dpu]))
		expectAll(s, "the kept values", part, func(int) int { return dpu }, func(i int) int64 { return want[dpu][i] })
	}
}

const perFilteredBlock = 20 // estimated

func keepOdd(t *pim.Tasklet, count int, block []int64, counts chain) {
	const perTwoElements, perKept = 11, 3
	for first := range blocks(t, count, len(block)) {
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
	for first := range blocks(t, count, len(block)) {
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
