package pim_test

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func server(t require.TestingT, keys string) *pim.Config {
	p, err := platform.Parse("[machine]\n" + keys)
	require.NoError(t, err)
	return p.PIM
}

const (
	ideal = `kind = "pim"`
	upmem = `preset = "upmem"`
)

// launch runs a kernel on the second of two DPUs.
func launch(t require.TestingT, keys string, tasklets int, kernel func(*pim.Tasklet)) (counters pim.Counters, log string, err error) {
	_, err = pim.Run(context.Background(), server(t, keys), func(h *pim.Host) {
		set, err := h.Alloc(2)
		h.Must(err)
		h.Must(set.Load(&pim.Program{Tasklets: tasklets, Kernel: kernel, Symbols: []pim.Symbol{pim.InWRAM[int64]("shared", 8)}}))
		h.Must(set.DPU(1).Launch())
		counters, log = set.Counters(), set.Log()
	})
	return counters, log, err
}

func cycles(t require.TestingT, tasklets int, kernel func(*pim.Tasklet)) float64 {
	counters, _, err := launch(t, ideal, tasklets, kernel)
	require.NoError(t, err)
	return float64(counters.Cycles)
}

func addLoop[T pim.Element](n int) func(*pim.Tasklet) {
	return func(t *pim.Tasklet) {
		buffer := pim.Alloc[T](t, 64)
		for i := range t.Range(n / t.Count()) {
			pim.Store(t, buffer, i%64, pim.Add(t, pim.Load(t, buffer, i%64), 3))
		}
	}
}

// The cycles for each element were measured on hardware (set S4). Those of floats set two constants.
func TestAdditionLoopsAgreeWithHardware(t *testing.T) {
	const n = 1 << 19
	for tasklets, want := range map[int]float64{1: 66.08, 2: 33.04, 4: 16.52, 8: 8.26, 10: 6.62, 11: 6.02, 16: 5.99, 24: 5.99} {
		assert.InEpsilon(t, want, cycles(t, tasklets, addLoop[int32](n))/n, 0.006, "%d tasklets", tasklets)
	}
	assert.InEpsilon(t, 6.97, cycles(t, 16, addLoop[int64](n))/n, 0.01)
	assert.InEpsilon(t, 71.1, cycles(t, 16, addLoop[float32](n))/n, 0.01)
	assert.InEpsilon(t, 105.2, cycles(t, 16, addLoop[float64](n))/n, 0.01)
}

func TestMultiplyAndDivideCostWhatTheirOperandsMakeThem(t *testing.T) {
	costs := func(keys string) (got []int) {
		_, _, err := launch(t, keys, 1, func(t *pim.Tasklet) {
			got = []int{
				pim.MulCost[int32](t, 0, 99), pim.MulCost[int32](t, 5, 1000), pim.MulCost[int32](t, -1, 255), pim.MulCost[int32](t, -1, -1), pim.MulCost(t, 5, 1000), pim.MulCost[int8](t, 100, 100),
				pim.DivCost[uint32](t, 3, 100), pim.DivCost[uint32](t, 1000, 5), pim.DivCost[int32](t, 1000, 5), pim.DivCost[int32](t, 1000, -5), pim.DivCost[int32](t, math.MinInt32, 1),
				pim.MulCost[int64](t, 1, 1), pim.MulCost[float32](t, 1, 1), pim.DivCost[float64](t, 1, 0),
			}
		})
		require.NoError(t, err)
		return got
	}
	const call = pim.CallCost
	assert.Equal(t, []int{7 + call, 9 + call, 14 + call, 38 + call, 9 + call, 1, 5 + call, 15 + call, 22 + call, 24 + call, 49 + call, 132, 178, 2185}, costs(ideal))
	assert.Equal(t, []int{3, 3, 3, 3, 3, 1, 9, 9, 9, 9, 9, 132, 4, 2185},
		costs(ideal+"\nmultiplier = 'hardware'\nmultiply_cost = 3\ndivider = 'hardware'\ndivide_cost = 9\ninstructions.float_multiply = 4"))
}

func TestOperationsComputeWhatGoDoes(t *testing.T) {
	_, log, err := launch(t, ideal, 1, func(t *pim.Tasklet) {
		t.Printf("%v", []int32{pim.Sub[int32](t, 3, 5), pim.Mul[int32](t, 1<<30, 4), pim.Div[int32](t, -7, 2), pim.Rem[int32](t, -7, 2), pim.Convert[int32](t, 2.9)})
		t.Printf("%v", []uint8{pim.And[uint8](t, 6, 3), pim.Or[uint8](t, 6, 3), pim.Xor[uint8](t, 6, 3), pim.ShiftLeft[uint8](t, 129, 1), pim.ShiftRight[uint8](t, 129, 1)})
		t.Printf("%v %v %v %v", pim.Mul(t, 100_000, 100_000), pim.Less(t, 1.5, 2), pim.Equal(t, 1, 2), pim.Div(t, 1.0, 0))
	})
	require.NoError(t, err)
	assert.Equal(t, "[-2 0 -3 -1 2][2 7 5 2 64]1410065408 true false +Inf", log)
}

func TestBlockChargesEqualTheStepByStepForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Int32(), rapid.Int32Range(0, 300))
		width, short := rapid.IntRange(1, 40).Draw(t, "width"), rapid.SliceOfN(value, 1, 40).Draw(t, "short")
		long, tasklets := rapid.SliceOfN(value, 80, 80).Draw(t, "long"), rapid.IntRange(1, 24).Draw(t, "tasklets")
		keys := ideal + rapid.SampledFrom([]string{"", "\nmultiplier = 'hardware'"}).Draw(t, "keys")
		run := func(work func(*pim.Tasklet)) pim.Counters {
			counters, _, err := launch(t, keys, tasklets, func(t *pim.Tasklet) {
				buffer := pim.Alloc[int64](t, 8)
				for range 1 + t.ID()%3 {
					pim.Read(t, 0, buffer)
					work(t)
				}
			})
			require.NoError(t, err)
			return counters
		}
		stepwise := run(func(t *pim.Tasklet) {
			for i, factor := range short {
				for j := range width {
					pim.Mul(t, long[i+j], factor)
				}
			}
		})
		assert.Equal(t, stepwise, run(func(t *pim.Tasklet) { t.Charge(pim.SlidingMulCosts(t, long, short, width)) }))
		assert.Equal(t, stepwise, run(func(t *pim.Tasklet) {
			for j := range width {
				t.Charge(pim.MulCosts(t, short, long[j:]))
			}
		}))
	})
}

type step struct{ instructions, bytes int }

// cycleByCycle is an oracle that issues one instruction at a time, from the tasklet that has waited longest.
func cycleByCycle(programs [][]step) (cycle int) {
	ready, engineFree := make([]float64, len(programs)), 0.0
	for left := len(programs); left > 0; cycle++ {
		chosen := -1
		for i, steps := range programs {
			if len(steps) > 0 && ready[i] <= float64(cycle) && (chosen < 0 || ready[i] < ready[chosen]) {
				chosen = i
			}
		}
		if chosen < 0 {
			continue
		}
		s := &programs[chosen][0]
		if ready[chosen], s.instructions = float64(cycle+11), s.instructions-1; s.instructions < 0 {
			start := max(ready[chosen], engineFree)
			engineFree = start + 48 + 0.515*float64(s.bytes)
			ready[chosen] = max(engineFree, start+77+0.5*float64(s.bytes))
			if programs[chosen] = programs[chosen][1:]; len(programs[chosen]) == 0 {
				left--
			}
		}
	}
	return int(slices.Max(ready))
}

// Slightly different times put the transfers in another order, so the two do not agree exactly.
func TestSharedPipelineAgreesWithIssuingEachInstruction(t *testing.T) {
	random := sim.NewStream(1, "test", 0)
	for tasklets := 1; tasklets <= pim.MaxTasklets; tasklets++ {
		programs, longest := make([][]step, tasklets), 50<<random.IntN(5)
		for i := range programs {
			for range 100 {
				programs[i] = append(programs[i], step{random.IntN(longest), 8 + 8*random.IntN(128)})
			}
		}
		var began, ended int64
		cycles(t, len(programs), func(t *pim.Tasklet) {
			buffer := pim.Alloc[uint8](t, 1024)
			t.Barrier()
			began = max(began, t.Cycles())
			for _, s := range programs[t.ID()] {
				t.Charge(s.instructions)
				pim.Read(t, 0, buffer[:s.bytes])
			}
			ended = t.Cycles()
		})
		assert.InEpsilon(t, cycleByCycle(programs), ended-began, 0.025, "%d tasklets", tasklets)
	}
}

func TestDMATimesByHand(t *testing.T) {
	cycles(t, 1, func(k *pim.Tasklet) {
		buffer := pim.Alloc[uint8](k, 1024)
		start := k.Cycles()
		pim.Read(k, 0, buffer)
		middle := k.Cycles()
		pim.Write(k, 0, buffer[:8])
		// The DMA instruction and the counter's each take 11 cycles.
		assert.Equal(t, []int64{22 + 77 + 512, 22 + 61 + 4}, []int64{middle - start, k.Cycles() - middle})
	})
	const transfers = 1000
	assert.InEpsilon(t, 16*transfers*(48+0.515*1024), cycles(t, 16, func(t *pim.Tasklet) {
		for buffer, i := pim.Alloc[uint8](t, 1024), 0; i < transfers; i++ {
			pim.Read(t, 0, buffer)
		}
	}), 0.001)
}

func TestSpinningOnAMutexTakesIssueSlots(t *testing.T) {
	const each, critical = 1000, 6
	var counted int64
	perSection := cycles(t, 16, func(t *pim.Tasklet) {
		lock, shared := t.Mutex("m"), pim.Global[int64](t, "shared")
		for range each {
			lock.Lock(t)
			seen := shared[0]
			t.Charge(critical - 2)
			t.Cycles() // lets the others run, so a broken lock would lose counts
			shared[0] = seen + 1
			counted = shared[0]
			lock.Unlock(t)
		}
	}) / (16 * each)
	assert.EqualValues(t, 16*each, counted)
	assert.InEpsilon(t, 97.2, perSection, 0.01, "measured with HST-L")
}

func TestSynchronisationOrdersTasklets(t *testing.T) {
	for want, kernel := range map[string]func(*pim.Tasklet){
		"3210": func(t *pim.Tasklet) { // a chain of handshakes
			if t.ID() < 3 {
				t.WaitFor(t.ID() + 1)
			}
			if t.Printf("%d", t.ID()); t.ID() > 0 {
				t.Notify()
			}
		},
		"aaaabbbb": func(t *pim.Tasklet) {
			t.Charge(1000 * t.ID())
			t.Printf("a")
			t.Barrier()
			t.Printf("b")
		},
		"02": func(t *pim.Tasklet) { // the odd ones are not waited for
			if t.ID()%2 == 0 {
				t.Charge(1000 * t.ID())
				t.BarrierOf("even", 2).Wait(t)
				t.Charge(100 * t.ID())
				t.Printf("%d", t.ID())
			}
		},
		"(()(()))": func(t *pim.Tasklet) {
			t.Charge(300 * t.ID())
			places := t.Semaphore("places", 3)
			places.Take(t)
			t.Printf("(")
			t.Charge([]int{5000, 100, 5000, 100}[t.ID()])
			t.Printf(")")
			places.Give(t)
		},
		"()()()()": func(t *pim.Tasklet) {
			place := t.Semaphore("place", 1)
			place.Take(t)
			t.Printf("(")
			t.Charge(1000)
			t.Printf(")")
			place.Give(t)
		},
		"set seen seen seen ": func(t *pim.Tasklet) { // polling a variable
			flag := pim.Global[int64](t, "shared")
			if t.ID() == 3 {
				t.Charge(100_000)
				t.Printf("set ")
				flag[0] = 1
				return
			}
			for pim.Load(t, flag, 0) == 0 {
			}
			t.Printf("seen ")
		},
	} {
		_, log, err := launch(t, ideal, 4, kernel)
		require.NoError(t, err, want)
		assert.Equal(t, want, log)
	}
}

func TestGlobalsAreLoadedAndStoredInTheirTrueOrder(t *testing.T) {
	var set, seen, counted int64
	cycles(t, 2, func(t *pim.Tasklet) {
		flag := pim.Global[int64](t, "shared")
		if t.ID() == 0 {
			t.Charge(1000)
			pim.Store(t, flag, 0, 1)
			set = t.Cycles()
			return
		}
		for pim.Load(t, flag, 0) == 0 {
		}
		seen = t.Cycles()
	})
	assert.InDelta(t, set+11, seen, 11)
	cycles(t, 8, func(t *pim.Tasklet) {
		count := pim.Global[int64](t, "shared")
		for range 100 {
			pim.Store(t, count, 0, pim.Add(t, pim.Load(t, count, 0), 1))
		}
		counted = count[0]
	})
	assert.Less(t, counted, int64(400), "without a lock, most updates are lost")
}

func TestFaultsNameTheDPUTheTaskletAndTheAddress(t *testing.T) {
	before, zero := runtime.NumGoroutine(), 0
	for want, kernel := range map[string]func(*pim.Tasklet){
		`bad DMA: a read at MRAM address 0x104, which`:                   func(t *pim.Tasklet) { pim.Read(t, 260, pim.Alloc[int32](t, 2)) },
		`bad DMA: .*0x8 with WRAM address 0x144, which`:                  func(t *pim.Tasklet) { pim.Write(t, 8, pim.Alloc[int32](t, 3)[1:]) },
		`bad DMA: a read of 12 bytes at MRAM address 0x0`:                func(t *pim.Tasklet) { pim.Read(t, 0, pim.Alloc[int32](t, 3)) },
		`bad DMA: a read of 2056 bytes`:                                  func(t *pim.Tasklet) { pim.Read(t, 0, pim.Alloc[int64](t, 257)) },
		`bad DMA: .*0x3fffff8, outside the 64 MiB`:                       func(t *pim.Tasklet) { pim.Read(t, 64<<20-8, pim.Alloc[int64](t, 2)) },
		`bad DMA: .*not in this DPU's WRAM`:                              func(t *pim.Tasklet) { pim.Read(t, 0, make([]int64, 2)) },
		`the WRAM heap is full: .*address 0x140, where 61120 B are free`: func(t *pim.Tasklet) { pim.Alloc[uint8](t, 61121) },
		`division by zero: 7 is divided by 0`:                            func(t *pim.Tasklet) { pim.Rem(t, 7, 0) },
		`division by zero: runtime error`:                                func(t *pim.Tasklet) { t.Charge(1 / zero) },
		`panic: .*index out of range \[2\]`:                              func(t *pim.Tasklet) { pim.Load(t, pim.Alloc[int32](t, 2), 2) },
		`bad symbol: .*no symbol "x"; it has .*"shared"`:                 func(t *pim.Tasklet) { pim.Global[int64](t, "x") },
		`bad symbol: .*elements of 8 bytes, not 4`:                       func(t *pim.Tasklet) { pim.Global[int32](t, "shared") },
		`bad synchronisation: .*nobody holds it`:                         func(t *pim.Tasklet) { t.Mutex("m").Unlock(t) },
		`bad synchronisation: .*no other tasklet 4`:                      func(t *pim.Tasklet) { t.WaitFor(4) },
		`bad load or store`:                                              func(t *pim.Tasklet) { pim.Load(t, make([]int32, 4), 0) },
		`bad charge: -1 instructions`:                                    func(t *pim.Tasklet) { t.Charge(-1) },
		`the log is full`:                                                func(t *pim.Tasklet) { t.Printf("%999999d%999999d", 1, 2) },
	} {
		_, _, err := launch(t, ideal, 4, func(t *pim.Tasklet) {
			if t.ID() == 2 {
				kernel(t)
			}
			defer t.Barrier()
			t.Barrier()
		})
		require.ErrorIs(t, err, pim.ErrFault, want)
		assert.Regexp(t, `DPU 1, tasklet 2, at dpu_test.go:\d+: `+want, err.Error())
	}
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
}

func TestADeadlockSaysWhatEachTaskletWaitsFor(t *testing.T) {
	_, _, err := launch(t, ideal, 6, func(t *pim.Tasklet) {
		t.Charge(100 * t.ID())
		[]func(){
			func() { t.Mutex("m").Lock(t); t.Barrier() },
			func() { t.Mutex("m").Lock(t) },
			func() { t.WaitFor(5) },
			func() { t.Notify() },
			func() { t.Semaphore("s", 0).Take(t) },
			func() {},
		}[t.ID()]()
	})
	require.ErrorIs(t, err, pim.ErrFault)
	assert.Regexp(t, `DPU 1: deadlock at cycle \d+, with 1 of 6 tasklets ended`, err.Error())
	for id, wait := range []string{`at the barrier "all", which 1 of 6`, `for the mutex "m", which tasklet 0 holds`, "for tasklet 5 to notify", "in Notify", `for the semaphore "s"`} {
		assert.Regexp(t, fmt.Sprintf(`tasklet %d, at dpu_test.go:\d+, waits %s`, id, wait), err.Error())
	}
}

func TestAnEndlessKernelCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := pim.Run(ctx, server(t, ideal), func(h *pim.Host) {
		set, _ := h.Alloc(3)
		h.Must(set.Load(&pim.Program{Tasklets: 2, Kernel: func(t *pim.Tasklet) {
			for cancel(); ; {
				t.Charge(1)
			}
		}}))
		h.Must(set.Launch())
	})
	assert.ErrorIs(t, err, context.Canceled)
}
