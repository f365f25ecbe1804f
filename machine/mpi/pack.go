package mpi

import (
	"encoding/binary"
	"fmt"

	"hpcsim/machine/storage"
)

// Pack turns values of a fixed size, such as float64 or a struct of them, into bytes for a window or a file.
func Pack[T any](values []T) storage.Data {
	encoded, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(fmt.Sprintf("mpi: a %T cannot be packed; use types of a fixed size, such as int64", values))
	}
	return storage.Real(encoded)
}

// Unpack undoes [Pack].
func Unpack[T any](data storage.Data) []T {
	var one T
	encoded, size := data.Bytes(), binary.Size(one)
	if size <= 0 || len(encoded)%size != 0 {
		panic(fmt.Sprintf("mpi: %d bytes cannot be unpacked as values of type %T", len(encoded), one))
	}
	values := make([]T, len(encoded)/size)
	if _, err := binary.Decode(encoded, binary.LittleEndian, values); err != nil {
		panic(err)
	}
	return values
}
