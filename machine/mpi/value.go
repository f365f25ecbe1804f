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

func sizeOf(value any) sim.Bytes {
	var size sim.Bytes
	if sizer, ok := value.(Sizer); ok {
		size = sizer.WireSize()
	} else if value != nil {
		size = measure(reflect.ValueOf(value))
	}
	if size < 0 {
		panic(fmt.Sprintf("mpi: a value cannot have a wire size of %d bytes", size))
	}
	return size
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

// clone copies the slices and maps in a value.
func clone[T any](value T) T {
	var zero T
	if _, isSizer := any(zero).(Sizer); isSizer || !mayHoldReferences(reflect.TypeFor[T]().Kind()) {
		return value
	}
	return cloneReferences(value)
}

// cloneReferences is apart from clone so that only the values that need it escape to the heap.
func cloneReferences[T any](value T) T {
	detach(reflect.ValueOf(&value).Elem())
	return value
}

func mayHoldReferences(kind reflect.Kind) bool {
	return kind == reflect.Slice || kind == reflect.Map || kind == reflect.Array || kind == reflect.Struct || kind == reflect.Interface
}

func holdsReferences(t reflect.Type) bool { return mayHoldReferences(t.Kind()) && !isSizer(t) }

// detach replaces the slices and maps within v by copies.
func detach(v reflect.Value) {
	if !holdsReferences(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Slice:
		if v.IsNil() {
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		if holdsReferences(v.Type().Elem()) {
			for i := range v.Len() {
				detach(v.Index(i))
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			detach(field(v, i))
		}
	case reflect.Interface:
		if !v.IsNil() {
			inner := addressable(v.Elem())
			detach(inner)
			v.Set(inner)
		}
	case reflect.Map:
		if v.IsNil() {
			return
		}
		copied := reflect.MakeMapWithSize(v.Type(), v.Len())
		for entry := v.MapRange(); entry.Next(); {
			item := reflect.New(v.Type().Elem()).Elem()
			item.SetIterValue(entry)
			detach(item)
			copied.SetMapIndex(entry.Key(), item)
		}
		v.Set(copied)
	}
}
