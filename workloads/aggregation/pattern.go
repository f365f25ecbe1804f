package aggregation

import (
	"fmt"
	"slices"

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
		bytesPerRank: settings.List(settings.Size("bytes_per_rank", "ior: bytes of a rank in each segment; one size, or one for each rank")).Default([]sim.Bytes{sim.MiB}).Read(keys),
		segments:     settings.Int("segments", "ior: how often the ranks' blocks repeat").Default(1).AtLeast(1).AtMost(maxChunks).Read(keys),
		particles:    settings.Int("particles_per_rank", "hacc: particles on each rank").Default(25000).AtLeast(0).Read(keys),
		layout:       settings.Choice("layout", "hacc: aos keeps a rank's data together, soa a variable's", "aos", "soa").Default("aos").Read(keys),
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
		if p.files == "per-rank" {
			keys.Unused("with a file for each rank", "layout")
		}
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
