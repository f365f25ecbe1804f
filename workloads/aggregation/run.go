package aggregation

import (
	"context"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/private"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A run is the workload on one world, with what its ranks have reported so far.
type run struct {
	*workload
	content content
	world   *mpi.World
	groups  []*mpi.Group // by file
	names   []string
	logs    []fileLog

	fenceWait, storageWait float64 // seconds, over all ranks
	aggregatingRanks       int
}

type fileLog struct {
	ready, end  sim.Time // when its first rank could move data, and when its last was done
	opening     sim.Time // the part of that first time which its metadata server took
	fill        sim.Time
	rounds      int
	aggregators map[int]aggregator // by partition
	collective  *collectiveState   // under mpi-io
}

type aggregator struct {
	Duty
	rank int
}

func (w *workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	data := newContent(w.layout, w.method)
	data.real = data.real && w.layout.total <= w.realBytes
	r := w.start(p.NewWorld(), data)
	err := r.runRanks(ctx)
	if err == nil {
		err = r.verify()
	}
	if err != nil {
		return nil, err
	}
	return r.result(), nil
}

// start creates the files, and fills those that are to be read.
func (w *workload) start(world *mpi.World, data content) *run {
	r := &run{workload: w, content: data, world: world}
	for i, file := range w.layout.files {
		r.names = append(r.names, data.fileName(i))
		world.Storage().Open(r.names[i]).MarkNew() // in order, which decides their OSTs
		r.groups, r.logs = append(r.groups, mpi.NewGroup(file.ranks)), append(r.logs, fileLog{ready: sim.Never})
	}
	if w.direction == storage.Reading {
		data.prefill(world.Storage())
	}
	return r
}

// verify checks the files once all ranks are done. Ranks that read have checked for themselves.
func (r *run) verify() error {
	if r.direction == storage.Reading {
		return nil
	}
	return r.content.checkWritten(r.world.Storage())
}

func (r *run) runRanks(ctx context.Context) error {
	if r.method != tapioca {
		return r.world.Run(ctx, r.rank)
	}
	ranks := make([]application, len(r.layout.fileOf))
	private.Of(r.world).KeepWarm(prefetch.ArrayOf(ranks))
	return r.world.RunSteps(ctx, func(c *mpi.Comm) bool {
		a := &ranks[c.Rank()]
		if a.run == nil {
			a.run, a.world = r, c
		}
		return usingTAPIOCA.Resume(a, &a.at, c.Process())
	})
}

// rank is the application: it opens its file, makes its calls, and closes it.
func (r *run) rank(c *mpi.Comm) {
	if r.method == tapioca {
		usingTAPIOCA.Run(&application{run: r, world: c})
		return
	}
	index := int(r.layout.fileOf[c.Rank()])
	file := r.open(c, index)
	r.noteOpened(c, index)
	for call := range r.layout.callsOf(c.Rank()) {
		file.call(call)
	}
	r.noteClosed(c, index, file.close())
}

func (r *run) noteOpened(c *mpi.Comm, file int) {
	if log := &r.logs[file]; r.method == independent {
		log.ready = 0
	} else if c.Now() < log.ready { // no rank gets here before all have opened the file
		log.ready, log.opening = c.Now(), r.world.Storage().Open(r.names[file]).MetadataTime()
	}
}

func (r *run) noteClosed(c *mpi.Comm, file int, report Report) {
	log := &r.logs[file]
	log.end = max(log.end, c.Now())
	log.fill, log.rounds = report.FillTime, report.Rounds
	r.fenceWait += report.FenceWait.Seconds()
	r.storageWait += report.StorageWait.Seconds()
	if len(report.Duties) > 0 {
		r.aggregatingRanks++
	}
	for _, duty := range report.Duties {
		if log.aggregators == nil {
			log.aggregators = map[int]aggregator{}
		}
		log.aggregators[duty.Partition] = aggregator{duty, c.Rank()}
	}
}
