package prim

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"hpcsim/machine/pim"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// heapUse is the WRAM heap that a kernel takes, in bytes.
type heapUse struct{ perTasklet, shared int }

// A sum is a number of bytes with the arithmetic that gives it.
type sum []term

type term struct {
	count, size int
	what        string
}

func (s sum) total() (bytes int) {
	for _, t := range s {
		bytes += t.count * t.size
	}
	return bytes
}

func (s sum) String() string {
	var terms []string
	for _, t := range s {
		if t.count == 1 && t.size > 0 {
			terms = append(terms, fmt.Sprintf("%d B of %s", t.size, t.what))
		} else if t.count*t.size > 0 {
			terms = append(terms, fmt.Sprintf("%d × %d B of %s", t.count, t.size, t.what))
		}
	}
	return fmt.Sprintf("%s = %d B", strings.Join(terms, " + "), s.total())
}

func (o *options) wram(c *pim.Config) sum {
	program, heap := o.program(o)
	return sum{{o.tasklets, heap.perTasklet, "buffers"}, {o.tasklets, int(c.StackSize), "stack"}, {1, heap.shared + program.StaticWRAM(), "shared variables"}}
}

func (o *options) unsuited() string {
	if o.suits == nil {
		return ""
	}
	return o.suits(o)
}

// checkFit refuses what a DPU cannot hold, and finds the nearest settings that it can.
func (o *options) checkFit(keys *settings.Table, c *pim.Config) {
	fitsWRAM := func(trial *options) bool { return trial.unsuited() == "" && trial.wram(c).total() <= int(c.WRAM) }
	fitsMRAM := func(trial *options) bool { return trial.mram(trial).total() <= int(c.MRAM) }
	table, programKey := "machine.", "benchmark"
	if o.hosts > 0 {
		table, programKey = "machine.pim.", "kind"
	}
	if complaint := o.unsuited(); complaint != "" {
		// A query file comes first, since query_length is ignored beside it.
		keys.Reject(keys.FirstGiven("block_size", "query", "query_length"), complaint, o.nearest(fitsWRAM, `change the query, or use variant = "corrected"`, knob{"block_size", 8}))
	} else if !fitsWRAM(o) {
		knobs := []knob{{"tasklets", 1}, {"block_size", 8}, {"bins", 1}, {"tile_length", 2}, {"tile_rows", 1}}
		need := o.wram(c)
		keys.Reject(keys.FirstGiven("tasklets", "block_size", "bins", "tile_length", "tile_rows", "tile_cols", "benchmark"),
			fmt.Sprintf("does not fit the WRAM: %s needs %v, and a DPU has %d B", o.name, need, c.WRAM),
			o.nearest(fitsWRAM, larger(table+"wram", need.total(), pim.MaxWRAM), knobs...))
	} else if program, _ := o.program(o); program.CodeSize > c.IRAM {
		keys.Reject(programKey, fmt.Sprintf("does not fit the IRAM: %s has %d B of code, and a DPU %d B", o.name, program.CodeSize, c.IRAM), fmt.Sprintf("set %siram = %d", table, program.CodeSize))
	} else if !fitsMRAM(o) {
		knobs := []knob{{"dpus", c.DPUsEach(max(o.hostsPerNode, 1))}, {"elements", 1}, {"rows", 1}, {"cols", 1}, {"block_length", 1}}
		need := o.mram(o)
		keys.Reject(keys.FirstGiven("series", "matrix", "elements", "rows", "cols", "queries", "block_length", "dpus", "benchmark"),
			fmt.Sprintf("does not fit the MRAM: a DPU of %s needs %v, and has %d B", o.name, need, c.MRAM),
			o.nearest(fitsMRAM, larger(table+"mram", need.total(), pim.MaxMRAM), knobs...))
	}
}

// larger suggests a memory of some size, if the model allows one.
func larger(key string, size int, most sim.Bytes) string {
	if size > int(most) {
		return "lower several keys together"
	}
	return fmt.Sprintf("%s = %d", key, roundUp(size, 8))
}

// A knob is a key that may be turned as far as a bound to make a run fit.
type knob struct {
	key   string
	bound int
}

// nearest lists, for each knob that helps on its own, the value closest to the present one that fits.
func (o *options) nearest(fits func(*options) bool, otherwise string, knobs ...knob) string {
	var remedies []string
	for _, k := range knobs {
		trial := *o
		if field := trial.field(k.key); field != nil && k.turn(field, func() bool { return trial.isValid() && fits(&trial) }) {
			remedies = append(remedies, fmt.Sprintf("%s = %d", k.key, *field))
		}
	}
	if remedies == nil {
		return "no one key of the workload makes it fit; " + otherwise
	}
	return "the nearest that fits is " + strings.Join(remedies, ", or ") + "; or " + otherwise
}

func (o *options) isValid() bool {
	return o.blockSize&(o.blockSize-1) == 0 && o.tileLength%2 == 0 && o.blockLength%max(o.tileLength, 1) == 0
}

// turn sets a value to the first on the way to the bound that fits, and reports whether there is one.
func (k knob) turn(value *int, fits func() bool) bool {
	from, direction := *value, cmp.Compare(k.bound, *value)
	count := (k.bound-from)*direction + 1
	fitsAt := func(i int) bool {
		*value = from + direction*i
		return fits()
	}
	// Sizes need less memory the further they are turned, so those can be bisected.
	if slices.Contains([]string{"elements", "rows", "cols"}, k.key) {
		i := sort.Search(count, fitsAt)
		return i < count && fitsAt(i)
	}
	for i := range count {
		if fitsAt(i) {
			return true
		}
	}
	return false
}

// field returns the option of a key, or nil if it does not set the size of this run.
func (o *options) field(key string) *int {
	fromFile := o.matrix != nil || o.series.values != nil
	shaped := slices.Contains(o.keys, "rows")
	switch key {
	case "dpus":
		return &o.dpus
	case "tasklets":
		return &o.tasklets
	case "elements":
		if fromFile || shaped || o.name == "nw" {
			return nil
		}
		return &o.elements
	}
	if !slices.Contains(o.keys, key) || o.matrix != nil && key != "block_size" {
		return nil
	}
	return map[string]*int{
		"block_size": &o.blockSize, "bins": &o.bins, "rows": &o.rows, "cols": &o.cols,
		"tile_length": &o.tileLength, "tile_rows": &o.tileRows, "block_length": &o.blockLength,
	}[key]
}
