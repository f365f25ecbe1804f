package skeleton

import (
	"fmt"
	"math"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A scaling turns what each rank has in a job of baseRanks into what it has in one of ranks.
type scaling struct {
	strong           bool
	baseRanks, ranks int
}

// share is a rank's part of the problem, against its part in the base job.
func (s scaling) share() float64 {
	if s.strong {
		return float64(s.baseRanks) / float64(s.ranks)
	}
	return 1
}

// problemSize is that of the whole job, against that of the base job.
func (s scaling) problemSize() float64 {
	if s.strong {
		return 1
	}
	return float64(s.ranks) / float64(s.baseRanks)
}

const maxSize = 1e6 * sim.GB

// scaleSize multiplies the key size to the nearest byte, but never down to nothing.
func scaleSize(keys *settings.Table, size sim.Bytes, factor float64, most sim.Bytes) sim.Bytes {
	scaled := math.Round(float64(size) * factor)
	if scaled > float64(most) {
		keys.Reject("size", fmt.Sprintf("becomes %.3g bytes in a job of this size, and the limit is %v", scaled, most), "use less data, more ranks or a smaller base_ranks")
		return most
	}
	return max(sim.Bytes(scaled), min(size, 1))
}
