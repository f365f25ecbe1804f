package aggregation

import (
	"context"
	"slices"
	"strings"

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
	r := &run{workload: w, content: newContent(w.layout, w.method), world: p.NewWorld()}
	for i, file := range w.layout.files {
		r.world.Storage().Open(fileName(i)) // in order, which decides their OSTs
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

// rank is the application: it opens its file, writes or reads each chunk, and closes it.
func (r *run) rank(c *mpi.Comm) {
	me, index := c.Rank(), int(r.layout.fileOf[c.Rank()])
	chunks, log := r.layout.chunks(me), &r.logs[index]
	file := r.open(c, index, chunks)
	log.ready = min(log.ready, c.Now())
	for _, chunk := range chunks {
		data := r.content.of(me, chunk)
		if got := file.move(chunk, data); r.direction == storage.Reading && !got.Equal(data) {
			c.Abort(workloads.WrongAnswer("it did not read its own %d bytes at offset %d", chunk.Size, chunk.Offset))
		}
	}
	r.note(log, me, file.close())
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
	result.Metrics["election_s"], result.Metrics["aggregation_s"], result.Metrics["io_s"] = log.ready.Seconds(), (elapsed - log.ready - io).Seconds(), io.Seconds()
	result.Metrics["files"] = float64(len(r.logs))
	if r.method == tapioca {
		result.Metrics["fill_s"] = log.fill.Seconds()
	}
	if r.method != independent {
		result.Metrics["rounds"], result.Metrics["fence_wait_s"] = float64(log.rounds), r.fenceWait/float64(len(r.layout.fileOf))
		result.Metrics["storage_wait_s"] = r.storageWait / float64(max(r.aggregatingRanks, 1))
	}
	r.describeStorage(result)
	r.describeAggregators(result)
	return result
}

func (r *run) describeStorage(result *workloads.Result) {
	files := r.world.Storage()
	activity := files.Activity()
	result.Metrics["storage_requests"], result.Metrics["storage_bytes"] = float64(activity.Requests), activity.Bytes
	result.Metrics["lock_transfers"], result.Metrics["lock_wait_share"] = float64(activity.LockTransfers), activity.LockShare()
	if activity.LockTransfers > 0 {
		result.ConsiderLimit(storage.Locks, activity.LockShare()*result.Metrics["io_s"]/result.Seconds())
	}
	if share, ok := files.BusiestBridgeShare(); ok {
		result.Metrics["busiest_bridge_share"] = share
	}
	if bound, ok := files.Bound(r.direction); ok {
		result.Metrics["storage_bound_Bps"] = float64(bound.Rate())
		workloads.SetDetail(result, "storage_bound", bound.String())
	}
	block := files.BlockSize()
	if r.method == tapioca && block > 0 && !files.Discards() && (r.options.BufferSize%block != 0 || r.options.Offset%block != 0) {
		result.Notes = append(result.Notes, "some buffers do not line up with the file system's blocks or stripes, so they write parts of them")
	}
}

func (r *run) describeAggregators(result *workloads.Result) {
	ranks, tiers, crowded, fewer := []int{}, []string{}, 0, false
	for _, log := range r.logs {
		fewer = fewer || r.method == tapioca && len(log.aggregators) < r.options.Aggregators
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
		workloads.SetDetail(result, "tiers", strings.Join(slices.Compact(slices.Sorted(slices.Values(tiers))), " and "))
	}
	if result.Metrics["aggregators"] = float64(len(ranks)); r.method == tapioca {
		result.Metrics["aggregators_sharing_a_node"] = float64(crowded)
	}
	if crowded > 0 {
		result.Notes = append(result.Notes, "some aggregators share a node, because every member of their partition was on a node that had one")
	}
	if fewer {
		result.Notes = append(result.Notes, "a file has fewer blocks than the aggregators asked for, so it uses one for each block")
	}
}
