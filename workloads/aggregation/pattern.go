package aggregation

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// A pattern says which bytes of which file each rank accesses.
type pattern struct {
	name         string
	file         string
	bytesPerRank []sim.Bytes
	bytesKey     string // the key that gave those
	segments     int
	particles    int
	layout       string
	imbalance    float64
	files        string
	offset       sim.Bytes
}

// haccVariables are the sizes of a particle's position, velocity, potential, id and mask.
var haccVariables = []sim.Bytes{4, 4, 4, 4, 4, 4, 4, 8, 2}

const (
	maxChunks     = 1 << 26
	maxTotalBytes = 1e17
	psetNodes     = 128 // on a machine without psets
)

func readPattern(keys *settings.Table) pattern {
	return pattern{
		name:         settings.Choice("pattern", "ior is plain blocks; hacc is particles of nine variables, 38 bytes in all; file needs `file`", "ior", "hacc", "file").Default("ior").Read(keys),
		file:         settings.Path("file", "CSV of rank,offset,bytes: your own pattern, with holes but no overlaps").Read(keys),
		bytesPerRank: settings.List(settings.Size("bytes_per_rank", "in each segment of ior: one size, or one for each rank")).Default([]sim.Bytes{sim.MiB}).Read(keys),
		segments:     settings.Int("segments", "how often the ranks' blocks repeat in ior").Default(1).AtLeast(1).AtMost(maxChunks).Read(keys),
		particles:    settings.Int("particles_per_rank", "for hacc").Default(25000).AtLeast(0).Read(keys),
		layout:       settings.Choice("layout", "for hacc: aos keeps a rank's data together, soa a variable's", "aos", "soa").Default("aos").Read(keys),
		imbalance:    readImbalance(keys),
		files:        readFiles(keys),
		bytesKey:     "bytes_per_rank",
		offset:       settings.Size("file_offset", "where the data starts in each file").Default(0).Read(keys),
	}
}

func readImbalance(keys *settings.Table) float64 {
	return settings.Number("imbalance", "each rank's amount is drawn within plus or minus this share").Default(0).AtLeast(0).AtMost(1).Read(keys)
}

func readFiles(keys *settings.Table) string {
	return settings.Choice("files", "one file, one for each pset (or 128 job nodes), or one for each rank", "shared", "per-pset", "per-rank").Default("shared").Read(keys)
}

// variables returns the bytes of each chunk for each unit of a rank's amount.
func (p pattern) variables() []sim.Bytes {
	if p.name == "hacc" {
		return haccVariables
	}
	return slices.Repeat([]sim.Bytes{1}, p.segments)
}

func (p pattern) nominalAmount(rank int) sim.Bytes {
	if p.name == "hacc" {
		return sim.Bytes(p.particles)
	}
	return p.bytesPerRank[rank%len(p.bytesPerRank)]
}

func (p pattern) sizeKey() string {
	if p.file != "" {
		return "file"
	} else if p.name == "hacc" {
		return "particles_per_rank"
	}
	return p.bytesKey
}

func (p pattern) check(keys *settings.Table, ranks int) {
	if p.file != "" {
		keys.Unused("with a file", "bytes_per_rank", "segments", "particles_per_rank", "layout", "imbalance")
		if p.name != "file" {
			keys.Unused("with a file", "pattern")
		}
		return
	}
	if p.name == "file" {
		keys.Reject("pattern", "needs the name of the file", `add file = "accesses.csv", a table of rank,offset,bytes`)
	} else if p.name == "hacc" {
		keys.Unused("with the hacc pattern", "bytes_per_rank", "segments")
	} else {
		keys.Unused("with the ior pattern", "particles_per_rank", "layout")
		if listed := len(p.bytesPerRank); listed > 1 && listed != ranks {
			keys.Reject("bytes_per_rank", fmt.Sprintf("lists %d sizes, and the job has %d ranks", listed, ranks),
				"give one size, or one for each rank; sizes to try belong under [sweep]")
		}
		if p.segments*ranks > maxChunks {
			keys.Reject("segments", fmt.Sprintf("makes %d chunks, and the limit is %d", p.segments*ranks, maxChunks), "use fewer, larger segments")
			return
		}
	}
	amount := 0.0
	for rank := range ranks {
		amount += float64(p.nominalAmount(rank))
	}
	if total := amount * float64(sum(p.variables())); total > maxTotalBytes {
		keys.Reject(p.sizeKey(), fmt.Sprintf("makes %.3g bytes in all, and the limit is %g", total, maxTotalBytes), "use less data")
	}
}

func sum(sizes []sim.Bytes) (total sim.Bytes) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// A layout is a pattern applied to a job.
type layout struct {
	files  []fileLayout
	fileOf []int32 // by world rank
	total  sim.Bytes
	// chunks returns what a world rank accesses, in the order of its calls.
	chunks func(rank int) []Chunk
}

type fileLayout struct {
	ranks   []int     // in the world, rising
	size    sim.Bytes // without holes
	covered coverage
	calls   int // of the rank that makes most
}

// assignFiles makes a layout whose files are still empty.
func (p pattern) assignFiles(on *platform.Platform) *layout {
	byKey := map[int][]int{}
	for rank := range on.Job.Ranks() {
		key, node := 0, on.Job.NodeOf(rank)
		if p.files == "per-rank" {
			key = rank
		} else if p.files == "per-pset" {
			var hasPsets bool
			if key, hasPsets = on.Storage.Pset(node); !hasPsets {
				place, _ := slices.BinarySearch(on.Job.Nodes(), node)
				key = place / psetNodes
			}
		}
		byKey[key] = append(byKey[key], rank)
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

// generate fills a layout with the ior or the hacc pattern.
func (p pattern) generate(l *layout, seed int64) {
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
	l.chunks = func(rank int) []Chunk {
		chunks, inFile := make([]Chunk, len(variables)), l.files[l.fileOf[rank]].size/unit
		var earlier sim.Bytes // bytes a unit in the variables so far
		for v, size := range variables {
			offset := inFile*earlier + before[rank]*size
			if rankMajor {
				offset = before[rank]*unit + amounts[rank]*earlier
			}
			chunks[v], earlier = Chunk{p.offset + offset, amounts[rank] * size}, earlier+size
		}
		return chunks
	}
}
