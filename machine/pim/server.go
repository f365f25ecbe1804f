package pim

import (
	"cmp"
	"context"
	"sync/atomic"

	"hpcsim/internal/base/cores"
	"hpcsim/internal/base/progress"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// A server is the hardware during one run.
type server struct {
	ctx    context.Context
	engine *sim.Engine
	config *Config
	ranks  []rank
	// mramCopies are at most one for each channel; controlCopies reach WRAM and IRAM.
	mramCopies, controlCopies sharedCPU
	starting                  []start
	watched                   *observer
	inCluster                 bool
	misalignedLines           map[string]bool
}

// A rank does what the host asks of it in order.
type rank struct {
	number    int
	channel   *turns
	allocated bool
	lane
}

func newServer(ctx context.Context, engine *sim.Engine, c *Config) *server {
	h := &c.host
	s := &server{ctx: ctx, engine: engine, config: c, ranks: make([]rank, c.Ranks), misalignedLines: map[string]bool{}}
	s.mramCopies = sharedCPU{engine: engine, slowdown: func(n int) float64 { return 1 + h.channelInterference*float64(n-1) }}
	s.controlCopies = sharedCPU{engine: engine, slowdown: func(n int) float64 { return max(1, float64(n)/float64(h.wramRanks)) }}
	channels := map[int]*turns{}
	for i := range s.ranks {
		number := i/(h.ranksPerChannel*h.channelInterleave)*h.channelInterleave + i/c.ranksPerDIMM%h.channelInterleave
		if channels[number] == nil {
			channels[number] = new(turns)
		}
		s.ranks[i] = rank{number: i, channel: channels[number]}
	}
	return s
}

// copy lets the time of one rank's part of a transfer pass.
func (s *server) copy(r *rank, direction Direction, inMRAM bool, lines lineCounts, size sim.Bytes, done func()) {
	if !inMRAM {
		alone := s.config.host.controlTime(lines, size)
		s.controlCopies.start(alone, s.observeCopy(alone, done))
		return
	}
	alone := s.config.host.mramTime(direction, lines, size)
	done = s.observeCopy(alone, done)
	r.channel.add(func(next func()) {
		s.mramCopies.start(alone, func() {
			next()
			done()
		})
	})
}

// A start is a launch on one rank.
type start struct {
	dpus []*dpu
	done func(error)
	path *record.Path
}

// launch runs the kernel on some DPUs of one rank, and calls done when the slowest has ended.
func (s *server) launch(dpus []*dpu, done func(error)) {
	one := start{dpus: dpus, done: done}
	if o := s.observer(); o != nil {
		one.path = o.For(int64(s.engine.Now()), record.Latency)
	}
	s.starting = append(s.starting, one)
	if len(s.starting) == 1 {
		s.engine.AtInstantEnd(sim.EventFunc(s.executeStarting))
	}
}

// executeStarting computes all the launches of an instant on the computer's cores.
// Nothing can reach a DPU while it runs, so its whole launch can be computed ahead.
func (s *server) executeStarting() {
	starts := s.starting
	s.starting = nil
	var all []*dpu
	for _, one := range starts {
		all = append(all, one.dpus...)
	}
	failures, logs := make([]error, len(all)), make([]*taskletLog, len(all))
	for i, d := range all {
		logs[i] = s.watched.logFor(d, s.engine.Now())
	}
	meter, now := progress.From(s.ctx), s.engine.Now().Seconds()
	var ended atomic.Int64
	report := func(events int) {
		meter.Advance(progress.State{VirtualSeconds: now, Events: int64(events), Done: int(ended.Load()), Total: len(all), Thing: "DPU"})
	}
	cores.Each(s.ctx, len(all), func(i int) {
		failures[i] = all[i].execute(s.ctx, report, logs[i])
		all[i].faulted = failures[i] != nil
		ended.Add(1)
	})
	if s.ctx.Err() != nil {
		s.engine.Fail(context.Cause(s.ctx))
		return
	}
	s.warnOfMisalignments(all)
	for _, one := range starts {
		slowest, failure := Counters{}, cmp.Or(failures[:len(one.dpus)]...)
		for _, d := range one.dpus {
			if d.counters.Cycles > slowest.Cycles {
				slowest = d.counters
			}
		}
		if s.watched != nil {
			s.watched.noteLaunch(one, slowest, s.config.Frequency)
		}
		failures = failures[len(one.dpus):]
		s.engine.After(s.config.Frequency.TimeFor(slowest.Cycles), sim.EventFunc(func() { one.done(failure) }))
	}
}
