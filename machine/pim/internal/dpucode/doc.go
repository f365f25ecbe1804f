// Package dpucode executes a compiled kernel, and counts the instructions that a DPU would execute for it.
//
// [Translate] turns the stack code of WebAssembly into operations on registers, and prices each once, by the table in
// costs.go. A [Thread] runs them. It does no accounting between taken branches: each branch knows the price of the
// straight code that it repeats or skips. Time, DMA and synchronisation are left to the thread's [Machine].
//
// A register holds 64 bits. Above a 32-bit value they mean nothing, so both widths share the operations that carry only
// upwards, and code that confuses types can compute nonsense but reach nothing.
package dpucode
