// Package guidekernels has some of PrIM's benchmarks, written in Go as the guide teaches, to measure how far such a kernel's time can be trusted.
package guidekernels

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// KindName is that of the workload. It takes the keys of the built-in benchmarks, and is none for users.
const KindName = "dpu-guide-kernel"

// A benchmark drives its kernel, and reports whether the last DPU's answer is right. All DPUs get the same input.
type benchmark struct {
	kernel func(*pim.Tasklet)
	drive  func(r run) bool
	// histograms is how many it keeps at most.
	histograms int
}

var benchmarks = map[string]benchmark{
	"va": {addVectors, run.addVectors, 0}, "red": {reduce, run.reduce, 0}, "hst-s": {countPrivately, run.histogram, pim.MaxTasklets}, "hst-l": {countTogether, run.histogram, 1},
	"gemv": {multiply, run.multiply, 0}, "sel": {selectOdd, run.selectOdd, 0}, "uni": {dropRepeats, run.dropRepeats, 0}, "scan-ssa": {scan, run.scan, 0}, "ts": {search, run.search, 0},
}

// Names returns those of the benchmarks.
func Names() []string { return slices.Sorted(maps.Keys(benchmarks)) }

// Kind returns the workload that runs one of them.
func Kind() workloads.Kind {
	return workloads.Kind{Name: KindName, UsesDPUs: true, Read: func(keys *settings.Table) workloads.Workload {
		count := func(name string) int { return settings.Int(name, "").Read(keys) }
		count("block_size") // each kernel has the one that was measured
		return workload{benchmarks[settings.Choice("benchmark", "", Names()...).Read(keys)], count("dpus"), count("tasklets"), count("elements"), count("rows"), count("cols"), count("query_length")}
	}}
}

type workload struct {
	benchmark
	dpus, tasklets, elements, rows, cols, queryLength int
}

func (workload) Check(*settings.Table, *platform.Platform) {}

func (w workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	times, err := pim.Run(ctx, p.PIM, func(h *pim.Host) {
		set, err := h.Alloc(w.dpus)
		h.Must(err)
		symbols := []pim.Symbol{pim.InWRAM[int32]("arguments", 2), pim.InWRAM[int64]("results", w.tasklets)}
		if w.histograms > 0 {
			symbols = append(symbols, pim.InWRAM[uint32]("histograms", min(w.histograms, w.tasklets)*bins))
		}
		h.Must(set.Load(&pim.Program{Tasklets: w.tasklets, Kernel: w.kernel, Symbols: symbols}))
		if !w.drive(run{w, h, set, sim.NewStream(p.Seed, "input", 0)}) {
			h.Must(errors.New("the DPUs' answer differs from the host's"))
		}
	})
	result := workloads.NewResult(times.Total(), "the answer equals the host's")
	result.Metrics["kernel_s"] = times.Kernel.Seconds()
	return result, err
}

type run struct {
	workload
	host   *pim.Host
	set    pim.Set
	random *rand.Rand
}

// share returns each DPU's part of a total, rounded up to a multiple.
func (r run) share(total, multiple int) int {
	return (total + r.dpus*multiple - 1) / (r.dpus * multiple) * multiple
}

func filled[T pim.Element](n int, value func(i int) int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(value(i))
	}
	return values
}

func launch[T pim.Element](r run, input []T, first, second int) {
	r.host.Must(r.set.CopyTo("arguments", 0, pim.Slice([]int32{int32(first), int32(second)})))
	r.host.Must(r.set.CopyTo(pim.MRAMHeap, 0, pim.Slice(input)))
	r.host.Must(r.set.Launch())
}

func read[T pim.Element](r run, symbol string, offset, n int) []T {
	got := make([]T, n)
	r.host.Must(r.set.DPU(r.dpus-1).CopyFrom(symbol, offset, pim.Slice(got)))
	return got
}

func (r run) addVectors() bool {
	n := r.share(r.elements, 2)
	both := filled[int32](2*n, func(int) int { return r.random.IntN(1 << 30) })
	launch(r, both, n, 0)
	return slices.Equal(read[int32](r, pim.MRAMHeap, 4*n, n), filled[int32](n, func(i int) int { return int(both[i] + both[n+i]) }))
}

func (r run) reduce() bool {
	n := r.share(r.elements, 1)
	launch(r, filled[int64](n, func(i int) int { return i }), n, 0)
	return read[int64](r, "results", 0, 1)[0] == int64(n)*int64(n-1)/2
}

func (r run) histogram() bool {
	n, want := r.share(r.elements, 2), make([]uint32, bins)
	image := filled[uint32](n, func(int) int { return r.random.IntN(1 << pixelBits) })
	for _, pixel := range image {
		want[pixel*bins>>pixelBits]++
	}
	launch(r, image, n, 0)
	return slices.Equal(read[uint32](r, pim.MRAMHeap, 4*n, bins), want)
}

func (r run) multiply() bool {
	const largest = 49
	rows := r.share(r.rows, 2)
	input, want := filled[uint32]((rows+1)*r.cols, func(int) int { return r.random.IntN(largest + 1) }), make([]uint32, rows)
	for i, value := range input[:rows*r.cols] {
		want[i/r.cols] += value * input[rows*r.cols+i%r.cols]
	}
	launch(r, input, rows, r.cols)
	return slices.Equal(read[uint32](r, pim.MRAMHeap, 4*len(input), rows), want)
}

// compact checks a kernel that keeps every other element.
func (r run) compact(value, kept func(i int) int) bool {
	n := r.share(r.elements, r.tasklets*wide)
	launch(r, filled[int64](n, value), n, 0)
	return slices.Equal(read[int64](r, pim.MRAMHeap, 8*n, n/2), filled[int64](n/2, kept))
}

func (r run) selectOdd() bool {
	return r.compact(func(i int) int { return i + 1 }, func(i int) int { return 2*i + 1 })
}

func (r run) dropRepeats() bool {
	return r.compact(func(i int) int { return i / 2 }, func(i int) int { return i })
}

func (r run) scan() bool {
	n := r.share(r.elements, r.tasklets*wide)
	launch(r, filled[int64](n, func(int) int { return 1 }), n, 0)
	launch(r, []int64{}, n, 1) // the offset is the total, which the first launch has left
	return slices.Equal(read[int64](r, pim.MRAMHeap, 0, n), filled[int64](n, func(i int) int { return n + i + 1 }))
}

func (r run) search() bool {
	const period = 127
	m := r.queryLength
	n := r.share(r.elements, r.tasklets*m)
	value := func(i int) int { return i % period }
	launch(r, append(filled[int32](m, value), filled[int32](n+m, value)...), n, m)
	least := math.MaxInt32
	for first := range period {
		dot := 0
		for j := range m {
			dot += value(first+j) * value(j)
		}
		least = min(least, m-(dot-m*mean*mean)/(deviation*deviation))
	}
	return slices.Min(read[int64](r, "results", 0, r.tasklets)) == int64(least)
}
