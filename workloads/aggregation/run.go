package aggregation

import (
	"context"
	"fmt"
	"maps"
	"slices"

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
	logs    []fileLog

	fenceWait, storageWait float64 // seconds, over all ranks
	aggregatingRanks       int
}

type fileLog struct {
	ready, end  sim.Time // when its first rank could move data, and when its last was done
	fill        sim.Time
	rounds      int
	aggregators map[int]aggregator // by partition
}

type aggregator struct {
	Duty
	rank int
}

func (w *workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	r := &run{workload: w, content: newContent(w.layout), world: p.NewWorld()}
	for _, file := range w.layout.files {
		r.groups, r.logs = append(r.groups, mpi.NewGroup(file.ranks)), append(r.logs, fileLog{ready: sim.Never})
	}
	if w.direction == storage.Reading {
		r.content.prefill(r.world.Storage())
	}
	err := r.world.Run(ctx, r.rank)
	if err == nil && w.direction == storage.Writing {
		err = r.content.checkWritten(r.world.Storage())
	}
	if err != nil {
		return nil, err
	}
	return r.result(), nil
}

// rank is the application: it declares its chunks, writes or reads each, and closes the file.
func (r *run) rank(world *mpi.Comm) {
	me, c := world.Rank(), world
	index := int(r.layout.fileOf[me])
	if len(r.groups) > 1 {
		c = world.FromGroup(r.groups[index])
	}
	chunks, log := r.layout.chunks(me), &r.logs[index]
	file := Declare(c, fileName(index), r.direction, chunks, r.options)
	log.ready = min(log.ready, c.Now())
	for _, chunk := range chunks {
		if data := r.content.of(me, chunk); r.direction == storage.Writing {
			file.Write(data)
		} else if !file.Read().Equal(data) {
			c.Abort(workloads.WrongAnswer("it did not read its own %d bytes at offset %d", chunk.Size, chunk.Offset))
		}
	}
	r.note(log, me, file.Close())
	log.end = max(log.end, c.Now())
}

func (r *run) note(log *fileLog, rank int, report Report) {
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
		log.aggregators[duty.Partition] = aggregator{duty, rank}
	}
}

func (r *run) result() *workloads.Result {
	elapsed, files := r.world.Elapsed(), r.world.Storage()
	result := workloads.NewResult(elapsed, r.content.describeCheck(r.direction))
	result.SetBandwidth(float64(r.layout.total))
	result.SetLimit(r.world.Network(), elapsed)

	// The phases are those of the file that finished last. I/O is the time in which
	// any of its requests was under way; aggregation is what that did not hide.
	last := slices.IndexFunc(r.logs, func(log fileLog) bool { return log.end == elapsed })
	log, io := r.logs[last], files.Open(fileName(last)).BusyTime()
	maps.Copy(result.Metrics, map[string]float64{
		"election_s": log.ready.Seconds(), "aggregation_s": (elapsed - log.ready - io).Seconds(), "io_s": io.Seconds(),
		"fill_s": log.fill.Seconds(), "rounds": float64(log.rounds), "files": float64(len(r.logs)),
		"fence_wait_s":   r.fenceWait / float64(len(r.layout.fileOf)),
		"storage_wait_s": r.storageWait / float64(max(r.aggregatingRanks, 1)),
	})
	if share, ok := files.BusiestBridgeShare(); ok {
		result.Metrics["busiest_bridge_share"] = share
	}
	if bound, ok := files.Bound(r.direction); ok {
		result.Metrics["storage_bound_Bps"] = float64(bound.Rate())
		workloads.SetDetail(result, "storage_bound", bound.String())
	}
	r.describeAggregators(result)
	if block := files.BlockSize(); block > 0 && !files.Discards() && (r.options.BufferSize%block != 0 || r.options.Offset%block != 0) {
		result.Notes = append(result.Notes, fmt.Sprintf("buffers of %v from offset %d do not line up with the file system's blocks of %v", r.options.BufferSize, r.options.Offset, block))
	}
	return result
}

func (r *run) describeAggregators(result *workloads.Result) {
	ranks, tiers, crowded, fewer := []int{}, []string{}, 0, false
	for _, log := range r.logs {
		fewer = fewer || len(log.aggregators) < r.options.Aggregators
		for partition := range len(log.aggregators) {
			a := log.aggregators[partition]
			if ranks = append(ranks, a.rank); a.Tier != "" {
				tiers = append(tiers, a.Tier)
			}
			if a.SharesNode {
				crowded++
			}
		}
	}
	workloads.SetDetail(result, "aggregator_ranks", ranks)
	if len(tiers) > 0 {
		workloads.SetDetail(result, "aggregator_tiers", tiers)
	}
	result.Metrics["aggregators"], result.Metrics["aggregators_sharing_a_node"] = float64(len(ranks)), float64(crowded)
	if crowded > 0 {
		result.Notes = append(result.Notes, "some aggregators share a node, because every member of their partition was on a node that had one")
	}
	if fewer {
		result.Notes = append(result.Notes, fmt.Sprintf("a file has fewer blocks than the %d aggregators asked for, so it uses one for each block", r.options.Aggregators))
	}
}
