package timeseries

import (
	"fmt"
	"io"
	"strings"

	"hpcsim/sim"
	"hpcsim/workloads/prim/internal/harness"
)

// writeLog writes a line for each timed repetition, in the format of the Osnabrück fork of PrIM, which dfatool reads.
func (ts *Problem) writeLog(w io.Writer, timings harness.Timings) error {
	type span struct {
		name string
		time sim.Time
	}
	micros := func(t sim.Time) float64 { return float64(t) / float64(sim.Microsecond) }
	flag := map[bool]int{true: 1}
	var log strings.Builder
	for _, r := range timings.Repetitions {
		t := r.Times
		fmt.Fprintf(&log, "[::] TS UPMEM | n_dpus=%d n_ranks=%d n_tasklets=%d e_type=int32_t block_size_B=%d n_elements=%d", ts.DPUs, timings.DPURanks, ts.Tasklets, ts.BlockSize, r.Padded)
		fmt.Fprintf(&log, " b_with_alloc_overhead=%d b_with_load_overhead=%d b_with_free_overhead=%d |", flag[timings.WithAlloc], flag[timings.WithLoad], flag[timings.WithFree && timings.WithAlloc])
		for _, s := range []span{{"alloc", t.Alloc}, {"load", t.Load}, {"write", t.Write}, {"kernel", t.Kernel}, {"read", t.Read}, {"free", t.Free}, {"cpu", timings.CPU}} {
			fmt.Fprintf(&log, " latency_%s_us=%f", s.name, micros(s.time))
		}
		log.WriteString(" ") // the format has two spaces here
		wxr := t.Write + t.Kernel + t.Read
		spans := []span{{"cpu", timings.CPU}, {"upmem_kernel", t.Kernel}, {"upmem_total", t.Total()}, {"upmem_wxr", wxr}, {"upmem_lwxr", t.Load + wxr}, {"upmem_alwxr", t.Alloc + t.Load + wxr}}
		throughputs := func(unit string, amount int) {
			for _, s := range spans {
				rate := 0.0 // of a phase that took no time
				if s.time > 0 {
					rate = float64(amount) / micros(s.time)
				}
				fmt.Fprintf(&log, " throughput_%s_%s=%f", s.name, unit, rate)
			}
		}
		throughputs("MBps", 4*r.Padded)
		throughputs("MOpps", r.Padded)
		log.WriteString("\n")
	}
	_, err := io.WriteString(w, log.String())
	return err
}
