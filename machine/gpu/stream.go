package gpu

import (
	"fmt"

	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A Stream runs tasks on a rank's GPU, one after another. Its methods return at once, as CUDA's do. The tasks of
// different streams overlap, except that a GPU runs one kernel at a time.
type Stream struct {
	job         *Job
	rank        int
	first, last *Task
}

// NewStream returns another stream on the GPU of a rank.
func (j *Job) NewStream(rank int) *Stream { return &Stream{job: j, rank: rank} }

// A Task is something that a stream has been given.
type Task struct {
	stream *Stream
	next   *Task
	// It is a call if comm is set, a wait if awaited is, and otherwise kernels that take some time.
	comm    *Comm
	call    Call
	awaited *Task
	work    sim.Time

	done      bool
	waiter    *sim.Process
	followers []*Task
}

// Launch runs some kernels.
func (s *Stream) Launch(kernels ...Kernel) *Task {
	t := new(Task)
	for _, k := range kernels {
		t.work = t.work.Add(s.job.timeFor(k))
	}
	return s.add(t)
}

// Call takes part in a collective. All ranks of the communicator must make the same calls in the same order, or the run fails.
func (s *Stream) Call(c *Comm, call Call) *Task { return s.add(&Task{comm: c, call: call}) }

// After holds the stream's later tasks back until one of another stream is done.
func (s *Stream) After(other *Task) { s.add(&Task{awaited: other}) }

func (s *Stream) add(t *Task) *Task {
	if t.stream = s; s.first != nil {
		s.last.next, s.last = t, t
		return t
	}
	s.first, s.last = t, t
	t.begin()
	return t
}

func (t *Task) begin() {
	j, rank := t.stream.job, t.stream.rank
	switch {
	case t.comm != nil:
		t.comm.enter(t)
	case t.awaited == nil:
		d := &j.devices[rank]
		from := max(d.computesUntil, j.engine.Now())
		if j.slowdown != nil {
			t.work = j.slowdown(rank, from, t.work)
		}
		d.computesUntil = from.Add(t.work)
		j.engine.AtFor(record.Compute, d.computesUntil, (*ending)(t))
	case t.awaited.done:
		t.end()
	default:
		t.awaited.followers = append(t.awaited.followers, t)
	}
}

// ending is a task as the event of its end.
type ending Task

func (e *ending) Fire() { (*Task)(e).end() }

func (t *Task) end() {
	s := t.stream
	if t.done, s.first, t.next = true, t.next, nil; t.waiter != nil {
		t.waiter.Wake()
	}
	if s.first != nil {
		s.first.begin()
	}
	for _, follower := range t.followers {
		follower.end()
	}
}

// Wait blocks a process until the task is done. Only one process may wait for a task.
func (t *Task) Wait(p *sim.Process) {
	if !t.done {
		t.waiter = p
		p.Block((*waiting)(t), nil)
	}
}

// waiting is a task as what a process waits for.
type waiting Task

func (w *waiting) Describe() (class, detail string) {
	if w.comm == nil {
		return "for its GPU", "for its GPU"
	}
	class = fmt.Sprintf("in %s on its GPU", w.call.Op)
	return class, fmt.Sprintf("%s, among %d ranks", class, len(w.comm.ranks))
}

func (w *waiting) Activity() (name, kind string) {
	switch {
	case w.comm == nil:
		return record.Computing, record.Computing
	case w.call.Op == Send || w.call.Op == Shift:
		return "send or receive", record.InMessages
	}
	return string(w.call.Op), record.InCollective
}
