package pim_test

import (
	"context"
	"fmt"
	"log"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
)

// Four tasklets of one DPU each square an element of a variable in WRAM.
func Example() {
	program := &pim.Program{
		Tasklets: 4,
		Symbols:  []pim.Symbol{pim.InWRAM[int32]("values", 4)},
		Kernel: func(t *pim.Tasklet) {
			values := pim.Global[int32](t, "values")
			mine := pim.Load(t, values, t.ID())
			pim.Store(t, values, t.ID(), pim.Mul(t, mine, mine))
		},
	}
	upmem, err := platform.Parse("machine.preset = 'upmem'")
	if err != nil {
		log.Fatal(err)
	}
	values := []int32{1, 2, 3, 4}
	_, err = pim.Run(context.Background(), upmem.PIM, func(h *pim.Host) {
		dpu, err := h.Alloc(1)
		h.Must(err)
		h.Must(dpu.Load(program))
		h.Must(dpu.CopyTo("values", 0, pim.Slice(values)))
		h.Must(dpu.Launch())
		h.Must(dpu.CopyFrom("values", 0, pim.Slice(values)))
	})
	fmt.Println(values, err)
	// Output: [1 4 9 16] <nil>
}
