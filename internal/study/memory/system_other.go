//go:build !linux

package memory

import "hpcsim/sim"

// resident returns the memory that the process holds now.
func resident() sim.Bytes { return readUsage().mapped }

// Available returns 0, for not known.
func Available() sim.Bytes { return 0 }

type pages struct{}

func (*pages) reserve(sim.Bytes) {}
func (*pages) prepare(sim.Bytes) {}
