package sim

import (
	"hash/fnv"
	"math/rand/v2"

	//lint:ignore SA1019 Only its PCG source is used, at a pinned version, so that seeded results never change.
	exprand "golang.org/x/exp/rand"
)

// NewStream returns the random stream of one entity, such as a rank, for one
// purpose. Streams are independent, so a draw added in one place changes no other.
func NewStream(seed int64, purpose string, entity int) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	return rand.New(exprand.NewSource(mix(mix(mix(uint64(seed))^hash.Sum64()) ^ uint64(entity))))
}

// mix is the SplitMix64 step, which sends neighbouring inputs far apart.
func mix(z uint64) uint64 {
	z += 0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}
