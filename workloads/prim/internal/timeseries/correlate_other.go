//go:build !amd64

package timeseries

func correlateVectors(_, _, _ []int32) (done int) { return 0 }
