// Package prefetch asks the processor for memory that will soon be needed. A
// large run waits on memory far more than it computes. Results never depend on it.
package prefetch

import "unsafe"

const lineSize = 64

// lines leaves out nil, for which the processor would search the page tables every time.
func lines(p unsafe.Pointer) {
	if p != nil {
		address(uintptr(p))
	}
}

// Object starts to load the first two cache lines of what p points to.
func Object[T any](p *T) { lines(unsafe.Pointer(p)) }

// Whole starts to load all of what p points to.
func Whole[T any](p *T) {
	if size := unsafe.Sizeof(*p); size <= lineSize/2 {
		line(uintptr(unsafe.Pointer(p)))
	} else if size <= 2*lineSize {
		lines(unsafe.Pointer(p))
	} else {
		span(uintptr(unsafe.Pointer(p)), size)
	}
}

// Elements starts to load all of a slice.
func Elements[T any](s []T) {
	if len(s) > 0 {
		span(uintptr(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
}

// Line starts to load the cache line that p points into.
func Line[T any](p *T) {
	if p != nil {
		line(uintptr(unsafe.Pointer(p)))
	}
}

// PageLines is how many cache lines [Paged] takes a page to have.
const PageLines = 64

// Paged starts to load line first+id of some pages, for each id, in one call. A page may be nil, but must have its place among them.
func Paged[Page any, ID ~int32](pages []*Page, first ID, ids []ID) {
	paged(unsafe.Pointer(unsafe.SliceData(pages)), int32(first), *(*[]int32)(unsafe.Pointer(&ids)))
}

// Behind is Object for the value in an interface.
func Behind[I any](value *I) { lines((*words)(unsafe.Pointer(value)).data) }

// LineBehind is Line for the value in an interface.
func LineBehind[I any](value *I) { Line((*byte)((*words)(unsafe.Pointer(value)).data)) }

// words are those of an interface.
type words struct{ table, data unsafe.Pointer }

// Target does so for what the first word of a value points to: the variables that a function has captured, or a slice's elements.
func Target[T any](value *T) { lines(*(*unsafe.Pointer)(unsafe.Pointer(value))) }

// An Array stands for a slice of any type, for code that only prefetches its elements. The zero Array has none.
type Array struct {
	first unsafe.Pointer
	each  uintptr
}

// ArrayOf returns the Array of a slice.
func ArrayOf[T any](s []T) Array {
	var element T
	return Array{unsafe.Pointer(unsafe.SliceData(s)), unsafe.Sizeof(element)}
}

// Element starts to load the first line of one.
func (a Array) Element(i int) {
	if a.first != nil {
		line(uintptr(a.first) + uintptr(i)*a.each)
	}
}

// A Stack is roughly where a goroutine's stack ends. It may be out of date, which only wastes the prefetch.
type Stack uintptr

// Here returns the caller's place on its stack.
func Here() Stack {
	var local byte
	return Stack(uintptr(unsafe.Pointer(&local)))
}

// Frames starts to load the stack frames around s.
func (s Stack) Frames() {
	const below, above = 128, 640
	span(uintptr(s)-below, below+above)
}

// A Warmer can prefetch what it refers to. Warm must change nothing.
type Warmer interface{ Warm() }

// Through has a value prefetch what it refers to, if it can.
func Through[I any](value I) {
	if w, ok := any(value).(Warmer); ok {
		w.Warm()
	}
}
