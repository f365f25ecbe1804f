package search

import (
	"context"

	"hpcsim/machine/mpi"
	"hpcsim/machine/overlay"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
	"hpcsim/workloads/internal/shared"
	"hpcsim/workloads/prim/internal/harness"
	"hpcsim/workloads/prim/internal/timeseries"
)

const seriesFile = "series"

// A run is a search on one world.
type run struct {
	*workload
	ctx     context.Context
	whole   *timeseries.Problem
	program func() (*pim.Program, harness.HeapUse)
	file    storage.Data
	world   *mpi.World
	cluster *pim.Cluster
	stream  *overlay.Stream[query, finding]
	// root is the front end's process.
	root *sim.Process

	logs        []rankLog
	aggregators map[int]int // ranks, by partition
	began, end  sim.Time
	found       finding
}

// A rankLog is what one rank found, and where its time went.
type rankLog struct {
	best                       timeseries.Match
	input, borders, statistics sim.Time
	times                      pim.Times
	counters                   pim.Counters
	done                       sim.Time
}

// A finding is the best of some windows, with positions in the whole series. The DPUs' match is
// chosen by its integer distance, as on one server, so the answer does not depend on the job.
type finding struct {
	onDPUs timeseries.Match
	// ofDPUs is that match with its final distance, and onHost the best window that the DPUs skipped.
	ofDPUs, onHost timeseries.Answer
}

// findingSize is two positions and two distances of 8 bytes, and an integer distance.
const findingSize = 36

func (f finding) merge(other finding) finding {
	if a, b := f.onDPUs, other.onDPUs; b.Distance < a.Distance || b.Distance == a.Distance && b.Index < a.Index {
		f.onDPUs, f.ofDPUs = other.onDPUs, other.ofDPUs
	}
	f.onHost = f.onHost.Better(other.onHost)
	return f
}

// from moves the positions from a part that starts at first to the whole series.
func (f finding) from(first int) finding {
	if f.onDPUs != timeseries.NoMatch {
		f.onDPUs.Index, f.ofDPUs.Index = first+f.onDPUs.Index, first+f.ofDPUs.Index
	}
	if f.onHost.Found {
		f.onHost.Index += first
	}
	return f
}

func (w *workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	r := w.newRun(ctx, p)
	if err := r.world.Run(ctx, r.rank); err != nil {
		return nil, err
	}
	serial := r.whole.NewSearch(w.ts.Layout())
	if err := r.verify(serial); err != nil {
		return nil, err
	}
	return r.result(serial), nil
}

func (w *workload) newRun(ctx context.Context, p *platform.Platform) *run {
	r := &run{workload: w, ctx: ctx, whole: w.withInput(), program: w.ts.Benchmark().Program, world: p.NewWorld(), logs: make([]rankLog, w.ts.Hosts), aggregators: map[int]int{}}
	r.file = encode(&r.whole.Series)
	r.world.Storage().Open(seriesFile).Content.Write(0, r.file)
	r.cluster = pim.NewCluster(ctx, r.world.Network().Engine(), p.NodeDPUs)
	tree := overlay.NewNetwork(r.world.Network(), w.tree, shared.TreeCosts(p, shared.PacketHeader))
	r.stream = overlay.NewStream[query]("search", tree.Everyone(), overlay.WaitForAll(), overlay.Fold(finding.merge))
	tree.StartFrontEnd(r.frontEnd)
	return r
}

type setUpWait struct{}

func (setUpWait) Describe() (class, detail string) { return "for the set-up", "for the set-up" }

func (r *run) frontEnd(f overlay.FrontEnd) {
	r.root = f.Process
	f.Block(setUpWait{}, nil)
	q := queryOf(&r.whole.Series)
	r.stream.Multicast(f, overlay.Packet[query]{Value: q, Size: q.size()})
	r.found, r.end = r.stream.Gather(f).Value, f.Now()
	f.Thread().MarkEnd()
}

func (r *run) rank(c *mpi.Comm) {
	s := harness.NewSession(r.ctx, r.cluster.Host(c.Process(), c.NodeOf(c.Rank())), r.ts.Options)
	program, _ := r.program()
	s.SetUp(program, true, true)
	c.Align()
	if c.BeginTiming(); c.Rank() == 0 {
		r.began = c.Now()
		r.root.Wake()
	}
	backEnd, log, lapped := overlay.BackEnd{Process: c.Process(), Rank: c.Rank()}, &r.logs[c.Rank()], c.Now()
	lap := func() (d sim.Time) {
		d, lapped = c.Now()-lapped, c.Now()
		return d
	}
	first, _, reach := r.share(c.Rank())

	part := r.read(c)
	log.input = lap()
	if part = r.exchangeBorders(c, part); !part.Equal(r.file.Slice(r.bytesOf(first), r.bytesOf(reach))) {
		c.Abort(workloads.WrongAnswer("it did not get values %d to %d of the series", first, reach-1))
	}
	own := r.decode(first, part, r.stream.Recv(backEnd).Value)
	log.borders = lap()
	found := r.searchPart(s, own, log).from(first)
	log.best, log.done = found.onDPUs, c.Now()

	r.stream.Send(backEnd, overlay.Packet[finding]{Value: found, Size: findingSize})
	s.Host.Must(s.Set.Free())
}

func (r *run) read(c *mpi.Comm) storage.Data {
	first, end, _ := r.share(c.Rank())
	file := aggregation.Declare(c, seriesFile, storage.Reading, []aggregation.Chunk{{Offset: r.bytesOf(first), Size: r.bytesOf(end - first)}}, r.reading)
	mine := file.Read()
	for _, duty := range file.Close().Duties {
		r.aggregators[duty.Partition] = c.Rank()
	}
	return mine
}

// exchangeBorders returns a rank's values with those that its last windows reach into. A long query reaches several ranks.
func (r *run) exchangeBorders(c *mpi.Comm, mine storage.Data) storage.Data {
	first, end, reach := r.share(c.Rank())
	var sends []*mpi.Request
	for before := c.Rank() - 1; before >= 0; before-- {
		_, _, theirReach := r.share(before)
		if theirReach <= first {
			break
		}
		sends = append(sends, mpi.Isend(c, before, 0, mine.Slice(0, r.bytesOf(min(theirReach, end)-first))))
	}
	parts := []storage.Data{mine}
	for after, missing := c.Rank()+1, r.bytesOf(reach-end); missing > 0; after++ {
		border, _ := mpi.Recv[storage.Data](c, after, 0)
		parts, missing = append(parts, border), missing-border.Size()
	}
	mpi.WaitAll(sends...)
	return storage.Join(parts...)
}

// searchPart runs TS on a rank's part.
func (r *run) searchPart(s *harness.Session, own *timeseries.Problem, log *rankLog) finding {
	// perWindow is assumed, for the running sums, a square root and the scaling.
	const perWindow = 16
	l := r.ts.Layout()
	p, began := own.NewSearch(l), s.Host.Now()
	s.Host.Compute(perWindow * max(p.Windows, 0))
	log.statistics = s.Host.Now() - began
	s.Host.Must(s.Set.CopyTo(harness.ArgumentsSymbol, 0, harness.ArgumentBuffer(p.Arguments(s.DPUs*l.Slice, l.Slice)...)))
	_, best := p.OnDPUs(s, l)
	found := finding{best, own.Series.Exact.AnswerFor(p, best), own.Series.Exact.ExamineOnHost(s)}
	log.times, log.counters = s.Host.Times(), s.Counters
	return found
}
