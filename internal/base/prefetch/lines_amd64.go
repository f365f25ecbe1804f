package prefetch

import "unsafe"

// address prefetches two cache lines. Any address will do, mapped or not.
func address(at uintptr)

func line(at uintptr)

// span prefetches every line of some bytes.
func span(at, size uintptr)

//go:noescape
func paged(pages unsafe.Pointer, first int32, ids []int32)
