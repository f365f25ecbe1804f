//go:build !amd64

package prim

func correlateVectors(_, _, _ []int32) (done int) { return 0 }
