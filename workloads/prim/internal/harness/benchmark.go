// Package harness is what the PrIM benchmarks have in common: their shared keys, the check that
// a run fits a DPU, the host's side of a run, the start of a kernel, verification and the result.
package harness

import (
	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Benchmark is one of PrIM's programs. Its functions hold its own options, and see the shared [Options].
type Benchmark struct {
	Name string
	// The defaults of the keys block_size and elements.
	UsualBlockSize, UsualElements int
	// Keys are those of its keys that only some benchmarks use.
	Keys []string
	// Estimated names the instruction counts that were not taken from the binaries, or is empty.
	Estimated string
	// The arithmetic of its kernel: on 32-bit integers, and on the types that [machine.instructions] prices.
	Multiplies, Divides, UsesOtherTypes bool

	// Prepare, if not nil, completes and checks the options, and reads the input files.
	Prepare func(keys *settings.Table)
	// Unsuited, if not nil, says why the block size cannot be used, or returns "".
	Unsuited func() (complaint string)
	// Program has the kernel of every launch. It also says what WRAM heap the kernel takes.
	Program func() (*pim.Program, HeapUse)
	// MRAM returns the bytes that the fullest DPU needs.
	MRAM func() Sum
	// WRAMKnobs are its own keys that save WRAM.
	WRAMKnobs []Knob
	// MRAMKnobs, if not nil, returns the keys that save MRAM. Without it, that is `elements`.
	MRAMKnobs func() []Knob

	// Stored is the bytes of the computer's memory for each element: an output in MRAM and on the host, or an input that is not generated.
	Stored int
	// MoreMemory, if not nil, returns what it takes of the computer's memory besides.
	MoreMemory func() sim.Bytes

	// Repeat is one repetition of the host program, between loading and freeing. It verifies the answer.
	Repeat func(s *Session) Outcome
	// Log, if not nil, makes a file of the timed repetitions.
	Log func(Timings) workloads.File
}

// An Outcome is what a verified repetition has to report.
type Outcome struct {
	Check string
	// Padded is the elements that the DPUs worked on.
	Padded int
	// HostOperations is the work of the reference on one core of the host.
	HostOperations int
	// Describe, if not nil, adds what only this benchmark has.
	Describe func(*workloads.Result)
}
