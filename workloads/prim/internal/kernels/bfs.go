package kernels

import (
	"fmt"
	"math/bits"
	"slices"

	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/prim/internal/harness"
)

const verticesInWord = 64

// bfs is BFS: a breadth-first search from vertex 0, with one launch for each level. Every access is an 8-byte DMA transfer.
func bfs(o *harness.Options, in sparseInput) harness.Benchmark {
	const usualEntries = 10
	return harness.Benchmark{
		Name: "bfs", Stored: 40, UsualElements: 1 << 19, Keys: []string{"matrix", "rows", "row_entries"}, Estimated: "those of its bitmap loops",
		Prepare: func(keys *settings.Table) {
			in.cols = 0
			if in.prepare(keys, o, usualEntries, (*sparseInput).randomEdges); in.rows != in.cols && keys.OK() {
				keys.Reject("matrix", fmt.Sprintf("is %d × %d, and a graph's matrix is square", in.rows, in.cols), "use a square matrix, or the benchmark spmv")
			}
		},
		Program: func() (*pim.Program, harness.HeapUse) {
			return o.NewProgram(4, expandLevel), harness.HeapUse{PerTasklet: 16}
		},
		MRAM: func() harness.Sum {
			l := newBFSLayout(in.rows, o.DPUs)
			return harness.Bytes(2, 8*l.words, "bitmap").Plus(1, l.neighbours()-l.frontier(), "own vertices").Plus(harness.RoundUp(in.matrix.fullest(l.owned), 2), 4, "edges")
		},
		MRAMKnobs:  in.knobs,
		MoreMemory: func() sim.Bytes { return sim.Bytes(o.DPUs * in.rows / 4) },
		Repeat:     func(s *harness.Session) harness.Outcome { return runSearch(s, in.matrix) },
	}
}

// A bfsLayout is the MRAM of a DPU: bitmaps of all the vertices, then the frontier, levels and edges of those that it owns.
type bfsLayout struct{ words, owned int }

func newBFSLayout(vertices, dpus int) bfsLayout {
	words := harness.CeilDiv(vertices, verticesInWord)
	return bfsLayout{words, harness.CeilDiv(words, dpus) * verticesInWord}
}

func (l bfsLayout) next() int       { return 0 }
func (l bfsLayout) visited() int    { return 8 * l.words }
func (l bfsLayout) frontier() int   { return l.visited() + 8*l.words }
func (l bfsLayout) levels() int     { return l.frontier() + l.owned/8 }
func (l bfsLayout) starts() int     { return l.levels() + 4*l.owned }
func (l bfsLayout) neighbours() int { return l.starts() + 4*(l.owned+2) }

func runSearch(s *harness.Session, graph *sparseMatrix) harness.Outcome {
	const hostPerEdge = 10
	l := newBFSLayout(graph.rows, s.DPUs)
	active, frontier := harness.CeilDiv(l.words*verticesInWord, l.owned), make([]uint64, l.words)
	frontier[0] = 1
	sendLevel := func(level int) {
		shared := slices.Clone(frontier)
		for i := range active {
			s.Host.Must(s.Set.DPU(i).CopyTo(pim.MRAMHeap, l.next(), harness.Generated(0, l.words, func(word int) uint64 { return shared[word] })))
			s.Host.Must(s.Set.DPU(i).CopyTo(harness.ArgumentsSymbol, 0, harness.ArgumentBuffer(l.words, l.owned, i*l.owned, level)))
		}
	}
	for i := range active {
		first, dpu := i*l.owned, s.Set.DPU(i)
		edges := graph.between(first, first+l.owned)
		s.Host.Must(dpu.CopyTo(pim.MRAMHeap, l.visited(), harness.Generated(0, (l.starts()-l.visited())/8, func(int) uint64 { return 0 })))
		s.Host.Must(dpu.CopyTo(pim.MRAMHeap, l.starts(), harness.Generated(first, l.owned+2, func(v int) uint32 { return graph.start(v) - graph.start(first) })))
		s.Host.Must(dpu.CopyTo(pim.MRAMHeap, l.neighbours(), harness.Generated(0, harness.RoundUp(len(edges), 2), func(e int) uint32 { return edges[min(e, len(edges)-1)].col })))
	}
	sendLevel(1)
	for level, part := 2, make([]uint64, l.words); slices.Max(frontier) != 0; level++ {
		s.Launch()
		s.BetweenLaunches(func() {
			clear(frontier)
			for i := range active {
				s.Host.Must(s.Set.DPU(i).CopyFrom(pim.MRAMHeap, l.next(), pim.Slice(part)))
				for word := range part {
					frontier[word] |= part[word]
				}
			}
			if s.Host.Compute(active * l.words); slices.Max(frontier) != 0 {
				sendLevel(level)
			}
		})
	}
	levels := make([]uint32, active*l.owned)
	for i := range active {
		s.Host.Must(s.Set.DPU(i).CopyFrom(pim.MRAMHeap, l.levels(), pim.Slice(levels[i*l.owned:][:l.owned])))
	}
	want, reached := serialLevels(graph)
	harness.ExpectAll(s, "the levels", levels[:graph.rows], harness.InSlicesOf(l.owned), func(v int) uint32 { return want[v] })
	return harness.Outcome{
		Check: "the level of every vertex equals the host's", Padded: s.Elements, HostOperations: hostPerEdge * len(graph.entries),
		Describe: func(r *workloads.Result) {
			workloads.SetDetail(r, "levels", slices.Max(want))
			workloads.SetDetail(r, "reached_vertices", reached)
		},
	}
}

// serialLevels gives vertex 0 the level 1, and one that cannot be reached 0.
func serialLevels(graph *sparseMatrix) (levels []uint32, reached int) {
	levels, queue := make([]uint32, graph.rows), []uint32{0}
	for levels[0] = 1; reached < len(queue); reached++ {
		v := int(queue[reached])
		for _, edge := range graph.between(v, v+1) {
			if levels[edge.col] == 0 {
				levels[edge.col], queue = levels[v]+1, append(queue, edge.col)
			}
		}
	}
	return levels, reached
}

// A wordCache reaches single values in MRAM through 8 bytes of WRAM.
type wordCache struct {
	t      *pim.Tasklet
	word   []uint64
	halves []uint32
}

func (c wordCache) load(address int) uint64 {
	pim.Read(c.t, address, c.word)
	return c.word[0]
}

func (c wordCache) store(address int, value uint64) {
	c.word[0] = value
	pim.Write(c.t, address, c.word)
}

func (c wordCache) loadHalf(address int) int {
	pim.Read(c.t, address&^7, c.halves)
	return int(c.halves[address%8/4])
}

func (c wordCache) storeHalf(address, value int) {
	c.loadHalf(address)
	c.halves[address%8/4] = uint32(value)
	pim.Write(c.t, address&^7, c.halves)
}

func expandLevel(t *pim.Tasklet) {
	const perWord, perOwnedBit, perVertex, perEdge, underLock = 10, 6, 13, 17, 8
	arguments := harness.Begin(t)
	l, first, level := bfsLayout{arguments[0], arguments[1]}, arguments[2], arguments[3]
	if l.words == 0 {
		return
	}
	mram, lock := wordCache{t, pim.Alloc[uint64](t, 1), pim.Alloc[uint32](t, 2)}, t.Mutex("next frontier")
	for word := t.ID(); word < l.words; word += t.Count() {
		t.Charge(perWord)
		arrived := mram.load(l.next() + 8*word)
		if arrived != 0 {
			mram.store(l.visited()+8*word, mram.load(l.visited()+8*word)|arrived)
			mram.store(l.next()+8*word, 0)
		}
		if own := word*verticesInWord - first; own >= 0 && own < l.owned {
			mram.store(l.frontier()+own/8, arrived)
			if arrived != 0 {
				t.Charge(perOwnedBit * verticesInWord)
			}
			for ; arrived != 0; arrived &= arrived - 1 {
				mram.storeHalf(l.levels()+4*(own+bits.TrailingZeros64(arrived)), level)
			}
		}
	}
	t.Barrier()
	from, count := harness.EvenShare(min(l.owned, l.words*verticesInWord-first), t.Count(), t.ID())
	for v := from; v < from+count; v++ {
		if t.Charge(perVertex); mram.load(l.frontier()+v/verticesInWord*8)>>(v%verticesInWord)&1 == 0 {
			continue
		}
		for edge, end := mram.loadHalf(l.starts()+4*v), mram.loadHalf(l.starts()+4*v+4); edge < end; edge++ {
			t.Charge(perEdge)
			neighbour := mram.loadHalf(l.neighbours() + 4*edge)
			if word, bit := neighbour/verticesInWord*8, uint64(1)<<(neighbour%verticesInWord); mram.load(l.visited()+word)&bit == 0 {
				lock.Lock(t)
				t.Charge(underLock)
				mram.store(l.next()+word, mram.load(l.next()+word)|bit)
				lock.Unlock(t)
			}
		}
	}
}
