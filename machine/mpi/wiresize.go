package mpi

import (
	"fmt"
	"reflect"
	"unsafe"

	"hpcsim/sim"
)

// A Sizer states its own wire size. It is sent as it is, so it must not change afterwards.
type Sizer interface{ WireSize() sim.Bytes }

// Sized is a value that travels as Size bytes, however small it really is.
type Sized[T any] struct {
	Value T
	Size  sim.Bytes
}

// WireSize returns s.Size.
func (s Sized[T]) WireSize() sim.Bytes { return s.Size }

func sizeOf[T any](value T) sim.Bytes {
	if !isOwnSizer[T]() {
		switch kind := reflect.TypeFor[T]().Kind(); {
		case kind == reflect.Int || kind == reflect.Uint:
			return 8
		case kind >= reflect.Bool && kind <= reflect.Complex128:
			return sim.Bytes(unsafe.Sizeof(value))
		}
	}
	return sizeOfBoxed(value)
}

// sizeAt is sizeOf for a value on the heap, which it need not copy there to ask it. IsSizer is what [isSizerAt] says.
func sizeAt[T any](value *T, isSizer bool) sim.Bytes {
	if isSizer {
		return checkedSize(any(value).(Sizer).WireSize())
	}
	return sizeOf(*value)
}

// isSizerAt reports whether a value states its own size, and can be asked through a pointer.
func isSizerAt[T any]() bool { return isOwnSizer[*T]() && isOwnSizer[T]() }

func isOwnSizer[T any]() bool {
	var zero T
	_, ok := any(zero).(Sizer)
	return ok
}

func sizeOfBoxed(value any) sim.Bytes {
	if sizer, ok := value.(Sizer); ok {
		return checkedSize(sizer.WireSize())
	} else if value == nil {
		return 0
	}
	return checkedSize(measure(reflect.ValueOf(value)))
}

func checkedSize(size sim.Bytes) sim.Bytes {
	if size < 0 {
		refuseSize(size)
	}
	return size
}

func refuseSize(size sim.Bytes) {
	panic(fmt.Sprintf("mpi: a value cannot have a wire size of %d bytes", size))
}

var sizerType = reflect.TypeFor[Sizer]()

func isSizer(t reflect.Type) bool { return t.NumMethod() > 0 && t.Implements(sizerType) }

func isNumber(t reflect.Type) bool {
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128 && !isSizer(t)
}

func measure(v reflect.Value) (size sim.Bytes) {
	t := v.Type()
	switch {
	case isSizer(t):
		return v.Interface().(Sizer).WireSize()
	case t.Kind() == reflect.Int || t.Kind() == reflect.Uint:
		return 8
	case isNumber(t):
		return sim.Bytes(t.Size())
	}
	switch t.Kind() {
	case reflect.String:
		return sim.Bytes(v.Len())
	case reflect.Slice, reflect.Array:
		if v.Len() > 0 && isNumber(t.Elem()) {
			return sim.Bytes(v.Len()) * measure(v.Index(0))
		}
		for i := range v.Len() {
			size += measure(v.Index(i))
		}
	case reflect.Struct:
		v = addressable(v)
		for i := range v.NumField() {
			size += measure(field(v, i))
		}
	case reflect.Interface:
		if !v.IsNil() {
			size = measure(v.Elem())
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			size += measure(entry.Key()) + measure(entry.Value())
		}
	default:
		panic(fmt.Sprintf("mpi: a %v has no wire size; send what it refers to, or give it a WireSize method", t))
	}
	return size
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// field returns a field of an addressable struct. Reflection alone would not let an unexported one
// be set or asked for its size.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}
