package mpi

import (
	"fmt"
	"math"
	"slices"

	"hpcsim/internal/base/factors"
)

// DimsCreate returns the dims of a grid with a number of ranks. It keeps those that are given, and
// fills in the zeros, the longest first, so that the longest and the shortest differ least.
func DimsCreate(ranks int, dims []int) []int {
	if ranks < 1 {
		panic(fmt.Sprintf("mpi: a grid cannot have %d ranks", ranks))
	}
	left, free := ranks, 0
	for _, length := range dims {
		if length == 0 {
			free++
		} else if length > 0 && left%length == 0 {
			left /= length
		} else {
			left = 0
		}
	}
	if left == 0 || free == 0 && left != 1 {
		panic(fmt.Sprintf("mpi: no grid of %d ranks has the dims %v, where 0 stands for any length", ranks, dims))
	}
	filled, factors := slices.Clone(dims), evenFactors(left, free)
	for dim, length := range filled {
		if length == 0 {
			filled[dim], factors = factors[0], factors[1:]
		}
	}
	return filled
}

// evenFactors returns the count factors of a number, in falling order, whose first and last differ
// least. Among equals it takes those that begin lowest.
func evenFactors(number, count int) (best []int) {
	if count == 0 {
		return nil
	}
	candidates, leastSpread := factors.Divisors(number), math.MaxInt
	var extend func(chosen []int, left int)
	extend = func(chosen []int, left int) {
		if len(chosen) == count {
			if left == 1 {
				best, leastSpread = slices.Clone(chosen), chosen[0]-chosen[count-1]
			}
			return
		}
		// The next factor is at least the mean of those to come, and the last at most that. The margin is for rounding.
		mean := int(math.Pow(float64(left), 1/float64(count-len(chosen))) * (1 + 1e-9))
		start, _ := slices.BinarySearch(candidates, mean)
		for _, factor := range candidates[start:] {
			longer := append(chosen, factor)
			if factor > longer[max(len(chosen)-1, 0)] || longer[0]-mean >= leastSpread {
				return
			} else if left%factor == 0 {
				extend(longer, left/factor)
			}
		}
	}
	extend(make([]int, 0, count), number)
	return best
}
