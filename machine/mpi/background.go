package mpi

import (
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// background holds the collectives that run while their ranks go on. Each rank has a second
// processor for them, like a library's progress thread: their overheads delay each other, but not the rank.
// It is apart from the ranks, so that a job without such collectives pays nothing.
type background struct {
	inFlight   map[callOnRank]*collectiveRequest
	processors []backgroundProcessor // by rank
}

type backgroundProcessor struct {
	clock sim.Time
	path  *record.Path // if the run is recorded
}

type callOnRank struct {
	rank, context int32
	number        int
}

func (u *runner) key() callOnRank { return callOnRank{u.rank.id, u.call.context, u.call.number} }

func (b *background) add(c *collectiveRequest) {
	if b.inFlight == nil {
		b.inFlight, b.processors = map[callOnRank]*collectiveRequest{}, make([]backgroundProcessor, len(c.runner.rank.world.ranks))
	}
	b.inFlight[c.runner.key()] = c
}

func (b *background) runnerOf(r *rank, e envelope) *runner {
	if c := b.inFlight[callOnRank{r.id, e.context, e.tag}]; c != nil {
		return &c.runner
	}
	return nil
}

// finish completes the request once the runner's last overheads are over.
func (b *background) finish(u *runner) {
	c := b.inFlight[u.key()]
	delete(b.inFlight, u.key())
	u.act()
	u.rank.world.engine.At(u.now(), sim.EventFunc(c.request.complete))
}

func (r *rank) backgroundNow() sim.Time {
	return max(r.world.background.processors[r.id].clock, r.world.engine.Now())
}

func (r *rank) spendInBackground(cause record.Cause, d sim.Time) {
	w, now := r.world, r.backgroundNow()
	busy, stolen := d, sim.Time(0)
	if w.config.Processor != nil {
		busy, stolen = w.config.Processor(int(r.id), int(r.node), now, d)
	}
	p := &w.background.processors[r.id]
	p.clock = now.Add(busy).Add(stolen)
	if recorder := w.engine.Recorder(); recorder != nil {
		p.path = p.pathNow(w.engine).Through(r.id).Until(int64(now.Add(busy)), cause).Until(int64(p.clock), record.Waiting)
		recorder.Follow(p.path)
	}
}

// pathNow returns the processor's own path if it is still busy, and otherwise that of the event which it waited for.
func (p *backgroundProcessor) pathNow(engine *sim.Engine) *record.Path {
	if now := int64(engine.Now()); p.path == nil || p.path.End() < now {
		engine.Recorder().Follow(nil)
		return engine.Recorder().For(now, record.Waiting)
	}
	return p.path
}
