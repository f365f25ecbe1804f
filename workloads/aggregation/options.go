package aggregation

import (
	"cmp"
	"fmt"
	"strings"

	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/workloads/internal/shared"
)

// Options steer the library. Every rank must give the same. A zero field takes TAPIOCA's default.
type Options struct {
	// Aggregators is their number for the file, 8 by default. No more are used than the file has blocks.
	Aggregators int
	// BufferSize is that of each of an aggregator's two buffers, 16 MiB by default.
	BufferSize sim.Bytes
	// Offset is where the aggregated data starts in the file, after any header.
	Offset   sim.Bytes
	Strategy Strategy
	Variant  Variant
	Weights  Weights
	Domains  Domains
	// Tier names the memory tier of the buffers. If it is empty, the strategy picks, or else the first that fits is used.
	Tier string
	// SplitElections builds each election's communicator by a split of all the ranks, not from a group.
	SplitElections bool
	// NoPipelining makes each round's I/O end before the next round begins.
	NoPipelining bool
}

// A Variant is a version of the elections. Hangs, crashes and lost data are repaired in both.
type Variant string

// The variants.
const (
	Original  Variant = "original"  // the published code's arithmetic
	Corrected Variant = "corrected" // with its defects repaired
)

// Weights say what latency and bandwidth the elections reckon with.
type Weights string

// The weights.
const (
	// Published are TAPIOCA's constants. Its 30 ms a hop is about a million times
	// a real hop, so distance outweighs volume.
	Published Weights = "published"
	// Physical are the simulated machine's own.
	Physical Weights = "physical"
)

// Domains say which blocks of the file a partition gets.
type Domains string

// The kinds of file domain.
const (
	RoundRobin Domains = "round-robin"
	Contiguous Domains = "contiguous"
)

const buffersEach = 2

func (o Options) withDefaults() Options {
	o.Aggregators, o.BufferSize = cmp.Or(o.Aggregators, shared.DefaultAggregators), cmp.Or(o.BufferSize, shared.DefaultBufferSize)
	o.Variant, o.Weights, o.Domains = cmp.Or(o.Variant, Original), cmp.Or(o.Weights, Published), cmp.Or(o.Domains, RoundRobin)
	if o.Strategy == nil {
		o.Strategy = shortestPath{}
	}
	return o
}

func (o Options) validate() error {
	switch {
	case o.Aggregators < 0 || o.BufferSize < 0 || o.Offset < 0:
		return fmt.Errorf("the aggregators (%d), the buffer size (%d) and the offset (%d) cannot be negative", o.Aggregators, o.BufferSize, o.Offset)
	case o.BufferSize > maxTotalBytes:
		return fmt.Errorf("the buffer size (%d) is above the limit of %g", o.BufferSize, maxTotalBytes)
	case o.Variant != Original && o.Variant != Corrected:
		return fmt.Errorf("there is no variant %q", o.Variant)
	case o.Weights != Published && o.Weights != Physical:
		return fmt.Errorf("there are no weights %q", o.Weights)
	case o.Domains != RoundRobin && o.Domains != Contiguous:
		return fmt.Errorf("there are no domains %q", o.Domains)
	}
	return nil
}

// usableTiers returns the indexes of the tiers that may hold an aggregator's buffers. A machine may list none.
func usableTiers(tiers []machine.Tier, forced string, needed sim.Bytes) (usable []int, err error) {
	allowed := func(tier machine.Tier) bool { return forced == "" || strings.EqualFold(tier.Name, forced) }
	for i, tier := range tiers {
		if allowed(tier) && tier.Holds(needed) {
			usable = append(usable, i)
		}
	}
	if usable != nil || tiers == nil && forced == "" {
		return usable, nil
	}
	var capacities []string
	for _, tier := range tiers {
		if allowed(tier) {
			capacities = append(capacities, fmt.Sprintf("%s holds %v", tier.Name, tier.Capacity))
		}
	}
	if capacities == nil {
		return nil, fmt.Errorf("the machine has no memory tier %q", forced)
	}
	return nil, fmt.Errorf("an aggregator's buffers need %v, and %s", needed, strings.Join(capacities, ", "))
}
