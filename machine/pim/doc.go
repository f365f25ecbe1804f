// Package pim models an UPMEM server: ranks of DPUs that run kernels next to
// their own memory, and the host library that drives them.
//
// A kernel is a Go function that each [Tasklet] of a DPU runs, over the real
// contents of its MRAM and WRAM. It states its work through operations that
// compute and charge at once, such as [Mul], or a block at a time with
// [Tasklet.Charge]. Go code between those calls is free. A host program gets a
// [Host] from [Run], and allocates, loads, fills, launches and reads a [Set].
// On a machine with a network, an MPI rank gets one from a [Cluster].
//
// A kernel in C comes from [ReadProgram], and is executed with the same models.
//
// DPUs run at once on the computer's cores, so a kernel must keep its state in
// the DPU's memories and in its own local variables.
//
// The pipeline is shared equally by the runnable tasklets and one DMA engine
// serves them in turn. docs/models/upmem.md
// gives the model, its sources and its error against real servers.
package pim
