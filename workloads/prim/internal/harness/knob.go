package harness

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// A Knob is a key that may be turned as far as a bound to make a run fit.
type Knob struct {
	Key   string
	Value *int
	Bound int
	// Valid, if not nil, says whether the key may have its present value.
	Valid func() bool
	// Monotonic says that every value beyond one that fits does too, so the nearest can be bisected.
	Monotonic bool
}

// SizeKnob returns the knob of a size of the input.
func SizeKnob(key string, value *int) Knob {
	return Knob{Key: key, Value: value, Bound: 1, Monotonic: true}
}

func (s Setup) blockSizeKnob() Knob {
	return Knob{Key: "block_size", Value: &s.BlockSize, Bound: 8, Valid: func() bool { return s.BlockSize&(s.BlockSize-1) == 0 }}
}

func (s Setup) wramKnobs() []Knob {
	knobs := []Knob{{Key: "tasklets", Value: &s.Tasklets, Bound: 1}}
	if slices.Contains(s.Keys, "block_size") {
		knobs = append(knobs, s.blockSizeKnob())
	}
	return append(knobs, s.WRAMKnobs...)
}

func (s Setup) mramKnobs(site Site) []Knob {
	knobs := []Knob{{Key: "dpus", Value: &s.DPUs, Bound: site.DPUsEach(site.HostsPerNode)}}
	if s.MRAMKnobs == nil {
		return append(knobs, SizeKnob("elements", &s.Elements))
	}
	return append(knobs, s.MRAMKnobs()...)
}

// nearest lists, for each knob that helps on its own, the value closest to the present one that fits.
func nearest(fits func() bool, otherwise string, knobs ...Knob) string {
	var remedies []string
	for _, k := range knobs {
		if value, ok := k.firstThatFits(fits); ok {
			remedies = append(remedies, fmt.Sprintf("%s = %d", k.Key, value))
		}
	}
	if remedies == nil {
		return "no one key of the workload makes it fit; " + otherwise
	}
	return "the nearest that fits is " + strings.Join(remedies, ", or ") + "; or " + otherwise
}

// firstThatFits tries the values on the way to the bound, and leaves the knob as it was.
func (k Knob) firstThatFits(fits func() bool) (value int, ok bool) {
	from, direction := *k.Value, cmp.Compare(k.Bound, *k.Value)
	defer func() { *k.Value = from }()
	fitsAt := func(i int) bool {
		*k.Value = from + direction*i
		return (k.Valid == nil || k.Valid()) && fits()
	}
	i, count := 0, (k.Bound-from)*direction+1
	if k.Monotonic {
		i = sort.Search(count, fitsAt)
	} else {
		for i < count && !fitsAt(i) {
			i++
		}
	}
	return from + direction*i, i < count
}
