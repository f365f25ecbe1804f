package harness

import (
	"cmp"
	"fmt"
	"math/bits"

	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// MaxElements bounds the main input.
const MaxElements = 1 << 40

// Options are the keys that every benchmark has. Those whose defaults depend on the benchmark are 0 until they are checked.
type Options struct {
	DPUs, Tasklets, BlockSize, Elements int
	Seed                                int64

	usualElements int
}

// ElementsOrUsual returns the elements that were asked for, or else the benchmark's default.
func (o *Options) ElementsOrUsual() int { return cmp.Or(o.Elements, o.usualElements) }

// CountKey declares a key from 1 to most.
func CountKey(name, help string, most int) settings.Key[int] {
	return settings.Int(name, help).AtLeast(1).AtMost(most)
}

// BlockSizeKey declares block_size.
func BlockSizeKey(moreHelp string) settings.Key[sim.Bytes] {
	return settings.Size("block_size", "bytes in one DMA transfer, a power of two"+moreHelp).AtLeast(8).AtMost(pim.MaxDMA)
}

// ReadTasklets reads the key tasklets.
func ReadTasklets(keys *settings.Table) int {
	return settings.Int("tasklets", "threads on each DPU").Default(16).AtLeast(1).AtMost(pim.MaxTasklets).Read(keys)
}

// CheckBlockSize refuses one that is not a power of two.
func (o *Options) CheckBlockSize(keys *settings.Table) {
	if size := uint(o.BlockSize); bits.OnesCount(size) > 1 {
		lower := 1 << (bits.Len(size) - 1)
		keys.Reject("block_size", fmt.Sprintf("cannot be %d B: it is not a power of two", o.BlockSize), fmt.Sprintf("use %d or %d", lower, 2*lower))
	}
}
