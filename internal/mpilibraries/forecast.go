package mpilibraries

import "hpcsim/sim"

// A Forecast says how a library would run a collective in software, for estimates of what its simulation costs.
type Forecast[Collective, Algorithm ~string] struct {
	Collective Collective
	Algorithm  Algorithm
	Variant    string // as a file of rules names it
	Ranks      int
	Size       sim.Bytes
	// Messages is roughly how many the call sends, and AtOnce how many of them may be on their way together.
	Messages, AtOnce float64
	// Dense says that it can run by node.
	Dense bool
	// Stages are the leaders' collective in a node-aware one, or the two halves of a reduce-bcast.
	Stages []Forecast[Collective, Algorithm]
}
