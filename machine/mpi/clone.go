package mpi

import "reflect"

// clone copies the slices and maps in a value.
func clone[T any](value T) T {
	if isOwnSizer[T]() || !mayHoldReferences(reflect.TypeFor[T]().Kind()) {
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
