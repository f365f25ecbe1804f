package timeseries

import "golang.org/x/sys/cpu"

// correlateVectors does the first windows with vector instructions, and returns how many.
func correlateVectors(dots, series, query []int32) (done int) {
	const atOnce = 32
	for ; cpu.X86.HasAVX2 && done+atOnce <= len(dots); done += atOnce {
		correlate32(&dots[done], &series[done], &query[0], len(query))
	}
	return done
}

//go:noescape
func correlate32(dots, series, query *int32, n int)
