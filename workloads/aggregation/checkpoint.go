package aggregation

import (
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Checkpoint is the aggregation workload with one block for each rank, for use in other workloads.
type Checkpoint struct {
	// Size is the bytes of each rank. It may be changed until Check.
	Size     sim.Bytes
	workload *workload
}

// ReadCheckpoint reads the key size, and those of the aggregation workload that say how it is written.
func ReadCheckpoint(keys *settings.Table, extra ...Strategy) *Checkpoint {
	size := settings.Size("size", "bytes of each rank, before any scaling").Default(sim.MiB).Read(keys)
	return &Checkpoint{size, readWorkload(keys, append(Strategies(), extra...), func(keys *settings.Table) pattern {
		return pattern{name: "ior", bytesKey: "size", segments: 1, imbalance: readImbalance(keys), files: readFiles(keys)}
	})}
}

// Check rejects settings that do not suit each other or the platform. It must come before the other methods.
func (k *Checkpoint) Check(keys *settings.Table, p *platform.Platform) {
	k.workload.pattern.bytesPerRank = []sim.Bytes{k.Size}
	k.workload.Check(keys, p)
}

// Bytes returns the data of all ranks.
func (k *Checkpoint) Bytes() sim.Bytes { return k.workload.layout.total }

// Memory estimates that of a job that takes count checkpoints. The world keeps the communicators and files of each.
func (k *Checkpoint) Memory(p *platform.Platform, count int) sim.Bytes {
	const perRank, perFile, perAggregator, most = 16, 2000, 300, 1e17
	w, ranks := k.workload, p.Job.Ranks()
	kept := perRank*ranks + perFile*len(w.layout.files) + perAggregator*min(ranks, len(w.layout.files)*w.options.Aggregators)
	return w.memoryWithStacks(p) + sim.Bytes(min(float64(kept)*float64(count), most))
}

// PacketHops estimates the packet model's work for one checkpoint.
func (k *Checkpoint) PacketHops(p *platform.Platform) float64 { return k.workload.PacketHops(p) }

// Checkpoints are the repeats of a Checkpoint on one world. Each has new files.
type Checkpoints struct {
	workload *workload
	name     string
	count    int
	open     map[int]*openCheckpoint // by number
	first    *run
}

type openCheckpoint struct {
	*run
	done int // ranks
}

// Repeat prepares count checkpoints, under a name that no others on their world have.
func (k *Checkpoint) Repeat(name string, count int) *Checkpoints {
	return &Checkpoints{workload: k.workload, name: name, count: count, open: map[int]*openCheckpoint{}}
}

// Run does a rank's part of the checkpoint of that number, from 0. The last rank to finish checks the files, and a fault ends the run.
func (s *Checkpoints) Run(c *mpi.Comm, number int) {
	current := s.open[number]
	if current == nil {
		current = s.begin(c.World(), number)
	}
	current.rank(c)
	if current.done++; current.done == c.Size() {
		s.end(c, number)
	}
}

func (s *Checkpoints) begin(world *mpi.World, number int) *openCheckpoint {
	data := newContent(s.workload.layout, s.workload.method)
	data.prefix, data.real = fmt.Sprint(s.name, "/", number, "/"), data.total <= realBytesLimit/sim.Bytes(s.count)
	s.open[number] = &openCheckpoint{run: s.workload.start(world, data)}
	if number == 0 {
		s.first = s.open[number].run
	}
	return s.open[number]
}

func (s *Checkpoints) end(c *mpi.Comm, number int) {
	r := s.open[number]
	if err := r.verify(); err != nil {
		c.Abort(err)
	}
	for file := range r.layout.files {
		r.world.Storage().Open(r.content.fileName(file)).Content = storage.Space{}
	}
	delete(s.open, number)
}

// Notes returns what a reader should know about the checkpoints, once they have run.
func (s *Checkpoints) Notes() []string {
	result := workloads.NewResult(0, "")
	if r := s.first; r != nil {
		r.noteMisalignment(result)
		r.describeAggregators(result)
		r.describeDriver(result)
		r.noteOverfullNodes(result)
	}
	return result.Notes
}
