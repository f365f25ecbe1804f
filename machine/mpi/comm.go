package mpi

import (
	"math/rand/v2"

	"hpcsim/internal/base/private"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A Comm is one rank's handle on a communicator. Only that rank may use it.
type Comm struct {
	*member
	preferred Algorithm
}

type member struct {
	self   *rank
	group  *communicator
	index  int
	shares int   // calls of Shared so far
	using  *Comm // the last result of Using, which spares most calls an allocation
}

// A handle is a Comm and its member in one cache line.
type handle struct {
	Comm
	own member
}

func (h *handle) open(self *rank, group *communicator, index int) *Comm {
	h.member, h.own = &h.own, member{self: self, group: group, index: index}
	return &h.Comm
}

// on returns the caller's handle on another communicator.
func (c *Comm) on(group *communicator, index int) *Comm {
	return new(handle).open(c.self, group, index)
}

// Rank returns the caller's rank in the communicator.
func (c *Comm) Rank() int { return c.index }

// Size returns the number of ranks in the communicator.
func (c *Comm) Size() int { return c.group.size }

// WorldRank returns the number in the world of a rank of the communicator.
func (c *Comm) WorldRank(rank int) int {
	c.checkRank("rank", rank)
	return c.group.worldRank(rank)
}

// NodeOf returns the node that a rank of the communicator runs on.
func (c *Comm) NodeOf(rank int) int { return c.self.world.job.NodeOf(c.WorldRank(rank)) }

// World returns the job that the communicator belongs to.
func (c *Comm) World() *World { return c.self.world }

// Now returns the caller's virtual time.
func (c *Comm) Now() sim.Time { return c.self.process.Now() }

// Process returns the process that the caller runs as, for other libraries on the same clock.
func (c *Comm) Process() *sim.Process { return &c.self.process }

// Compute spends virtual time: d on a processor of the usual speed.
func (c *Comm) Compute(d sim.Time) {
	c.self.checkDuration(d)
	if speed := c.self.world.config.ComputeSpeed; speed != 0 && speed != 1 {
		d = sim.Seconds(d.Seconds() / speed)
	}
	c.self.spend(record.Compute, d)
	private.Of(&c.self.process).CatchUp()
}

// BeginTiming tells an explanation or a timeline to leave out all that came before. All ranks
// should call it at one instant.
func (c *Comm) BeginTiming() {
	if w := c.self.world; w.guestName == "" {
		w.engine.Recorder().Restart()
	}
}

// EndTiming tells an explanation or a timeline to leave out all that follows the last such call of any rank.
func (c *Comm) EndTiming() { c.self.process.Thread().MarkEnd() }

// Stream returns the start of the caller's random stream for a purpose.
func (c *Comm) Stream(purpose string) *rand.Rand {
	return sim.NewStream(c.self.world.seed, purpose, int(c.self.id))
}

// Abort ends the run with an error that names the caller and its time.
func (c *Comm) Abort(err error) { c.self.process.Abort(err) }

// StopIfCancelled ends the run if its context has ended. Long loops that never block call it.
func (c *Comm) StopIfCancelled() { c.self.process.StopIfCancelled() }
