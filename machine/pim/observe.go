package pim

import (
	"cmp"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// An observer is a server's part in a recording.
type observer struct {
	*record.Recorder
	ranks    map[int]*record.Track
	tasklets map[[2]int]*record.Track
	// drawn is true of the one server whose timeline is kept.
	drawn      bool
	inCluster  bool
	firstToRun *dpu
}

// observer returns nil unless the run is recorded.
func (s *server) observer() *observer {
	if r := s.engine.Recorder(); r != nil && s.watched == nil {
		s.watched = &observer{Recorder: r, ranks: map[int]*record.Track{}, tasklets: map[[2]int]*record.Track{}, drawn: r.DPUs == nil, inCluster: s.inCluster}
		if s.watched.drawn {
			r.DPUs = make([]int64, s.config.Ranks*DPUsPerRank)
		}
	}
	return s.watched
}

// observeCopy returns a done that blames the time beyond that of the copy alone on contention.
func (s *server) observeCopy(alone sim.Time, done func()) func() {
	const class = "host transfers"
	o := s.observer()
	if o == nil {
		return done
	}
	path := o.For(int64(s.engine.Now()), record.Latency)
	return func() {
		now := int64(s.engine.Now())
		o.Resume(o.Limited(o.Limited(path, min(path.End()+int64(alone), now), record.Bandwidth, class), now, record.Contention, class))
		done()
	}
}

func (h *Host) noteCall(r *rank, account *sim.Time, began sim.Time) {
	const mostTracks = 16
	o := h.server.observer()
	if o == nil || !o.drawn || r.number >= mostTracks {
		return
	} else if o.ranks[r.number] == nil {
		o.ranks[r.number] = o.NewTrack("DPU rank", r.number)
	}
	slice := record.Slice{Start: int64(began), End: int64(h.server.engine.Now()), Kind: record.InTransfer}
	switch account {
	case &h.times.Load:
		slice.Name = "load"
	case &h.times.Write:
		slice.Name = "write"
	case &h.times.Read:
		slice.Name = "read"
	default:
		slice.Name, slice.Kind = "kernel", record.Computing
	}
	o.ranks[r.number].Add(slice)
}

// A taskletLog turns the changes of state in one launch into slices.
type taskletLog struct {
	start     sim.Time
	frequency sim.Frequency
	tracks    []*record.Track
	open      [MaxTasklets]record.Slice
}

// hasTimeline reports whether a DPU gets one. In a cluster the recorder's choice is of MPI ranks,
// and the first DPU to run gets one.
func (o *observer) hasTimeline(d *dpu) bool {
	if !o.inCluster {
		return o.IsChosen(d.index)
	}
	o.firstToRun = cmp.Or(o.firstToRun, d)
	return d.rank == o.firstToRun.rank && d.place == o.firstToRun.place
}

// logFor prepares a DPU for a launch, and returns its log if it has a timeline.
func (o *observer) logFor(d *dpu, now sim.Time) *taskletLog {
	d.profiled = o != nil
	if o == nil || !o.drawn || !o.hasTimeline(d) {
		return nil
	}
	log := &taskletLog{start: now, frequency: d.config.Frequency}
	for id := range d.image.tasklets {
		key := [2]int{d.index, id}
		if o.tasklets[key] == nil {
			o.tasklets[key] = o.NewTrack(record.Tasklet, id)
			o.tasklets[key].Group = d.index
		}
		log.tracks = append(log.tracks, o.tasklets[key])
	}
	return log
}

// note says what a tasklet does from now on. An empty name is its end.
func (p *pipeline) note(t *Tasklet, name, kind string) {
	if p.log != nil {
		p.log.change(t.id, p.cycles(), name, kind)
	}
	if p.profile != nil {
		p.profile.change(t, kind)
	}
}

func (l *taskletLog) change(id int, cycle int64, name, kind string) {
	now := int64(l.start + l.frequency.TimeFor(cycle))
	l.open[id].End = now
	if l.open[id].Name != "" {
		l.tracks[id].Add(l.open[id])
	}
	l.open[id] = record.Slice{Start: now, Name: name, Kind: kind}
}

// noteLaunch continues a path by the slowest DPU: the cycles in which it issued, those in which
// only its DMA engine can have worked, and the rest.
func (o *observer) noteLaunch(one start, slowest Counters, f sim.Frequency) {
	o.noteProfiles(one.dpus)
	for _, d := range one.dpus {
		if o.drawn {
			o.DPUs[d.rank.number*DPUsPerRank+d.place] += int64(f.TimeFor(d.counters.Cycles))
		}
	}
	after := func(cycles int64) int64 { return one.path.End() + int64(f.TimeFor(min(cycles, slowest.Cycles))) }
	path := o.Limited(one.path, after(slowest.Instructions), record.Compute, "DPU pipeline")
	o.Follow(o.Limited(path, after(slowest.Instructions+slowest.DMACycles), record.Bandwidth, "DMA engine").Until(after(slowest.Cycles), record.Waiting))
}

// BeginTiming tells an explanation or a timeline to leave out all that came before.
func (h *Host) BeginTiming() { h.server.engine.Recorder().Restart() }

// EndTiming tells an explanation or a timeline to leave out all that follows the last such call.
func (h *Host) EndTiming() { h.process.Thread().MarkEnd() }
