// Package prefetch asks the processor for memory that will soon be needed. A
// large run waits on memory far more than it computes. Results never depend on it.
package prefetch

import "unsafe"

// Object starts to load the first two cache lines of what p points to.
func Object[T any](p *T) { lines(unsafe.Pointer(p)) }

// Behind does so for the value in an interface.
func Behind[I any](value *I) {
	type words struct{ table, data unsafe.Pointer }
	lines((*words)(unsafe.Pointer(value)).data)
}
