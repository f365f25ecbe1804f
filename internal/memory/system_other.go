//go:build !linux

package memory

import "hpcsim/sim"

// Resident returns the memory that the process holds now.
func Resident() sim.Bytes { return readUsage().mapped }

// Available returns 0, for not known.
func Available() sim.Bytes { return 0 }

type pages struct{}

func (*pages) reserve(sim.Bytes) {}
func (*pages) prepare(sim.Bytes) {}
