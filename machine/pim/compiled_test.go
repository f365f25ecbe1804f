package pim_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/base/warnings"
	"hpcsim/internal/record"
	"hpcsim/machine/pim"
	"hpcsim/machine/pim/internal/wasmtest"
)

// assembled returns a program with eight words called out, a barrier for two tasklets and a semaphore of 126.
func assembled(tasklets int, text string, others ...wasmtest.Function) wasmtest.Program {
	return wasmtest.Program{
		Tasklets: tasklets, LockBits: 2, Functions: append([]wasmtest.Function{{Name: "main", Locals: 2, Text: text}}, others...),
		Variables: []wasmtest.Variable{{Name: "out", Data: make([]byte, 32)}, {Name: "pair", Data: []byte{0xFF, 2, 2, 0}}, {Name: "tokens", Data: []byte{0xFF, 126, 126, 0}}},
	}
}

// An outcome is what the second of two DPUs has done.
type outcome struct {
	pim.Counters
	out [8]int32
	log string
}

// launchFile runs a program once for each of some values, which it finds in the first word of out.
func launchFile(ctx context.Context, config *pim.Config, file []byte, values ...int32) (o outcome, err error) {
	program, err := pim.ReadProgram("kernel", file)
	if err != nil {
		return o, err
	}
	_, err = pim.Run(ctx, config, func(h *pim.Host) {
		set, err := h.Alloc(2)
		h.Must(err)
		h.Must(set.Load(program))
		for _, value := range values {
			h.Must(set.DPU(1).CopyTo("out", 0, pim.Slice([]int32{value})))
			h.Must(set.DPU(1).Launch())
		}
		h.Must(set.DPU(1).CopyFrom("out", 0, pim.Slice(o.out[:])))
		o.Counters, o.log = set.Counters(), set.Log()
	})
	return o, err
}

func launchAssembled(t *testing.T, keys string, p wasmtest.Program) outcome {
	o, err := launchFile(t.Context(), server(t, keys), p.File(), 0)
	require.NoError(t, err)
	return o
}

// repeated counts down in a variable, which costs one instruction a turn.
func repeated(times int, text string) string {
	return fmt.Sprintf(" i32.const %d local.set 0 loop %s local.get 0 i32.const -1 i32.add local.tee 0 br_if 0 end ", times, text)
}

const (
	me        = " call __builtin_dpu_tid/0/1 "
	readBlock = " i32.const 4096 global.get 1 i32.const 2048 call __builtin_dpu_ldma/3/0 "
	increment = " i32.const &bits call __dpu_lock/1/0 i32.const &out i32.const &out i32.load 4 i32.const 1 i32.add i32.store 4 i32.const &bits call __dpu_unlock/1/0 "
)

func TestCompiledKernelsFollowThePipelineAndTheDMAEngine(t *testing.T) {
	for _, tasklets := range []int{1, 11, 24} {
		assert.InEpsilon(t, 100_000*max(11, tasklets), launchAssembled(t, ideal, assembled(tasklets, repeated(100_000, ""))).Cycles, 0.002)
	}
	assert.InEpsilon(t, 1000*(77+1024+2*11), launchAssembled(t, ideal, assembled(1, repeated(1000, readBlock))).Cycles, 0.002)
}

func TestWhatIfsApplyToCompiledKernels(t *testing.T) {
	p := assembled(1, "i32.const -1 local.set 1 i32.const -1 local.set 1"+repeated(1000, "local.get 1 local.get 1 i32.mul drop"))
	assert.InDelta(t, 1000*(3+38+1), launchAssembled(t, ideal, p).Instructions, 40)
	assert.InDelta(t, 1000*(4+1), launchAssembled(t, ideal+"\nmultiplier = 'hardware'\nmultiply_cost = 4", p).Instructions, 40)
}

func TestASpinOnAVolatileEndsWhenItIsSet(t *testing.T) {
	const work = 1000 // less than a tasklet may run ahead
	o := launchAssembled(t, ideal, assembled(2, "block"+me+"br_if 0"+repeated(work, "")+"i32.const &out i32.const 1 i32.atomic.store 4 return end "+
		"loop i32.const &out i32.atomic.load 4 i32.eqz br_if 0 end i32.const &out call perfcounter_get/0/1 i32.store 8"))
	assert.InDelta(t, 11*(work+25), o.out[2], 11*10)
}

func TestASpinOnAnOrdinaryVariableEndsToo(t *testing.T) {
	o := launchAssembled(t, ideal, assembled(2, "block"+me+"i32.eqz br_if 0"+repeated(50_000, "")+"i32.const &out i32.const 1 i32.store 4 end "+
		"loop i32.const &out i32.load 4 i32.eqz br_if 0 end"))
	assert.InEpsilon(t, 11*50_000, o.Cycles, 0.1)
}

func TestMRAMIsReachedThroughPointers(t *testing.T) {
	o := launchAssembled(t, ideal, assembled(1, "global.get 1 i64.const -1 i64.store 8 global.get 1 i32.const 0x12 i32.store8 9 "+
		"i32.const &out i32.const 8 i32.const 8 call __builtin_dpu_ldma/3/0 i32.const &out global.get 1 i32.load16_s 9/0 i32.store 8"))
	assert.Equal(t, []int32{-0xED01, -1, -0xEE}, o.out[:3])
	assert.EqualValues(t, 5*(48+4), o.DMACycles, "a store of 8 bytes, a read and a write for one byte, and two reads")
}

func TestFaultsOfCompiledKernelsNameTheirCause(t *testing.T) {
	onlySecond := func(text string) string { return "block" + me + "i32.eqz br_if 0 " + text + " end" }
	for text, want := range map[string]string{
		"i32.const 0 i32.load 4 drop":                                         "bad load or store: 4 bytes at address 0x4, which is through a null pointer",
		"i32.const 65536 i32.const 1 i32.store8 0":                            "outside the 64 KiB of WRAM",
		"i32.const 65532 i64.load 0/2 drop":                                   "8 bytes at address 0xfffc, outside",
		"i32.const 0x0c000000 i32.load 0 drop":                                "and the 64 MiB of MRAM",
		"i32.const &out i32.load 2 drop":                                      "not a multiple of 4",
		"i32.const &out i32.const 4 i32.const 16 call __builtin_dpu_ldma/3/0": "bad DMA: a misaligned transfer of 16 bytes at MRAM address 0x4",
		"i32.const 260 i32.const 8 i32.const 8 call __builtin_dpu_sdma/3/0":   "and WRAM address 0x104",
		"i32.const &out i32.const 0 i32.const -8 call __builtin_dpu_sdma/3/0": "from 8 to 2048",
		"global.get 1 i32.const &out i32.const 8 call __builtin_dpu_ldma/3/0": "in MRAM, where WRAM is needed",
		"i32.const &out i32.const 0 i32.const -1 call memset/3/1 drop":        "4294967295 bytes",
		"global.get 0 i32.const 1040 i32.sub global.set 0":                    "stack overflow",
		"call main": "stack overflow",
		"i32.const 65000 call mem_alloc/1/1 drop":                                 "the WRAM heap is full",
		"i32.const 1 local.get 1 i64.rem_u drop":                                  "division by zero",
		"i32.const 3 call __dpu_fault/1/0":                                        "an assertion failed",
		"i32.const 77 call_indirect main":                                         "bad call",
		"unreachable":                                                             "trap",
		"i32.const &tokens call sem_give/1/0 i32.const &tokens call sem_give/1/0": `the semaphore "tokens" has reached 128`,
	} {
		_, err := launchFile(t.Context(), server(t, ideal), assembled(2, onlySecond(text)).File(), 0)
		require.ErrorIs(t, err, pim.ErrFault, text)
		assert.ErrorContains(t, err, "DPU 1, tasklet 1, at main()", text)
		assert.ErrorContains(t, err, want, text)
	}
	_, err := launchFile(t.Context(), server(t, ideal), assembled(2, onlySecond("i32.const &pair call barrier_wait/1/0")).File(), 0)
	assert.ErrorContains(t, err, `tasklet 1, at main(), waits at the barrier "pair", which 1 of 2 have reached`)
}

func TestSomeMisalignedTransfersDropTheirLowBitsWithAWarning(t *testing.T) {
	for keys, size := range map[string]string{"": "8", "misaligned_dma = 'warn'": "15"} {
		ctx, list := warnings.With(t.Context())
		p := assembled(2, "global.get 1 i64.const 7 i64.store 8 i32.const &out i32.const 13 i32.const "+size+" call __builtin_dpu_ldma/3/0")
		o, err := launchFile(ctx, server(t, ideal+"\n"+keys), p.File(), 0, 0)
		require.NoError(t, err)
		assert.Equal(t, [8]int32{7}, o.out)
		warned := list.Sorted()
		require.Len(t, warned, 1)
		assert.Contains(t, warned[0], "DPU 1, tasklet 0, at main(): bad DMA: a misaligned transfer of "+size)
	}
}

func TestALaunchDoesNotResetASemaphore(t *testing.T) {
	file := assembled(1, repeated(100, "i32.const &tokens call sem_take/1/0")).File()
	_, err := launchFile(t.Context(), server(t, ideal), file, 0)
	require.NoError(t, err)
	_, err = launchFile(t.Context(), server(t, ideal), file, 0, 0)
	assert.ErrorContains(t, err, `waits for the semaphore "tokens"`)
}

func TestProgramsThatDoNotFitAreRefused(t *testing.T) {
	changed := func(text string, change func(*wasmtest.Program)) []byte {
		p := assembled(16, text)
		change(&p)
		return p.File()
	}
	lockBits := func(n int) func(*wasmtest.Program) { return func(p *wasmtest.Program) { p.LockBits = n } }
	for want, file := range map[string][]byte{
		"overflowed by 1 bytes":         changed("", lockBits(57)),
		"take 33, and the runtime 24":   changed("call handshake_notify/0/0", lockBits(33)),
		"for 16 stacks":                 changed("", func(p *wasmtest.Program) { p.StackSize = 4096 }),
		"a multiple of 8":               changed("", func(p *wasmtest.Program) { p.StackSize = 100 }),
		"the IRAM holds 4096":           assembled(1, strings.Repeat("nop ", 4096)).File(),
		"built by UPMEM's compiler":     []byte("\x7fELF\x01\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xf5\x00"),
		"is not a DPU program: build":   []byte("#!/bin/sh"),
		"as it is cut short or damaged": assembled(1, "").File()[:60],
	} {
		_, err := launchFile(t.Context(), server(t, ideal), file, 0)
		assert.ErrorContains(t, err, want)
	}
	_, err := launchFile(t.Context(), server(t, ideal), changed("", lockBits(56)), 0)
	assert.NoError(t, err)
}

func TestAnEndlessCompiledKernelObeysTheContext(t *testing.T) {
	for _, text := range []string{"loop br 0 end", "loop i32.const &out i32.atomic.load 0 i32.eqz br_if 0 end"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := launchFile(ctx, server(t, ideal), assembled(3, text).File(), 0)
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func profiled(t *testing.T, file []byte, values ...int32) (outcome, record.Kernel) {
	ctx, recorder := record.With(t.Context(), record.Options{})
	o, err := launchFile(ctx, server(t, ideal), file, values...)
	require.NoError(t, err)
	require.Len(t, recorder.Kernels, 1)
	return o, recorder.Kernels[0]
}

func TestAProfileNamesTheLimitAndChangesNothing(t *testing.T) {
	for _, c := range []struct {
		limit    string
		tasklets int
		text     string
	}{{"pipeline", 1, "nop"}, {"pipeline", 16, "nop"}, {"DMA", 1, readBlock}, {"DMA", 16, readBlock}, {"waiting", 16, increment}} {
		p := assembled(c.tasklets, repeated(500, c.text))
		o, kernel := profiled(t, p.File(), 0)
		assert.Equal(t, launchAssembled(t, ideal, p), o)
		assert.Equal(t, c.limit, kernel.Limit, c)
		assert.Equal(t, o.Cycles, kernel.Cycles)
		const startUp = 20
		assert.Equal(t, o.Instructions-int64(startUp*c.tasklets), kernel.Lines[0].Instructions, c)
	}
}

func FuzzReadProgram(f *testing.F) {
	f.Add(assembled(3, repeated(3, increment+readBlock)+"i32.const &pair call barrier_wait/1/0").File())
	f.Add(assembled(2, "i32.const &pair i32.const &out call printf/2/1 global.get 1 i32.const 24 call memcpy/3/1 drop i32.const 0 call handshake_wait_for/1/1 drop").File())
	f.Add(assembled(1, "i32.const 8 i32.const 64 call __dpu_alloc_aligned/2/1 call f", wasmtest.Function{Name: "f", Parameters: 1, Text: "local.get 0 call sem_take/1/0"}).File())
	config := server(f, ideal)
	f.Fuzz(func(t *testing.T, file []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		ctx, _ = record.With(ctx, record.Options{})
		if _, err := launchFile(ctx, config, file, 0); err != nil && ctx.Err() == nil {
			require.True(t, errors.As(err, new(pim.Status)), err)
			require.NotContains(t, err.Error(), "runtime error")
		}
	})
}

// BenchmarkCompiledKernels multiplies vectors, adds them, and does little but lock and unlock.
func BenchmarkCompiledKernels(b *testing.B) {
	const element = " local.get 0 i32.const 2 i32.shl local.get 1 i32.add local.tee 1 local.get 1 i32.load 0 local.get 1 i32.load 1024 "
	for name, text := range map[string]string{
		"multiply": repeated(256, "i32.const 32768 local.set 1"+element+"i32.mul i32.store 0"),
		"add":      repeated(256, "i32.const 32768 local.set 1"+element+"i32.add i32.store 0"),
		"mutex":    repeated(256, increment),
	} {
		b.Run(name, func(b *testing.B) {
			file := assembled(16, repeated(100, readBlock+"call block"), wasmtest.Function{Name: "block", Locals: 2, Text: text}).File()
			config, instructions := server(b, ideal), int64(0)
			for b.Loop() {
				o, err := launchFile(b.Context(), config, file, 0)
				require.NoError(b, err)
				instructions += o.Instructions
			}
			b.ReportMetric(float64(instructions)/b.Elapsed().Seconds()/1e6, "Minstructions/s")
		})
	}
}
