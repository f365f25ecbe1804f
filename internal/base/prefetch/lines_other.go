//go:build !amd64

package prefetch

func address(uintptr) {}

func line(uintptr) {}

func span(_, _ uintptr) {}
