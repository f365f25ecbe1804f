package pim_test

import (
	"context"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/machine/pim"
	"hpcsim/sim"
)

// busy takes 11 cycles for each of its instructions, and 220 to start.
func busy(instructions int) *pim.Program {
	return &pim.Program{Tasklets: 1, Kernel: func(t *pim.Tasklet) { t.Charge(instructions) }, Symbols: []pim.Symbol{pim.InWRAM[int32]("w", 8192), pim.InMRAM[int64]("m", 4)}}
}

func onDPUs(t require.TestingT, keys string, dpus int, program *pim.Program, body func(*pim.Host, pim.Set)) pim.Times {
	times, err := pim.Run(context.Background(), server(t, keys), func(h *pim.Host) {
		set, err := h.Alloc(dpus)
		h.Must(err)
		h.Must(set.Load(program))
		body(h, set)
	})
	require.NoError(t, err)
	return times
}

func zeros(size int) pim.Buffer {
	return pim.Generated(size, func(_ int, into []uint8) { clear(into) })
}

func push(h *pim.Host, set pim.Set, size int, flags ...pim.Flag) {
	set.Prepare(zeros(size))
	h.Must(set.Push(pim.ToDPU, pim.MRAMHeap, 0, size, flags...))
}

func TestPhasesByHand(t *testing.T) {
	const us = sim.Microsecond
	times := onDPUs(t, upmem+"\nfrequency = '110 MHz'", 65, busy(9980), func(h *pim.Host, set pim.Set) {
		h.Must(set.DPU(0).CopyTo("w", 0, zeros(28)))
		h.Must(set.Launch())
		set.Prepare(pim.Slice(make([]int32, 4)))
		h.Must(set.Push(pim.FromDPU, "w", 0, 16))
		h.Compute(2000)
		h.Must(set.Free())
	})
	assert.Equal(t, pim.Times{
		Alloc: 73_000 * us, Load: (140 + 2*7 + (3072+256+32768)/2) * us, Write: (21 + 14) * us,
		Kernel: (126 + 2*13 + 1000) * us, Read: (90 + 2*7 + 8*16/2) * us, Free: 2000 * us, Compute: us,
	}, times)
	assert.InEpsilon(t, 2*13.92*3, server(t, upmem).Energy(129, 3*sim.Second), 1e-12)
}

// One rank takes a millisecond for 16,000 bytes of each DPU.
const timedChannels = ideal + "\ndpu_ranks = 8\nwrite_bandwidth = '1024 MB/s'\nfrequency = '110 MHz'\n"

func TestRanksTakeTurnsOnAChannel(t *testing.T) {
	write := func(keys string, ranks int) float64 {
		return onDPUs(t, timedChannels+keys, 64*ranks, busy(0), func(h *pim.Host, set pim.Set) { push(h, set, 16000) }).Write.Seconds() * 1e3
	}
	for ranks, want := range map[int]float64{1: 1, 3: 3, 4: 4, 5: 4, 8: 4} {
		assert.InEpsilon(t, want, write("", ranks), 1e-8)
	}
	assert.InEpsilon(t, 3e-3, pim.TransferTime(server(t, timedChannels), 3*64, pim.ToDPU, true, 16000).Seconds(), 1e-8)
	assert.InEpsilon(t, 2, write("channel_interleave = 2", 4), 1e-8)
	assert.InEpsilon(t, 1.5+3, write("channel_interference = 0.5", 5), 1e-8)
}

func TestTransfersToOneRankOverlapComputationOnAnother(t *testing.T) {
	elapsed := func(flags ...pim.Flag) float64 {
		return 1e3 * onDPUs(t, timedChannels, 4*64, busy(19980), func(h *pim.Host, set pim.Set) {
			for _, rank := range set.Ranks() {
				push(h, rank, 16000, flags...)
				h.Must(rank.Launch(flags...))
			}
			h.Must(set.Sync())
		}).Total().Seconds()
	}
	assert.InEpsilon(t, 4*(1+2), elapsed(), 1e-8)
	assert.InEpsilon(t, 4*1+2, elapsed(pim.Async), 1e-8)
}

func TestAsynchronousCallsAreBookedAndSeenWhenTheyEnd(t *testing.T) {
	times := onDPUs(t, timedChannels, 128, busy(19980), func(h *pim.Host, set pim.Set) {
		rank := set.Ranks()[0]
		assert.Panics(t, func() { rank.DPU(64) })
		push(h, rank, 16000, pim.Async)
		h.Must(rank.Launch(pim.Async))
		push(h, set.Ranks()[1], 16000)
		assert.Zero(t, rank.Counters())
		h.Must(rank.Sync())
		assert.EqualValues(t, 220_000, rank.Counters().Cycles)
	})
	assert.Equal(t, pim.Times{Write: 2 * sim.Millisecond, Kernel: sim.Millisecond}, times)
}

func TestTheLibrarysRules(t *testing.T) {
	errs := map[pim.Status][]error{}
	note := func(status pim.Status, err ...error) { errs[status] = append(errs[status], err...) }
	onDPUs(t, ideal+"\ndpu_ranks = 3", 65, busy(1000), func(h *pim.Host, set pim.Set) {
		_, none := h.Alloc(0)
		_, tooMany := h.Alloc(65) // the second rank is taken whole
		note(pim.ErrAllocation, none, tooMany)
		fresh, err := h.Alloc(pim.AllDPUs)
		h.Must(err)
		note(pim.ErrNoProgram, fresh.Launch(), fresh.CopyTo("w", 0, zeros(8)))
		note(pim.ErrTooManyTasklets, fresh.Load(&pim.Program{Tasklets: 25, Kernel: busy(0).Kernel}))
		note(pim.ErrInvalidProgram, fresh.Load(nil), fresh.Load(&pim.Program{Tasklets: 24, Kernel: busy(0).Kernel, Symbols: []pim.Symbol{pim.InWRAM[int64]("w", 6000)}}))
		note(pim.ErrIRAMAccess, fresh.Load(&pim.Program{Tasklets: 1, Kernel: busy(0).Kernel, CodeSize: 25 * sim.KiB}))
		h.Must(fresh.Load(busy(0)))
		h.Must(fresh.DPU(3).Load(busy(0)))
		note(pim.ErrDifferentPrograms, fresh.CopyTo("w", 0, zeros(8)))
		h.Must(fresh.Free())
		note(pim.ErrInvalidSet, fresh.Free(), fresh.Launch(), pim.Set{}.Sync(), set.DPU(0).Free(), set.CopyFrom("w", 0, pim.Slice([]int32{0})))
		note(pim.ErrUnknownSymbol, set.CopyTo("x", 0, zeros(8)))
		note(pim.ErrSymbolAccess, set.CopyTo("m", 8, zeros(32)), set.CopyTo(pim.MRAMHeap, 64<<20-32, zeros(8)), set.CopyTo("m", -8, zeros(8)))
		note(pim.ErrMRAMAccess, set.CopyTo("m", 4, zeros(8)), set.CopyTo("m", 0, zeros(4)))
		note(pim.ErrWRAMAccess, set.CopyTo("w", 2, zeros(4)))
		set.Prepare(zeros(8))
		note(pim.ErrTransfer, set.Push(pim.ToDPU, "m", 0, 16, pim.KeepBuffers), set.Push(pim.FromDPU, "m", 0, 8))
		h.Must(set.Push(pim.FromDPU, "m", 0, 8)) // the buffers are forgotten, so every DPU is skipped
		h.Must(set.DPU(0).Launch(pim.Async))
		note(pim.ErrAlreadyRunning, set.Launch(), set.Load(busy(0)))
		h.Must(set.DPU(64).CopyTo("m", 0, zeros(8)))
		h.Must(set.Sync())
		h.Must(set.Load(&pim.Program{Tasklets: 1, Kernel: func(t *pim.Tasklet) { pim.Div(t, 1, 0) }}))
		h.Must(set.Launch(pim.Async))
		note(pim.ErrFault, set.Sync())
	})
	require.Len(t, errs, 14)
	for status, all := range errs {
		for i, err := range all {
			assert.ErrorIs(t, err, status, i)
		}
	}
}

func TestAFaultThatNobodyWaitsForEndsTheRun(t *testing.T) {
	_, err := pim.Run(t.Context(), server(t, ideal), func(h *pim.Host) {
		set, _ := h.Alloc(1)
		h.Must(set.Load(busy(-1)))
		h.Must(set.Launch(pim.Async))
	})
	assert.ErrorIs(t, err, pim.ErrFault)
}

func TestMRAMHoldsWhatWasLastPutThere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const words = 4096
		type put struct{ first, count, way int }
		puts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) put {
			first := rapid.IntRange(0, words-1).Draw(t, "first")
			return put{first, rapid.IntRange(1, words-first).Draw(t, "count"), rapid.IntRange(0, 2).Draw(t, "way")}
		}), 0, 40).Draw(t, "puts")
		want, got := make([]int64, words), make([]int64, words)
		onDPUs(t, ideal, 2, busy(0), func(h *pim.Host, set pim.Set) {
			for n, p := range puts {
				fill := func(first int, into []int64) {
					for i := range into {
						into[i] = int64(n*words + first + i + 1)
					}
				}
				fill(0, want[p.first:][:p.count])
				values := slices.Clone(want[p.first:][:p.count])
				h.Must([]pim.Set{set.DPU(1), set, set}[p.way].CopyTo(pim.MRAMHeap, 8*p.first, []pim.Buffer{pim.Slice(values), pim.Slice(values), pim.Generated(p.count, fill)}[p.way]))
				clear(values)
			}
			h.Must(set.DPU(1).CopyFrom(pim.MRAMHeap, 0, pim.Slice(got)))
		})
		assert.True(t, slices.Equal(want, got))
	})
}

func TestMRAMTakesMemoryOnlyWhereItIsTouched(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	onDPUs(t, upmem, 128, &pim.Program{Tasklets: 1, Kernel: func(t *pim.Tasklet) { pim.Write(t, 60<<20, pim.Alloc[int64](t, 1)) }}, func(h *pim.Host, set pim.Set) {
		h.Must(set.CopyTo(pim.MRAMHeap, 0, pim.Slice(make([]uint8, 4<<20))))
		h.Must(set.Launch())
	})
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(24<<20))
}

// Set S6 may not be passed on, so this needs the table of measurements in the folder that HPCSIM_MEASUREMENTS names.
func TestTransfersAgreeWithTheServerTheyWereFittedTo(t *testing.T) {
	folder := os.Getenv("HPCSIM_MEASUREMENTS")
	if folder == "" {
		t.Skip("HPCSIM_MEASUREMENTS is not set")
	}
	file, err := os.Open(filepath.Join(folder, "upmem.csv"))
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	var factors []float64
	config := server(t, upmem)
	for _, row := range rows {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		number := func(name string) float64 { value, _ := strconv.ParseFloat(cell(name), 64); return value }
		size, direction := int(number("input_size")), pim.ToDPU
		if cell("source") != "S6" {
			continue
		} else if cell("phase") == "read" {
			direction = pim.FromDPU
		}
		predicted := pim.TransferTime(config, int(number("n_dpus")), direction, cell("benchmark") == "XFER-MRAM", size)
		factors = append(factors, math.Exp(math.Abs(math.Log(predicted.Seconds()*1e6/number("value")))))
	}
	slices.Sort(factors)
	within, _ := slices.BinarySearch(factors, 1.5)
	t.Logf("%d of %d within a factor of 1.5; median %.2f, worst %.2f", within, len(factors), factors[len(factors)/2], slices.Max(factors))
	assert.Greater(t, float64(within), 0.96*952)
	assert.Less(t, factors[len(factors)/2], 1.15)
}

func TestMistakesOfTheHostAreErrors(t *testing.T) {
	_, err := pim.Run(t.Context(), nil, func(*pim.Host) {})
	assert.ErrorContains(t, err, "not a PIM server")
	for want, mistake := range map[string]func(*pim.Host, pim.Set){
		"cannot do -1 operations": func(h *pim.Host, _ pim.Set) { h.Compute(-1) },
		"cannot have -8 values":   func(_ *pim.Host, set pim.Set) { set.Prepare(zeros(-8)) },
		"no DPU 2 in a set of 2":  func(_ *pim.Host, set pim.Set) { set.DPU(2) },
		"has been freed": func(h *pim.Host, set pim.Set) {
			h.Must(set.Free())
			h.Must(set.DPU(1).Launch())
		},
	} {
		_, err := pim.Run(t.Context(), server(t, "kind = 'pim'"), func(h *pim.Host) {
			set, err := h.Alloc(2)
			h.Must(err)
			mistake(h, set)
		})
		assert.ErrorContains(t, err, want)
		assert.Regexp(t, "^host 0 (panicked )?at virtual time", err)
	}
}
