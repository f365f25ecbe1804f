package mpi

import (
	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

// copyCosts say what a message costs within a node. A copy takes its receiver's time, and then its part
// of the memory's. Buffers are taken to be in use again and again, so they stay in cache if they fit.
type copyCosts struct {
	cache                      sim.Bytes
	bandwidth, cachedBandwidth sim.Rate
	sharedHits, freshTraffic   float64
}

func readCopyCosts(keys *settings.Table) copyCosts {
	c := copyCosts{
		bandwidth:       settings.Rate("copy_bandwidth", "at which one rank copies a message with a handshake from another on its node").Read(keys),
		cache:           settings.Size("cache_size", "of all the cores of a node; copies within it spare `memory_bandwidth`").Default(0).Read(keys),
		cachedBandwidth: settings.Rate("cache_bandwidth", "`copy_bandwidth` for data that is in cache").Read(keys),
		sharedHits:      settings.Number("cache_sharing", "share of the data of a collective, or of a message without a handshake, that another rank finds in cache if it fits").Default(1).AtLeast(0).AtMost(1).Read(keys),
		freshTraffic:    settings.Number("fresh_traffic", "what a copy of data that its sender has just written takes of `memory_bandwidth`, where other data takes 1").Default(1).AtLeast(0.01).AtMost(100).Read(keys),
	}
	if c.cache == 0 {
		keys.Unused("without a `cache_size`", "cache_bandwidth", "cache_sharing", "fresh_traffic")
	}
	return c
}

// buffers are all that a rank reads and writes in one call.
type buffers struct {
	size float64
	// shared says that other cores use them too, and fresh that the sender has just written the message.
	shared, fresh bool
}

func (m *message) usesCache() bool { return m.world.config.copies.cache > 0 && m.isLocal() }

// findInCache takes every rank of the node to have buffers like the sender's.
func (m *message) findInCache(b buffers) {
	c := &m.world.config.copies
	if !m.needsHandshake() { // it passes through a buffer of the library
		b.shared, b.fresh = true, true
	}
	hits, traffic := min(1, float64(c.cache)/max(1, b.size*float64(m.world.job.RanksPerNode()))), 1.0
	hits *= hits // measured rates fall faster than the share that fits
	if b.shared {
		hits *= c.sharedHits
	}
	if b.fresh {
		traffic = c.freshTraffic
	}
	m.hits, m.extra = float32(hits), float32((1-hits)*traffic-1)
}

func (m *message) copyTime() sim.Time {
	c, size, hits := &m.world.config.copies, float64(m.content.size), float64(m.hits)
	return c.cachedBandwidth.TimeForFraction(size * hits).Add(c.bandwidth.TimeForFraction(size * (1 - hits)))
}

// copyFrom returns when the receiver has made its copy, if it can begin at some time. It makes one at a time.
func (m *message) copyFrom(earliest sim.Time) sim.Time {
	w, takes := m.world, m.copyTime()
	if takes == 0 {
		return earliest
	} else if w.copyingUntil == nil {
		w.copyingUntil = make([]sim.Time, len(w.ranks))
	}
	until := &w.copyingUntil[m.to.id]
	*until = max(*until, earliest).Add(takes)
	return *until
}

// buffersFor works out a call's buffers from one of its messages.
func (c *call) buffersFor(rank int, a schedule.Action, s schedule.Span, message sim.Bytes) buffers {
	whole := float64(message)
	if sparse, ok := c.payload.(sparsePayload); ok {
		return buffers{size: whole * float64(sparse.blocks(rank))}
	}
	switch a {
	case schedule.ForwardBlocks:
		whole *= 2
	case schedule.PassBlocks, schedule.CombineHalf, schedule.CombineRound, schedule.CombineSegment:
		whole *= float64(c.group.size) / float64(max(s.Count, 1))
	}
	switch c.signature.collective {
	case OpAlltoall:
		return buffers{size: 2 * whole, shared: true, fresh: a == schedule.ForwardBlocks}
	case OpBcast, OpAllgather, OpGather, OpScatter:
		return buffers{size: whole, shared: true, fresh: true}
	}
	return buffers{size: 3 * whole, shared: true, fresh: true} // a reduction has an input, a result and a scratch buffer
}
