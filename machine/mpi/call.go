package mpi

import (
	"fmt"

	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/ranges"
	"hpcsim/internal/record"
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A call is one collective operation, shared by the members of its communicator.
type call struct {
	group     *communicator
	number    int
	signature signature
	// agreed is a shared signature that is known to equal this one, which spares comparing them.
	agreed    *signature
	firstRank int32
	context   int32 // of its messages
	payload   payload
	holdings  prefetch.Array // what each member has in the payload, for prefetching

	algorithm  Algorithm // "" until a rank that knows the size has entered
	inHardware bool      // also true of Align, which has no steps either
	loss       float32   // see blockingLoss
	plan       schedule.Plan
	empty      *emptyBlocks // nil unless it is a v form
	dense      *denseCall   // nil unless it runs by node
	waiting    []*runner    // for the algorithm to be known

	entered, left int
	latestEntry
	inNetwork
	absentText string
}

// A latestEntry is that of the last rank into a part of a call that waits for all: one in hardware, or by node.
type latestEntry struct {
	lastReady sim.Time
	lastPath  *record.Path // if the run is recorded
}

func (l *latestEntry) noteEntry(u *runner) {
	if now := u.now(); now >= l.lastReady {
		l.lastReady = now
		if recorder := u.rank.world.engine.Recorder(); recorder != nil {
			u.act()
			l.lastPath = recorder.For(int64(now), record.Latency)
		}
	}
}

// A signature is what all the ranks of a call must agree on.
type signature struct {
	collective Collective
	name       string // as the user knows it, such as "fence"
	root       int
	size       sim.Bytes // or sizeUnknown
	elements   int       // of a vector
	op         string
	preferred  Algorithm
}

const sizeUnknown = -1

func (s signature) String() string {
	text := s.name
	if s.op != "" {
		text += " (" + s.op + ")"
	}
	if s.size != sizeUnknown {
		text += fmt.Sprintf(" of %d B", s.size)
	} else if s.elements > 0 {
		text += fmt.Sprintf(" of %d elements", s.elements)
	}
	switch s.collective {
	case OpBcast, OpReduce, OpGather, OpScatter:
		text += fmt.Sprintf(" with root %d", s.root)
	}
	if s.preferred != "" {
		text += " by " + string(s.preferred)
	}
	return text
}

// envelope returns that of the messages which a member sends in the call.
func (c *call) envelope(from int32) envelope { return envelope{c.context, from, c.number} }

func (c *call) isNonblocking() bool { return c.envelope(0).traffic() == nonblockingSteps }

func (c *call) String() string { return fmt.Sprintf("collective call %d on %v", c.number+1, c.group) }

// absent names the ranks that have not entered the call. It is asked only once the run is over.
func (c *call) absent() string {
	if c.absentText == "" {
		var ranks []int
		for index, calls := range c.group.calls {
			if int(calls) <= c.number {
				ranks = append(ranks, c.group.worldRank(index))
			}
		}
		c.absentText = "ranks " + ranges.Format(ranks)
		if len(ranks) == 1 {
			c.absentText = fmt.Sprintf("rank %d", ranks[0])
		}
	}
	return c.absentText
}

func (c *Comm) join(s *signature) *call {
	c.checkRank("root", s.root)
	s.preferred = c.preferred
	joined := c.group.nextCall(c.self, c.index, s)
	joined.checkAgainst(c.self, s)
	return joined
}

// nextCall enters a rank in its next collective, which has the given signature if it is the first there.
func (g *communicator) nextCall(r *rank, index int, s *signature) *call {
	joined := g.callNumbered(int(g.calls[index]), r, s)
	g.calls[index]++
	joined.entered++
	return joined
}

// callNumbered returns a call that is open, or opens the next for a rank.
func (g *communicator) callNumbered(number int, r *rank, s *signature) *call {
	if number == g.firstOpen+len(g.open) {
		g.open = append(g.open, &call{group: g, number: number, signature: *s, firstRank: r.id, context: g.context(blockingSteps)})
	}
	return g.open[number-g.firstOpen]
}

func (c *call) checkAgainst(r *rank, s *signature) {
	if c.signature != *s {
		c.disagree(r, s)
	}
}

func (c *call) disagree(r *rank, s *signature) {
	r.abort("ranks disagree on %v: rank %d called %v, and rank %d called %v", c, c.firstRank, c.signature, r.id, *s)
}

// disagreeOnBlocking follows MPI, where a blocking collective never matches a non-blocking one.
func (c *call) disagreeOnBlocking(r *rank) {
	r.abort("ranks disagree on %v: of ranks %d and %d, only one called %v as a blocking call", c, c.firstRank, r.id, c.signature)
}

func (c *call) leave(ranks int) {
	c.left += ranks
	for g := c.group; len(g.open) > 0 && g.open[0].left == g.size; g.firstOpen++ {
		g.open[0], g.open = nil, g.open[1:]
	}
}
