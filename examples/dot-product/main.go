// This program computes a dot product on simulated DPUs. docs/guide/pim-guide.md explains it.
package main

import (
	"context"
	"fmt"
	"log"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
)

const (
	dpus     = 128
	tasklets = 16
	perDPU   = 8192 // elements of each vector
	perBlock = 256  // elements of one DMA transfer
)

var program = &pim.Program{
	Tasklets: tasklets,
	Kernel:   kernel,
	Symbols:  []pim.Symbol{pim.InMRAM[int32]("a", perDPU), pim.InMRAM[int32]("b", perDPU), pim.InWRAM[int32]("sum", 1)},
}

func kernel(t *pim.Tasklet) {
	total := pim.Global[int32](t, "sum")
	if t.ID() == 0 {
		t.ResetHeap()
		total[0] = 0
	}
	t.Barrier()
	a, b := pim.Alloc[int32](t, perBlock), pim.Alloc[int32](t, perBlock)
	var sum int32
	for first := t.ID() * perBlock; first < perDPU; first += t.Count() * perBlock {
		pim.Read(t, t.Address("a")+4*first, a)
		pim.Read(t, t.Address("b")+4*first, b)
		for i := range t.FixedRange(perBlock) {
			sum = pim.Add(t, sum, pim.Mul(t, pim.Load(t, a, i), pim.Load(t, b, i)))
		}
	}
	lock := t.Mutex("sum")
	lock.Lock(t)
	pim.Store(t, total, 0, pim.Add(t, pim.Load(t, total, 0), sum))
	lock.Unlock(t)
}

func dotProduct(h *pim.Host, a, b []int32) (sum int32) {
	set, err := h.Alloc(dpus)
	h.Must(err)
	h.Must(set.Load(program))
	send := func(symbol string, vector []int32) {
		for i, dpu := range set.DPUs() {
			dpu.Prepare(pim.Slice(vector[i*perDPU:][:perDPU]))
		}
		h.Must(set.Push(pim.ToDPU, symbol, 0, 4*perDPU))
	}
	send("a", a)
	send("b", b)
	h.Must(set.Launch())
	sums := make([]int32, dpus)
	for i, dpu := range set.DPUs() {
		dpu.Prepare(pim.Slice(sums[i : i+1]))
	}
	h.Must(set.Push(pim.FromDPU, "sum", 0, 4))
	for _, part := range sums {
		sum += part
	}
	h.Must(set.Free())
	return sum
}

func main() {
	a, b := make([]int32, dpus*perDPU), make([]int32, dpus*perDPU)
	var got, want int32
	for i := range a {
		a[i], b[i] = int32(i%100), int32(i%7)
		want += a[i] * b[i]
	}
	server, err := platform.Parse(`machine.preset = "upmem"`)
	if err != nil {
		log.Fatal(err)
	}
	times, err := pim.Run(context.Background(), server.PIM, func(h *pim.Host) { got = dotProduct(h, a, b) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("DPUs:", got, "host:", want)
	fmt.Printf("alloc %v, load %v, write %v, kernel %v, read %v\n", times.Alloc, times.Load, times.Write, times.Kernel, times.Read)
}
