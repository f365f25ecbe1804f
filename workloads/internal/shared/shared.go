// Package shared holds the keys and constants that several workloads have in common.
package shared

import (
	"cmp"

	"hpcsim/internal/base/names"
	"hpcsim/machine"
	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// Defaults of TAPIOCA.
const (
	DefaultAggregators = 8
	DefaultBufferSize  = 16 * sim.MiB
)

// Aggregators declares their number.
func Aggregators(help string) settings.Key[int] {
	return settings.Int("aggregators", help).Default(DefaultAggregators).AtLeast(1).AtMost(1 << 20)
}

// BufferSize declares that of an aggregator.
func BufferSize() settings.Key[sim.Bytes] {
	return settings.Size("buffer_size", "bytes in each of an aggregator's buffers").Default(DefaultBufferSize).AtLeast(1)
}

// ReadStrategy reads the name of a placement. The first is the default.
func ReadStrategy[S interface{ Name() string }](keys *settings.Table, strategies []S) S {
	var offered []string
	byName := map[string]S{}
	for _, strategy := range names.LastOfEach(strategies, S.Name) {
		offered, byName[strategy.Name()] = append(offered, strategy.Name()), strategy
	}
	return byName[settings.Choice("strategy", "how aggregators are placed", offered...).Default(offered[0]).Read(keys)]
}

// ReadFanOut reads that of a tree, or returns 0.
func ReadFanOut(keys *settings.Table) int {
	return settings.Int("fanout", "most children of a process of the tree, ranks included; by default the fewest levels with 64 or less").AtLeast(2).Read(keys)
}

// TreeOver returns the tree of a fan-out, or of the usual one for 0. It returns nil if there is a problem.
func TreeOver(keys *settings.Table, fanOut, ranks int) *overlay.Tree {
	tree, err := overlay.FanOut(min(cmp.Or(fanOut, overlay.UsualFanOut(ranks)), machine.MaxRanks), ranks)
	if err != nil {
		keys.Reject("fanout", "is too small: "+err.Error(), "raise it")
		return nil
	}
	return tree
}

// PacketHeader is assumed, for each packet of a tree.
const PacketHeader sim.Bytes = 48

// TreeCosts makes the processes of a tree pay what the machine's MPI does, which is assumed.
func TreeCosts(p *platform.Platform, header sim.Bytes) overlay.Costs {
	return overlay.Costs{SendOverhead: p.MPI.SendOverhead, ReceiveOverhead: p.MPI.ReceiveOverhead, CombineBandwidth: p.MPI.ReduceBandwidth, Header: header}
}
