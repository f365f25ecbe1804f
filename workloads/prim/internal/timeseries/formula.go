package timeseries

import "math"

type variant string

const (
	// original keeps PrIM's arithmetic: truncated means, and a root mean square in place of the deviation.
	original variant = "original"
	// corrected examines every window, with true statistics in fixed point.
	corrected variant = "corrected"

	// correctedKernel is the kernel number in the arguments.
	correctedKernel = 1
	// fractionBits are those of a corrected distance, which is 1 − correlation.
	fractionBits = 29
)

// A formula turns a window's dot product with the query into its distance.
type formula struct {
	variant                      variant
	m, queryMean, queryDeviation int32
	// shift is the bits of fraction in a corrected covariance.
	shift int
}

// Arguments returns PrIM's record of seven words.
func (f *formula) Arguments(padded, slice int) []int {
	if f.variant == corrected {
		return []int{padded, int(f.m), 0, f.shift, slice, 0, correctedKernel}
	}
	return []int{padded, int(f.m), int(f.queryMean), int(f.queryDeviation), slice, 0, 0}
}

// distance returns that of noMatch for a flat window, which has none.
//
// In the corrected variant the host has multiplied a window's mean and deviation by m, by the
// query's and by 2^shift. The dot product and the mean may wrap, since only their difference counts.
func (f *formula) distance(dot, mean, deviation int32) int32 {
	if f.variant == original {
		if divisor := deviation * f.queryDeviation; divisor != 0 {
			return 2 * (f.m - (dot-f.m*mean*f.queryMean)/divisor)
		}
		return NoMatch.Distance
	}
	const rounding = 1
	gap := int64(deviation) - int64(dot<<f.shift-mean)
	if deviation == 0 {
		return NoMatch.Distance
	} else if gap <= rounding {
		return 0
	}
	return int32(min(gap<<fractionBits/int64(deviation), 2<<fractionBits))
}

// plainDistance converts a distance to a squared Euclidean one.
func (f *formula) plainDistance(distance int32) float64 {
	if f.variant == original {
		return float64(distance)
	}
	return 2 * float64(f.m) * math.Ldexp(float64(distance), -fractionBits)
}
