package aggregation

import (
	"iter"
	"maps"
	"math"
	"slices"

	"hpcsim/machine/platform"
	"hpcsim/sim"
)

// A layout is a pattern applied to a job.
type layout struct {
	files  []fileLayout
	fileOf []int32 // by world rank
	total  sim.Bytes
	// accesses returns the chunks of a world rank in the order of its calls, and how many of them each call
	// holds, which may be none. If those counts are nil, each chunk is a call.
	accesses func(rank int) (chunks []Chunk, counts []int)
	// notes say how the layout differs from the user's file.
	notes []string
}

func (l *layout) chunks(rank int) []Chunk {
	chunks, _ := l.accesses(rank)
	return chunks
}

// callsOf returns the chunks of each of a rank's calls.
func (l *layout) callsOf(rank int) iter.Seq[[]Chunk] {
	chunks, counts := l.accesses(rank)
	if counts == nil {
		return slices.Chunk(chunks, 1)
	}
	return func(yield func([]Chunk) bool) {
		rest := chunks
		for _, count := range counts {
			if !yield(rest[:count:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

type fileLayout struct {
	ranks   []int     // in the world, rising
	size    sim.Bytes // without holes
	covered coverage
	calls   int // of the rank that makes most
	chunks  int // about how many all ranks have, if that is more than one for each call
}

// assignFiles makes a layout whose files are still empty.
func (p pattern) assignFiles(on *platform.Platform) *layout {
	byKey := map[int][]int{}
	for first, end := 0, 0; first < on.Job.Ranks(); first = end {
		key, node := 0, on.Job.NodeOf(first)
		if end++; p.files == "per-rank" {
			byKey[first] = []int{first}
			continue
		} else if p.files == "per-pset" {
			var hasPsets bool
			if key, hasPsets = on.Storage.Pset(node); !hasPsets {
				place, _ := slices.BinarySearch(on.Job.Nodes(), node)
				key = place / psetNodes
			}
		}
		ranks := append(byKey[key], first)
		for ; end < on.Job.Ranks() && on.Job.NodeOf(end) == node; end++ {
			ranks = append(ranks, end)
		}
		byKey[key] = ranks
	}
	l := &layout{fileOf: make([]int32, on.Job.Ranks())}
	for file, key := range slices.Sorted(maps.Keys(byKey)) {
		l.files = append(l.files, fileLayout{ranks: byKey[key]})
		for _, rank := range byKey[key] {
			l.fileOf[rank] = int32(file)
		}
	}
	return l
}

// generate fills a layout with one of the built-in patterns.
func (p pattern) generate(l *layout, seed int64) {
	if p.isStrided() {
		p.generateSubarrays(l)
		return
	}
	variables := p.variables()
	unit := sum(variables)
	amounts, before := make([]sim.Bytes, len(l.fileOf)), make([]sim.Bytes, len(l.fileOf))
	for i := range l.files {
		var inFile sim.Bytes
		for _, rank := range l.files[i].ranks {
			if amounts[rank] = p.nominalAmount(rank); p.imbalance > 0 {
				swing := p.imbalance * (2*sim.NewStream(seed, "imbalance", rank).Float64() - 1)
				amounts[rank] += sim.Bytes(math.Round(swing * float64(amounts[rank])))
			}
			before[rank], inFile = inFile, inFile+amounts[rank]
		}
		file := &l.files[i]
		file.size, file.covered, file.calls = inFile*unit, coalesce([]Chunk{{p.offset, inFile * unit}}), len(variables)
		l.total += inFile * unit
	}
	rankMajor := p.name == "hacc" && p.layout == "aos"
	l.accesses = func(rank int) ([]Chunk, []int) {
		chunks, inFile := make([]Chunk, len(variables)), l.files[l.fileOf[rank]].size/unit
		var earlier sim.Bytes // bytes a unit in the variables so far
		for v, size := range variables {
			offset := inFile*earlier + before[rank]*size
			if rankMajor {
				offset = before[rank]*unit + amounts[rank]*earlier
			}
			chunks[v], earlier = Chunk{p.offset + offset, amounts[rank] * size}, earlier+size
		}
		return chunks, nil
	}
	if p.transferSize > 0 {
		l.cutIntoTransfers(p.transferSize, func(rank int) sim.Bytes { return amounts[rank] * unit })
	}
}
