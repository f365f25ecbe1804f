package gpu

import (
	"fmt"

	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A Comm is some ranks whose GPUs make calls together. All of them share the one value.
type Comm struct {
	job *Job
	layout
	members map[int]int32 // the place of each of the job's ranks in it
	plans   map[Call]*plan
	// rounds are the calls that some rank has entered and another has not, and entered counts each member's calls.
	rounds  []*round
	begun   int
	entered []int
}

// NewComm returns the communicator of some different ranks of the job.
func (j *Job) NewComm(ranks []int) *Comm {
	c := &Comm{job: j, layout: newLayout(j.devices, ranks), members: make(map[int]int32, len(ranks)), plans: map[Call]*plan{}, entered: make([]int, len(ranks))}
	for member, rank := range ranks {
		c.members[rank] = int32(member)
	}
	return c
}

// Method says how the communicator runs a call. It panics on one that is not valid.
func (c *Comm) Method(call Call) Method {
	p, err := c.planFor(call)
	if err != nil {
		panic(err)
	}
	return p.Method
}

// A round is one call of a communicator.
type round struct {
	comm  *Comm
	call  Call
	plan  *plan
	tasks []*Task // of each member that has entered
	// mover is nil if the call is replayed.
	mover mover
	// missing are the members that have not entered, and running those that have not finished.
	missing, running int
	lastEntry        sim.Time
}

// A mover sends the data of a call, and finishes each member when its part is over.
type mover interface {
	// admit lets a member send and receive.
	admit(member int32)
	// check is called when all have finished.
	check() error
}

func (c *Comm) enter(t *Task) {
	member, belongs := c.members[t.stream.rank]
	if !belongs {
		c.fail(t, fmt.Errorf("it is not in the communicator of its %v", t.call))
		return
	}
	if c.entered[member]++; c.entered[member] > c.begun+len(c.rounds) {
		r, err := c.newRound(t.call)
		if err != nil {
			c.fail(t, err)
			return
		}
		c.rounds = append(c.rounds, r)
	}
	r := c.rounds[c.entered[member]-c.begun-1]
	if r.call != t.call {
		c.fail(t, fmt.Errorf("it calls %v where another rank calls %v", t.call, r.call))
		return
	}
	if r.tasks[member], r.missing = t, r.missing-1; r.missing == 0 {
		c.rounds, c.begun, r.lastEntry = append(c.rounds[:0], c.rounds[1:]...), c.begun+1, c.job.engine.Now()
	}
	if r.mover != nil {
		c.job.engine.After(c.job.library.launch, &launch{r, member})
	} else if r.missing == 0 {
		r.holdAll(r.call.Replays)
	}
}

func (c *Comm) fail(t *Task, err error) {
	c.job.engine.Fail(fmt.Errorf("at virtual time %v, on the GPU of rank %d: %w", c.job.engine.Now(), t.stream.rank, err))
}

func (c *Comm) newRound(call Call) (*round, error) {
	p, err := c.planFor(call)
	if err != nil {
		return nil, err
	}
	j, r := c.job, &round{comm: c, call: call, plan: p, tasks: make([]*Task, len(c.ranks)), missing: len(c.ranks), running: len(c.ranks)}
	j.batched, j.missedSwitch = j.batched || p.isBatched, j.missedSwitch || j.library.reducesInSwitch && call.Op == Allreduce && call.Size >= sim.MiB && len(c.nodes) < len(c.ranks)
	switch {
	case len(c.ranks) == 1 || call.Replays > 0 && p.isTimed && (p.changes == private.Of(j.network).Changes() || len(c.nodes) == 1):
	case p.lanes != nil:
		r.mover = newPipes(r)
	default:
		r.mover = newExchange(r)
	}
	p.changes = private.Of(j.network).Changes()
	return r, nil
}

// A launch is the event of a member's overhead being over.
type launch struct {
	*round
	member int32
}

func (l *launch) Fire() { l.mover.admit(l.member) }

func (r *round) finish(member int32) {
	j := r.comm.job
	if r.running--; r.running == 0 {
		if err := r.mover.check(); err != nil {
			r.comm.fail(r.tasks[member], fmt.Errorf("%v: %w", r.call, err))
			return
		}
	}
	if r.call.Replays == 0 {
		r.tasks[member].end()
	} else if r.running == 0 {
		r.plan.isTimed, r.plan.took = true, j.engine.Now()-r.lastEntry
		r.holdAll(r.call.Replays - 1)
	}
}

// holdAll ends the tasks after the time of some more calls.
func (r *round) holdAll(calls int) {
	engine := r.comm.job.engine
	engine.AtFor(record.Bandwidth, engine.Now().Add(r.plan.took.Times(calls)), (*release)(r))
}

type release round

func (r *release) Fire() {
	for _, t := range r.tasks {
		t.end()
	}
}
