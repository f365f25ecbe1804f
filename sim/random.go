package sim

import (
	"hash/fnv"
	"math/rand/v2"

	//lint:ignore SA1019 Only its PCG source is used, at a pinned version, so that seeded results never change.
	exprand "golang.org/x/exp/rand"

	"hpcsim/internal/base/splitmix"
)

// NewStream returns the random stream of one entity, such as a rank, for one
// purpose. Streams are independent, so a draw added in one place changes no other.
func NewStream(seed int64, purpose string, entity int) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	return rand.New(exprand.NewSource(mix(mix(mix(uint64(seed))^hash.Sum64()) ^ uint64(entity))))
}

func mix(z uint64) uint64 { return splitmix.Mix(z + splitmix.Gamma) }
