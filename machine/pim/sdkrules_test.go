package pim_test

import (
	"fmt"
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/base/warnings"
	"hpcsim/machine/pim"
	"hpcsim/sim"
)

func TestAKernelThatTheSDKWouldRefuseRunsWithAWarning(t *testing.T) {
	mutexes := func(n int) func(*pim.Tasklet) {
		return func(t *pim.Tasklet) {
			for i := range n {
				t.Mutex(fmt.Sprint(i))
			}
		}
	}
	for i, c := range []struct {
		kernel   func(*pim.Tasklet)
		launches int
		want     string
	}{
		{mutexes(56), 2, ""},
		{mutexes(57), 2, "more than 56 mutexes"},
		{func(t *pim.Tasklet) { t.Semaphore("s", 127) }, 2, ""},
		{func(t *pim.Tasklet) { t.Semaphore("s", 128) }, 1, "exceeds 127"},
		{func(t *pim.Tasklet) { t.Semaphore("s", 127).Give(t) }, 1, "exceeds 127"},
		{func(t *pim.Tasklet) { t.Semaphore("s", 1).Take(t) }, 1, ""},
		{func(t *pim.Tasklet) { t.Semaphore("s", 1).Take(t) }, 2, "keeps what the last launch left"},
		{func(t *pim.Tasklet) { t.Semaphore("s", 1).Take(t); t.Semaphore("s", 1).Give(t) }, 2, ""},
	} {
		ctx, warned := warnings.With(t.Context())
		_, err := pim.Run(ctx, server(t, ideal), func(h *pim.Host) {
			set, _ := h.Alloc(3)
			for range 2 { // a load resets the semaphores
				h.Must(set.Load(&pim.Program{Tasklets: 1, Kernel: c.kernel}))
				for range c.launches {
					h.Must(set.Launch())
				}
			}
		})
		if require.NoError(t, err); c.want == "" {
			assert.Empty(t, warned.Sorted(), i)
		} else if assert.Len(t, warned.Sorted(), 1, i) {
			assert.Regexp(t, `at sdkrules_test.go:\d+, .*`+c.want, warned.Sorted()[0])
		}
	}
}

func TestACopyQueuesBehindALaunch(t *testing.T) {
	got := []int32{0}
	kernel := func(t *pim.Tasklet) { t.Charge(9980); pim.Global[int32](t, "x")[0] = 7 }
	times := onDPUs(t, ideal+"\nfrequency = '110 MHz'", 2, &pim.Program{Tasklets: 1, Kernel: kernel, Symbols: []pim.Symbol{pim.InWRAM[int32]("x", 1)}}, func(h *pim.Host, set pim.Set) {
		h.Must(set.Launch(pim.Async))
		h.Must(set.DPU(1).CopyFrom("x", 0, pim.Slice(got)))
	})
	assert.Equal(t, []int32{7}, got)
	assert.Equal(t, pim.Times{Kernel: sim.Millisecond}, times)
}

func TestEachKindOfLoopHasItsCost(t *testing.T) {
	perTurn := func(keys string, loop func(*pim.Tasklet, int) iter.Seq[int]) int64 {
		instructions := func(turns int) int64 {
			counters, _, err := launch(t, keys, 1, func(t *pim.Tasklet) {
				buffer := pim.Alloc[int32](t, 100)
				for i := range loop(t, turns) {
					pim.Load(t, buffer, i)
				}
			})
			require.NoError(t, err)
			return counters.Instructions
		}
		return (instructions(100) - instructions(0)) / 100
	}
	assert.Equal(t, []int64{4, 6, 4, 1}, []int64{
		perTurn(ideal, (*pim.Tasklet).Range), perTurn(upmem, (*pim.Tasklet).Range), perTurn(upmem, (*pim.Tasklet).FixedRange), perTurn(upmem, (*pim.Tasklet).UnrolledRange),
	})
}
