//go:build !amd64

package prefetch

import "unsafe"

func address(uintptr) {}

func line(uintptr) {}

func span(_, _ uintptr) {}

func paged(unsafe.Pointer, int32, []int32) {}
