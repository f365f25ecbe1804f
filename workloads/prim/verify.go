package prim

import (
	"fmt"

	"hpcsim/workloads"
)

// expect fails the run unless a value from the DPUs is the reference's.
func expect[T comparable](s *session, what string, got, want T) {
	if got != want {
		s.host.Must(workloads.WrongAnswer("%s is %v, and the host's reference has %v", what, got, want))
	}
}

// expectAll compares an output with the reference, on all cores. DPUOf says where an element was computed.
func expectAll[T comparable](s *session, what string, got []T, dpuOf func(i int) int, want func(i int) T) {
	const mostPieces = 4096
	firstWrong := make([]int, min(len(got), mostPieces))
	s.each(len(firstWrong), func(piece int) {
		first, count := evenShare(len(got), len(firstWrong), piece)
		firstWrong[piece] = -1
		for i := first; i < first+count && firstWrong[piece] < 0; i++ {
			if got[i] != want(i) {
				firstWrong[piece] = i
			}
		}
	})
	for _, i := range firstWrong {
		if i >= 0 {
			expect(s, fmt.Sprintf("element %d of %s, from DPU %d,", i, what, dpuOf(i)), got[i], want(i))
		}
	}
}

// inSlicesOf is the dpuOf of an output that is split evenly.
func inSlicesOf(perDPU int) func(int) int { return func(i int) int { return i / perDPU } }
