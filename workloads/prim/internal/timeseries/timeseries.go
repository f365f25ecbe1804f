// Package timeseries is PrIM's TS: it slides a query along a series, and finds the window at the least z-normalised distance.
package timeseries

import (
	"fmt"
	"io"

	"hpcsim/machine/pim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
	"hpcsim/workloads/prim/internal/harness"
)

// UsualBlockSize is the default of block_size.
const UsualBlockSize = 256

// A Problem is what is searched, and on which DPUs.
type Problem struct {
	*harness.Options
	Series Input
	// Hosts is the MPI ranks that share the series, each with DPUs of its own. It is 0 on a server.
	Hosts int
}

// Read reads the keys of TS on a server.
func Read(keys *settings.Table, o *harness.Options) harness.Benchmark {
	ts := &Problem{Options: o, Series: ReadInput(keys, "ts: ")}
	ts.Series.variant = settings.Choice("variant", "ts: PrIM's arithmetic, or true statistics on every window; by default corrected with files, and else original", original, corrected).Read(keys)
	return ts.Benchmark()
}

// Benchmark returns the program that solves the problem.
func (ts *Problem) Benchmark() harness.Benchmark {
	const buffers = 6
	return harness.Benchmark{
		Name: "ts", UsualBlockSize: UsualBlockSize, UsualElements: 65536, Multiplies: true, Divides: true, UsesOtherTypes: true,
		Keys:    []string{"block_size", "query_length", "variant", "series", "query", "series_column", "query_column"},
		Prepare: ts.Prepare,
		Unsuited: func() string {
			if m := len(ts.Series.Query); ts.Series.variant == original && m%(ts.BlockSize/4) != 0 {
				return fmt.Sprintf("does not suit the original variant, whose query must be whole blocks: %d values × 4 B = %d B, in blocks of %d B", m, 4*m, ts.BlockSize)
			}
			return ""
		},
		Program: func() (*pim.Program, harness.HeapUse) {
			const codeSize = 3104
			program := ts.NewProgram(7, func(t *pim.Tasklet) { searchSlice(t, ts.BlockSize/4) }, pim.InWRAM[int32](harness.ResultsSymbol, resultWords*ts.Tasklets))
			program.CodeSize = codeSize
			return program, harness.HeapUse{PerTasklet: buffers * ts.BlockSize}
		},
		MRAM: func() harness.Sum {
			l := ts.Layout()
			return harness.Bytes(l.reach, 4, "query").Plus(3, 4*l.stored(), "series, means and deviations")
		},
		MRAMKnobs: func() []harness.Knob {
			if ts.Series.Values != nil {
				return nil
			}
			return []harness.Knob{harness.SizeKnob("elements", &ts.Elements)}
		},
		MoreMemory: ts.Series.Memory,
		Repeat:     ts.run,
		Log: func(timings harness.Timings) workloads.File {
			return workloads.File{Name: "ts.log", Write: func(w io.Writer) error { return ts.writeLog(w, timings) }}
		},
	}
}
