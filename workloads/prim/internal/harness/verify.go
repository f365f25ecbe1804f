package harness

import (
	"fmt"

	"hpcsim/workloads"
)

// Expect fails the run unless a value from the DPUs is the reference's.
func Expect[T comparable](s *Session, what string, got, want T) {
	if got != want {
		s.Host.Must(workloads.WrongAnswer("%s is %v, and the host's reference has %v", what, got, want))
	}
}

// ExpectAll compares an output with the reference, on all cores. DPUOf says where an element was computed.
func ExpectAll[T comparable](s *Session, what string, got []T, dpuOf func(i int) int, want func(i int) T) {
	const mostPieces = 4096
	firstWrong := make([]int, min(len(got), mostPieces))
	s.Each(len(firstWrong), func(piece int) {
		first, count := EvenShare(len(got), len(firstWrong), piece)
		firstWrong[piece] = -1
		for i := first; i < first+count && firstWrong[piece] < 0; i++ {
			if got[i] != want(i) {
				firstWrong[piece] = i
			}
		}
	})
	for _, i := range firstWrong {
		if i >= 0 {
			Expect(s, fmt.Sprintf("element %d of %s, from DPU %d,", i, what, dpuOf(i)), got[i], want(i))
		}
	}
}

// InSlicesOf is the dpuOf of an output that is split evenly.
func InSlicesOf(perDPU int) func(int) int { return func(i int) int { return i / perDPU } }
