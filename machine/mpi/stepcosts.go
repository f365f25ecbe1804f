package mpi

import (
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// stepCosts are what a collective takes of a rank's time beside its messages.
type stepCosts struct {
	entry, reductionEntry sim.Time
	send, localSend       sim.Time

	cellsBelow sim.Bytes
	cell       sim.Time

	pack, packBlock sim.Time
	packBandwidth   sim.Rate

	registrations         int
	registration          sim.Time
	registrationBandwidth sim.Rate
}

func readStepCosts(keys *settings.Table) stepCosts {
	return stepCosts{
		entry:                 settings.Duration("collective_overhead", "processor time to enter a collective that runs as messages").Default(0).Read(keys),
		send:                  settings.Duration("step_overhead", "more processor time to send a message that is a step of a collective").Default(0).Read(keys),
		reductionEntry:        settings.Duration("reduce_overhead", "more to enter a reduction, which sets up its scratch buffers").Default(0).Read(keys),
		localSend:             settings.Duration("local_step_overhead", "`step_overhead` within a node; 0 for the same").Default(0).Read(keys),
		cellsBelow:            readLimit(keys, "shared_cell_size", "largest data that a barrier, broadcast or reduction passes within a node through shared cells; by default none"),
		cell:                  settings.Duration("shared_cell_overhead", "processor time to pass such data, in place of all the overheads of a message").Default(0).Read(keys),
		pack:                  settings.Duration("pack_overhead", "processor time to pack one message of Bruck's alltoall").Default(0).Read(keys),
		packBlock:             settings.Duration("pack_block_overhead", "more for each block in it").Default(0).Read(keys),
		packBandwidth:         settings.Rate("pack_bandwidth", "at which a rank packs, unpacks and rotates data in Bruck's algorithms").Read(keys),
		registrations:         settings.Int("registration_cache", "buffers that a node keeps registered with the network; a collective with more steps than a rank's part of them registers each anew").Default(0).AtLeast(0).AtMost(1 << 30).Read(keys),
		registration:          settings.Duration("registration_overhead", "processor time to register a message with a handshake to another node").Default(0).Read(keys),
		registrationBandwidth: settings.Rate("registration_bandwidth", "at which its bytes are registered").Read(keys),
	}
}

func (c *stepCosts) entryTime(s *signature) sim.Time {
	if s.op != "" && s.collective != OpBarrier {
		return c.entry.Add(c.reductionEntry)
	}
	return c.entry
}

// usesCell reports whether a step is only a write to memory that both ranks see.
func (u *runner) usesCell(size sim.Bytes, local bool) bool {
	return local && size < u.rank.world.config.steps.cellsBelow && u.call.signature.collective.carriesOneValue() && u.call.plan.Parts == 0
}

func (u *runner) sendTime(m *message, t *terms) sim.Time {
	switch c := &m.world.config.steps; {
	case u.usesCell(m.content.size, m.isLocal()):
		return c.cell
	case m.isLocal() && c.localSend > 0:
		return t.send.Add(c.localSend)
	case c.registration == 0 && c.registrationBandwidth == sim.Unlimited:
		return t.send.Add(c.send)
	default:
		return t.send.Add(c.send).Add(u.registrationTime(m))
	}
}

func (u *runner) receiveTime(size sim.Bytes, local bool, t *terms) sim.Time {
	if u.usesCell(size, local) {
		return 0
	}
	return t.receive
}

// packTime is for a message of one of Bruck's algorithms. With its first, a rank also pays for the
// two copies of all its blocks that put them in Bruck's order and back.
func (u *runner) packTime(s schedule.Span, size sim.Bytes) (takes sim.Time) {
	c, ranks, blocks := &u.rank.world.config.steps, u.call.group.size, 1
	if u.action == schedule.ForwardBlocks {
		blocks = blocksWithBit(ranks, int(s.First))
		takes = c.pack.Add(c.packBlock.Times(blocks)).Add(c.packBandwidth.TimeFor(size))
	}
	if u.step == 1 && len(u.call.plan.Phases) == 1 {
		takes = takes.Add(c.packBandwidth.TimeForFraction(2 * float64(size) / float64(blocks) * float64(ranks)))
	}
	return takes
}

// blocksWithBit counts the numbers below ranks that have a bit set.
func blocksWithBit(ranks, bit int) int { return ranks/(2*bit)*bit + max(ranks%(2*bit)-bit, 0) }

// registrationTime is for a message whose buffer has left the cache since the last call, as it has in a long phase.
func (u *runner) registrationTime(m *message) sim.Time {
	c := &m.world.config.steps
	if m.isLocal() || !m.needsHandshake() {
		return 0
	} else if _, isLong := u.call.plan.Phases[u.phase].Steps(u.position(), c.registrations/m.world.job.RanksPerNode()); !isLong {
		return 0
	}
	return c.registration.Add(c.registrationBandwidth.TimeFor(m.content.size))
}
