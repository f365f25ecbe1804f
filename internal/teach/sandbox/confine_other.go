//go:build !linux && !darwin

package sandbox

import "hpcsim/sim"

// confine leaves the process to its own guards.
func confine(sim.Bytes) {}
