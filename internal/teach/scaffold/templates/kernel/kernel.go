package main

import "hpcsim/machine/pim"

const (
	elementSize = 4   // bytes of an int32
	perBlock    = 256 // elements of one DMA transfer, which moves 8 to 2,048 bytes
)

// kernel runs on every tasklet of every DPU, and squares the DPU's values in place. The tasklets take the blocks in turn.
// Plain Go takes no simulated time: pim.Mul, pim.Load, t.Range and their like compute and charge cycles.
func kernel(t *pim.Tasklet) {
	count := int(pim.Load(t, pim.Global[int32](t, "count"), 0))
	block := pim.Alloc[int32](t, perBlock) // in WRAM, since a tasklet cannot touch MRAM directly
	for first := t.ID() * perBlock; first < count; first += t.Count() * perBlock {
		address := t.Address("values") + elementSize*first
		pim.Read(t, address, block)
		for i := range t.FixedRange(perBlock) {
			value := pim.Load(t, block, i)
			pim.Store(t, block, i, pim.Mul(t, value, value))
		}
		pim.Write(t, address, block)
	}
}
