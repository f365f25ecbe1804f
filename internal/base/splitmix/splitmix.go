// Package splitmix holds the SplitMix64 hash, for values that must be drawn in any order without being stored.
package splitmix

// Gamma is the step between the inputs of neighbouring draws.
const Gamma = 0x9E3779B97F4A7C15

// Mix sends neighbouring inputs far apart.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}
