package pim

import (
	"fmt"
	"slices"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// The fixed shape of the hardware.
const (
	DPUsPerRank = 64
	MaxTasklets = 24
	// MaxDMA is the most bytes in one transfer between MRAM and WRAM.
	MaxDMA = 2048

	// A line is the DPUs with one number in a rank's eight chips. One bus access reaches them all.
	dpusPerLine  = 8
	linesPerRank = DPUsPerRank / dpusPerLine
	maxRanks     = 1024
)

// The largest memories that a [Config] may give a DPU.
const (
	MaxMRAM = 4 * sim.GiB
	MaxWRAM = 4 * sim.MiB
)

// A Config describes a server. [ReadConfig] makes one.
type Config struct {
	Ranks     int
	Frequency sim.Frequency
	// MRAM, WRAM and IRAM are the memories of one DPU. StackSize is what each tasklet takes of the WRAM.
	MRAM, WRAM, IRAM, StackSize sim.Bytes

	ranksPerDIMM int
	dimmPower    sim.Power
	issueSpacing int
	dma          dmaCosts
	costs        arithmeticCosts
	host         hostCosts
	disabled     disabledDPUs
}

// ReadConfig reads a server from the [machine] table. The DPU defaults to the real one, and the
// host to one that costs nothing.
func ReadConfig(keys *settings.Table) *Config {
	c := &Config{
		Ranks:        settings.Int("dpu_ranks", "ranks of 64 DPUs").Default(1).AtLeast(1).AtMost(maxRanks).Read(keys),
		Frequency:    settings.Frequency("frequency", "the clock of the DPUs").Default(350e6).Read(keys),
		MRAM:         settings.Size("mram", "main memory of a DPU").Default(64 * sim.MiB).AtLeast(sim.KiB).AtMost(MaxMRAM).Read(keys),
		WRAM:         settings.Size("wram", "working memory of a DPU, for globals, stacks and the heap").Default(64 * sim.KiB).AtLeast(sim.KiB).AtMost(MaxWRAM).Read(keys),
		IRAM:         settings.Size("iram", "instruction memory of a DPU").Default(24 * sim.KiB).AtMost(sim.GiB).Read(keys),
		StackSize:    settings.Size("stack_size", "WRAM that each tasklet's stack takes").Default(sim.KiB).AtMost(sim.MiB).Read(keys),
		ranksPerDIMM: settings.Int("ranks_per_dimm", "ranks on one DIMM").Default(2).AtLeast(1).AtMost(maxRanks).Read(keys),
		dimmPower:    settings.Power("dimm_power", "what one DIMM draws, busy or idle").Default(0).Read(keys),
		issueSpacing: settings.Int("issue_spacing", "least cycles between two instructions of one tasklet").Default(11).AtLeast(1).AtMost(64).Read(keys),
		dma:          readDMACosts(keys),
		costs:        readArithmeticCosts(keys),
		host:         readHostCosts(keys),
	}
	c.readDisabled(keys)
	if c.host.ranksPerChannel%c.ranksPerDIMM != 0 {
		keys.Reject(keys.FirstGiven("ranks_per_channel", "ranks_per_dimm"), fmt.Sprintf("puts %d ranks on a channel, in DIMMs of %d", c.host.ranksPerChannel, c.ranksPerDIMM),
			"make ranks_per_channel a multiple of ranks_per_dimm")
	}
	return c
}

// Energy returns the joules that the DIMMs of the first dpus DPUs draw in some time. With
// [AllDPUs] it counts every DIMM.
func (c *Config) Energy(dpus int, elapsed sim.Time) float64 {
	dimms := ceilDiv(c.Ranks, c.ranksPerDIMM)
	if dpus != AllDPUs {
		ranks, _ := c.take(0, dpus)
		dimms = len(slices.CompactFunc(ranks, func(a, b int) bool { return a/c.ranksPerDIMM == b/c.ranksPerDIMM }))
	}
	return float64(c.dimmPower) * float64(dimms) * elapsed.Seconds()
}

// String gives the size and the clock.
func (c *Config) String() string {
	text := fmt.Sprintf("%d × %d DPUs at %v", c.Ranks, DPUsPerRank, c.Frequency)
	if disabled := c.Ranks*DPUsPerRank - c.DPUs(); disabled > 0 {
		text += fmt.Sprintf(", %d of them disabled", disabled)
	}
	return text
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }
