package aggregation

import (
	"fmt"

	"hpcsim/sim/settings"
	"hpcsim/workloads/aggregation/internal/darshan"
)

func readDarshanKeys(keys *settings.Table) darshan.Request {
	return darshan.Request{
		File: settings.Text(darshan.FileKey, "which files of a Darshan log: a name or its last parts, with * for anything; by default those with most bytes").Read(keys),
		Layer: settings.Choice(darshan.LayerKey, "which calls of a Darshan log; auto takes the highest layer with data",
			darshan.Auto, darshan.MPIIO, darshan.POSIX, darshan.STDIO).Default(darshan.Auto).Read(keys),
	}
}

// loadLog fills the layout from a Darshan log, which also says who shares a file.
func (w *workload) loadLog(keys *settings.Table, log *darshan.Log) {
	l, request := w.layout, w.pattern.fromLog
	ranks := len(l.fileOf)
	if ranks < log.Ranks {
		keys.Reject("file", fmt.Sprintf("is the Darshan log of %d ranks, and the job has %d", log.Ranks, ranks),
			"leave out job.nodes and job.ranks; job.ranks_per_node says how many ranks share a node")
		return
	}
	request.Direction = w.direction
	found, refusal := log.Pattern(request)
	if refusal != nil {
		keys.Reject(refusal.Key, refusal.Complaint, refusal.Remedy)
		return
	}
	keys.Unused("with a Darshan log, which says who shares a file", "files")
	l.notes = append(l.notes, found.Notes...)
	idle := l.adopt(found, w.pattern)
	if ranks > log.Ranks {
		l.notes = append(l.notes, fmt.Sprintf("the log is of %d ranks and the job has %d, so the others have no data; leave out job.nodes and job.ranks to match it", log.Ranks, ranks))
	}
	if idle -= ranks - log.Ranks; idle > 0 {
		l.notes = append(l.notes, fmt.Sprintf("no data comes from %d of the log's %d ranks, which still take part in collective calls", idle, log.Ranks))
	}
	calls := 0
	for i := range l.files {
		file := &l.files[i]
		if err := l.coverFile(file, w.pattern.offset); err != nil {
			keys.RejectFile("file", err)
		}
		calls += file.calls * len(file.ranks)
	}
	if w.method == mpiIO && calls > maxChunks {
		keys.Reject("file", fmt.Sprintf("makes %d calls under mpi-io, where every rank takes part in each call of the busiest; the limit is %d", calls, maxChunks),
			"use another method, or record a shorter run")
	}
}

// adopt takes the files and calls of a log, and returns how many ranks have none. Each of those joins the file of the rank before it.
func (l *layout) adopt(found *darshan.Pattern, p pattern) (idle int) {
	chunks, calls := make([][]Chunk, len(l.fileOf)), make([][]int, len(l.fileOf))
	l.files = make([]fileLayout, len(found.Files))
	for i, ranks := range found.Files {
		for _, a := range ranks {
			l.fileOf[a.Rank], calls[a.Rank], chunks[a.Rank] = int32(i), a.Calls, make([]Chunk, len(a.Extents))
			for n, extent := range a.Extents {
				chunks[a.Rank][n] = Chunk{p.offset + extent.Offset, extent.Size}
			}
			count := len(a.Calls)
			if a.Calls == nil {
				count = len(a.Extents)
			}
			l.files[i].calls = max(l.files[i].calls, count)
		}
	}
	var file int32
	for rank := range l.fileOf {
		if chunks[rank] != nil {
			file = l.fileOf[rank]
		}
		if len(chunks[rank]) == 0 {
			idle++
		}
		l.fileOf[rank], l.files[file].ranks = file, append(l.files[file].ranks, rank)
	}
	l.accesses = func(rank int) ([]Chunk, []int) { return chunks[rank], calls[rank] }
	return idle
}
