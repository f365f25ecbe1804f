package harness

import (
	"fmt"

	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// HeapUse is the WRAM heap that a kernel takes, in bytes.
type HeapUse struct{ PerTasklet int }

// A Site is the DPUs that a benchmark must fit, and the keys to name if it does not.
type Site struct {
	*pim.Config
	// KeyPrefix starts the keys of the DPUs, and ProgramKey is the workload's key that chose the program.
	KeyPrefix, ProgramKey string
	// HostsPerNode is the host programs that share the DPUs.
	HostsPerNode int
}

// WRAM returns the bytes that each DPU needs.
func (s Setup) WRAM(c *pim.Config) Sum {
	program, heap := s.Program()
	return Bytes(s.Tasklets, heap.PerTasklet, "buffers").Plus(s.Tasklets, int(c.StackSize), "stack").Plus(1, program.StaticWRAM(), "shared variables")
}

func (s Setup) complaint() string {
	if s.Unsuited == nil {
		return ""
	}
	return s.Unsuited()
}

// CheckFit refuses what a DPU cannot hold, and finds the nearest settings that it can.
func (s Setup) CheckFit(keys *settings.Table, site Site) {
	fitsWRAM := func() bool { return s.complaint() == "" && s.WRAM(site.Config).Total() <= int(site.WRAM) }
	fitsMRAM := func() bool { return s.MRAM().Total() <= int(site.MRAM) }
	if complaint := s.complaint(); complaint != "" {
		// A query file comes first, since query_length is ignored beside it.
		keys.Reject(keys.FirstGiven("block_size", "query", "query_length"), complaint, nearest(fitsWRAM, `change the query, or use variant = "corrected"`, s.blockSizeKnob()))
	} else if !fitsWRAM() {
		need := s.WRAM(site.Config)
		keys.Reject(keys.FirstGiven("tasklets", "block_size", "bins", "tile_length", "tile_rows", "tile_cols", "benchmark"),
			fmt.Sprintf("does not fit the WRAM: %s needs %v, and a DPU has %d B", s.Name, need, site.WRAM),
			nearest(fitsWRAM, larger(site.KeyPrefix+"wram", need.Total(), pim.MaxWRAM), s.wramKnobs()...))
	} else if program, _ := s.Program(); program.CodeSize > site.IRAM {
		keys.Reject(site.ProgramKey, fmt.Sprintf("does not fit the IRAM: %s has %d B of code, and a DPU %d B", s.Name, program.CodeSize, site.IRAM), fmt.Sprintf("set %siram = %d", site.KeyPrefix, program.CodeSize))
	} else if !fitsMRAM() {
		need := s.MRAM()
		keys.Reject(keys.FirstGiven("series", "matrix", "elements", "rows", "cols", "queries", "block_length", "dpus", "benchmark"),
			fmt.Sprintf("does not fit the MRAM: a DPU of %s needs %v, and has %d B", s.Name, need, site.MRAM),
			nearest(fitsMRAM, larger(site.KeyPrefix+"mram", need.Total(), pim.MaxMRAM), s.mramKnobs(site)...))
	}
}

// larger suggests a memory of some size, if the model allows one.
func larger(key string, size int, most sim.Bytes) string {
	if size > int(most) {
		return "lower several keys together"
	}
	return fmt.Sprintf("%s = %d", key, RoundUp(size, 8))
}
