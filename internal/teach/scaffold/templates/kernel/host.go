package main

import "hpcsim/machine/pim"

// shareOf returns the elements that each DPU gets. A parallel transfer needs equal shares, and the kernel whole blocks.
func shareOf(elements, dpus int) int {
	return (elements + dpus*perBlock - 1) / (dpus * perBlock) * perBlock
}

// squareOnDPUs is the host program. Its calls follow the UPMEM SDK's, and h.Must ends the run on an error.
func squareOnDPUs(h *pim.Host, input []int32, dpus, tasklets int) []int32 {
	share := shareOf(len(input), dpus)
	values := make([]int32, dpus*share)
	copy(values, input)

	set, err := h.Alloc(dpus)
	h.Must(err)
	h.Must(set.Load(&pim.Program{
		Tasklets: tasklets,
		Kernel:   kernel,
		Symbols:  []pim.Symbol{pim.InMRAM[int32]("values", share), pim.InWRAM[int32]("count", 1)},
	}))
	push := func(direction pim.Direction) {
		for i, dpu := range set.DPUs() {
			dpu.Prepare(pim.Slice(values[i*share:][:share]))
		}
		h.Must(set.Push(direction, "values", 0, elementSize*share))
	}

	h.BeginTiming() // `explain` leaves out the allocation, as the result does
	h.Must(set.CopyTo("count", 0, pim.Slice([]int32{int32(share)})))
	push(pim.ToDPU)
	h.Must(set.Launch())
	push(pim.FromDPU)
	h.EndTiming()

	h.Must(set.Free())
	return values[:len(input)]
}
