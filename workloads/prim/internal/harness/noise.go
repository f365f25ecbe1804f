package harness

import (
	"hpcsim/internal/base/splitmix"
	"hpcsim/sim"
)

// A Noise is random values that can be drawn in any order, so that no input has to be stored.
type Noise uint64

// Noise returns the values that the seed gives for a purpose.
func (o *Options) Noise(purpose string, entity int) Noise {
	return Noise(sim.NewStream(o.Seed, purpose, entity).Uint64())
}

// At returns the i-th value.
func (n Noise) At(i int) uint64 { return splitmix.Mix(uint64(n) + uint64(i)*splitmix.Gamma) }

// Below returns the i-th value, from 0 to bound-1.
func (n Noise) Below(bound uint32, i int) uint32 { return uint32(n.At(i) >> 32 * uint64(bound) >> 32) }
