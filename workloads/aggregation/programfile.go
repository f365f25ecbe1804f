package aggregation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpcsim/machine"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/mpiio"
)

// A programLibrary is the MPI-IO of one run of a user's program. It carries only sizes, as the program moves its own bytes.
type programLibrary struct {
	keys     *programKeys
	platform *platform.Platform
	byHints  map[string]*fileSettings
	methods  map[method]bool // that collective calls have used
	// firstAggregators are the world ranks of those of the first call that had any, by partition.
	firstAggregators map[int]int
}

func (k *programKeys) Start(p *platform.Platform) mpiio.Library {
	return &programLibrary{keys: k, platform: p, byHints: map[string]*fileSettings{}, methods: map[method]bool{}}
}

func (l *programLibrary) Describe(result *workloads.Result) {
	var methods []string
	for _, used := range slices.Sorted(maps.Keys(l.methods)) {
		methods = append(methods, string(used))
	}
	// Check cannot know this, since a hint may choose the method.
	for _, key := range keysOfTAPIOCA {
		if _, given := l.keys.given[key]; given && l.keys.read.method == followHints && !l.methods[tapioca] {
			result.Notes = append(result.Notes, "workload.io."+key+" had no effect, since no call went through TAPIOCA; set workload.io.strategy")
		}
	}
	if methods != nil {
		workloads.SetDetail(result, "io_method", strings.Join(methods, " and "))
	}
	if ranks := make([]int, len(l.firstAggregators)); len(ranks) > 0 {
		for partition, rank := range l.firstAggregators {
			ranks[partition] = rank
		}
		workloads.SetDetail(result, "aggregator_ranks", ranks)
	}
}

type programFile struct {
	library *programLibrary
	comm    *mpi.Comm
	name    string
	*hintedFile
	handle *mpi.File // nil until the rank opens the file
	romio  map[storage.Direction]*collectiveFile

	// held are the writes that TAPIOCA has yet to hear of. A rank may hold none while others do.
	held    []Chunk
	holding bool

	tapiocaCalls int
}

// A hintedFile is what the ranks of a file share until its hints change.
type hintedFile struct {
	settings    *fileSettings
	aggregators int // ROMIO's for writing, once someone has asked
}

func (l *programLibrary) Open(c *mpi.Comm, name string, hints mpiio.Hints) mpiio.File {
	f := &programFile{library: l, comm: c, name: name, hintedFile: &hintedFile{settings: new(fileSettings)}}
	if f.SetHints(hints); !f.settings.deferredOpen {
		f.opened()
		f.barrier()
	}
	return f
}

func (f *programFile) note(text string) { f.comm.World().Network().Omit(text) }

func (f *programFile) barrier() { f.comm.Using(f.comm.TreeAlgorithm()).Barrier() }

func (f *programFile) opened() *mpi.File {
	if f.handle == nil {
		f.handle = mpi.OpenFile(f.comm, f.name)
	}
	return f.handle
}

// SetHints takes those of the first rank to call, since all must give the same.
func (f *programFile) SetHints(hints mpiio.Hints) {
	next := mpi.Shared(f.comm, func() *hintedFile {
		l, all := f.library, mpiio.Hints{}
		maps.Copy(all, f.settings.hints)
		maps.Copy(all, hints)
		text := fmt.Sprintf("%q", all)
		if l.byHints[text] == nil {
			l.byHints[text] = l.keys.settingsFor(all, l.platform, f.note)
		}
		if l.byHints[text] == f.settings {
			return f.hintedFile
		}
		return &hintedFile{settings: l.byHints[text]}
	})
	if next != f.hintedFile {
		f.Sync()
		f.hintedFile, f.romio = next, nil
	}
}

func (f *programFile) aggregatorCount() int {
	if f.aggregators == 0 {
		f.aggregators = len(f.settings.drivers[storage.Writing].placeAggregators(f.comm))
	}
	return f.aggregators
}

func chunksOf(extents []mpiio.Extent) coverage {
	chunks := make([]Chunk, len(extents))
	for i, extent := range extents {
		chunks[i] = Chunk(extent)
	}
	return inFileOrder(chunks)
}

func sizeOnly(chunk Chunk) storage.Data { return storage.SizeOnly(chunk.Size, chunk.Offset) }

func (f *programFile) Independent(direction storage.Direction, extents []mpiio.Extent) *mpi.Request {
	return f.independent(direction, chunksOf(extents))
}

// independent leaves only a contiguous access under way, as ROMIO does.
func (f *programFile) independent(direction storage.Direction, chunks coverage) *mpi.Request {
	if len(chunks) == 1 {
		return f.start(direction, chunks[0])
	}
	buffer := f.settings.sieveBuffer[direction]
	for len(chunks) > 0 {
		piece := chunks[0]
		if buffer > 0 {
			piece.Size = min(buffer, chunks[len(chunks)-1].end()-piece.Offset)
			if direction == storage.Writing {
				f.start(storage.Reading, piece).Wait()
			}
		}
		f.start(direction, piece).Wait()
		chunks = chunks.from(piece.end())
	}
	return nil
}

// from drops the bytes before an offset. It changes c.
func (c coverage) from(offset sim.Bytes) coverage {
	for len(c) > 0 && c[0].end() <= offset {
		c = c[1:]
	}
	if len(c) > 0 && c[0].Offset < offset {
		c[0] = Chunk{offset, c[0].end() - offset}
	}
	return c
}

func (f *programFile) start(direction storage.Direction, chunk Chunk) *mpi.Request {
	if direction == storage.Writing {
		return f.opened().IwriteAt(chunk.Offset, sizeOnly(chunk))
	}
	return &f.opened().IreadAt(chunk.Offset, chunk.Size).Request
}

func (f *programFile) Collective(direction storage.Direction, extents []mpiio.Extent) {
	chunks, s := chunksOf(extents), f.settings
	if s.method == tapioca && s.joinsCalls && direction == storage.Writing {
		f.note("collective writes returned at once, and TAPIOCA wrote them as one at the next sync, close or collective read")
		f.held, f.holding = append(f.held, chunks...), true
		return
	}
	f.Sync()
	aggregates, fixed := s.aggregates(direction)
	switch {
	case s.method == tapioca:
		f.throughTAPIOCA(direction, chunks)
	case aggregates || !fixed && f.interleaves(chunks):
		f.throughROMIO(direction, chunks)
	default:
		f.library.methods[independent] = true
		if request := f.independent(direction, chunks); request != nil {
			request.Wait()
		}
	}
}

// interleaves reports whether some rank's range begins before that of the rank before it ends.
func (f *programFile) interleaves(chunks coverage) bool {
	all := mpi.Allgather(f.comm, mpi.Sized[coverage]{Value: slices.Clone(chunks), Size: extentBytes})
	return mpi.Shared(f.comm, func() bool {
		var previousEnd sim.Bytes
		for rank := range all.Len() {
			if own := all.At(rank).Value; len(own) > 0 {
				if own[0].Offset < previousEnd {
					return true
				}
				previousEnd = own[len(own)-1].end()
			}
		}
		return false
	})
}

// checkEffort ends a run that would take days, which is nearly always one with a buffer size that lacks its unit.
func (f *programFile) checkEffort(chunks coverage, buffer sim.Bytes) {
	var bytes sim.Bytes
	for _, chunk := range chunks {
		bytes += chunk.Size
	}
	if float64(bytes/buffer)*float64(f.comm.Size()) > maxBlocks && bytes/buffer > maxBlocks>>10 {
		f.comm.Abort(fmt.Errorf("a collective call would move its %v through buffers of only %v; raise workload.io.buffer_size or the hint cb_buffer_size", bytes, buffer))
	}
}

func (f *programFile) throughROMIO(direction storage.Direction, chunks coverage) {
	d := f.settings.drivers[direction]
	f.checkEffort(chunks, d.windowSize())
	if f.romio[direction] == nil {
		f.openROMIO(d)
	}
	var data storage.Space
	if direction == storage.Writing {
		for _, chunk := range chunks {
			data.Write(chunk.Offset, sizeOnly(chunk))
		}
	}
	file := f.romio[direction]
	file.access(chunks, &data)
	if f.library.methods[mpiIO] = true; file.shared.together.replayed || file.shared.staggered.replayed {
		f.note(replayNote)
	}
}

func (f *programFile) openROMIO(d *driver) {
	file := openCollective(f.comm, f.name, d, f.handle)
	if f.romio == nil {
		f.romio = map[storage.Direction]*collectiveFile{}
	}
	if f.romio[d.direction] = file; f.handle == nil && file.file != nil {
		f.handle = file.file.From(machine.Buffer{})
	}
	if l := f.library; l.firstAggregators == nil {
		l.firstAggregators = map[int]int{}
		for domain, rank := range file.shared.ranks {
			l.firstAggregators[domain] = f.comm.WorldRank(rank)
		}
	}
	if len(file.shared.ranks) < min(d.aggregators, f.comm.Size()) {
		f.note(d.fewerAggregatorsNote())
	}
	if d.dealsStripes() && f.settings.buffersSet {
		f.note("the size of the buffers had no effect on MPI-IO's writes to Lustre, which take one stripe at a time")
	}
}

// A tapiocaCall is what the simulator knows of a call before TAPIOCA does.
type tapiocaCall struct {
	chunks      [][]Chunk // by rank
	aggregators map[int]int
}

func (f *programFile) throughTAPIOCA(direction storage.Direction, chunks coverage) {
	options := f.settings.options
	f.checkEffort(chunks, options.BufferSize)
	call := mpi.Shared(f.comm, func() *tapiocaCall { return &tapiocaCall{make([][]Chunk, f.comm.Size()), map[int]int{}} })
	call.chunks[f.comm.Rank()] = chunks
	f.comm.Align()
	if mpi.Shared(f.comm, func() bool { _, err := cover(call.chunks, 0); return err != nil }) {
		f.note("TAPIOCA cannot serve ranks that access the same bytes, so such calls went through ROMIO's collective buffering")
		f.throughROMIO(direction, chunks)
		return
	}
	if f.tapiocaCalls++; f.tapiocaCalls == 2 {
		f.note("TAPIOCA saw one call at a time, and held its elections for each; workload.io.join_calls declares a program's writes at once, as TAPIOCA's own interface does")
	}
	file := declare(f.comm, f.name, direction, chunks, options, f.handle)
	for _, chunk := range chunks {
		if direction == storage.Writing {
			file.Write(sizeOnly(chunk))
		} else {
			file.Read()
		}
	}
	fencingOn.Run(file)
	f.handle, file.handle = file.handle, nil // it stays open for the next call
	for _, duty := range file.Close().Duties {
		call.aggregators[duty.Partition] = f.comm.WorldRank(f.comm.Rank())
		if f.library.methods[tapioca] = true; f.library.firstAggregators == nil {
			f.library.firstAggregators = call.aggregators
		}
	}
	if file.plan.partitions > 0 && file.plan.partitions < options.Aggregators {
		f.note("a call had fewer blocks than the aggregators asked for, so TAPIOCA used one for each block")
	}
}

func (f *programFile) Sync() {
	if chunks := inFileOrder(f.held); f.holding {
		f.held, f.holding = nil, false
		f.throughTAPIOCA(storage.Writing, chunks)
	}
}

func (f *programFile) Close() {
	if f.Sync(); f.handle != nil {
		f.handle.Close()
	}
	f.barrier()
}
