// Package factors finds the sides that a grid of ranks can have.
package factors

import "slices"

// Divisors returns those of a number, in rising order.
func Divisors(number int) (all []int) {
	for low := 1; low <= number/low; low++ {
		if number%low == 0 {
			all = append(all, low, number/low)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
