package pim

import (
	"slices"

	"hpcsim/sim"
)

// Load puts a program on the DPUs, and zeroes their WRAM. The MRAM keeps its contents.
func (s Set) Load(program *Program) error {
	if err := s.enter(); err != nil {
		return err
	}
	h := s.host
	im, err := program.link(h.server.config)
	if err == nil {
		err = s.idle()
	}
	if err != nil {
		return err
	}
	costs := &h.server.config.host
	return h.submit(call{parts: s.parts(), overhead: costs.wramPush[ToDPU], perRank: costs.rankOverhead, account: &h.times.Load, work: func(p part, done func(error)) {
		for _, d := range p.dpus {
			d.load(im)
		}
		// One broadcast reaches all the lines of a rank.
		h.server.controlCopies.start(costs.controlTime(lineCounts{1}, im.codeSize+sim.Bytes(im.globals)), func() { done(nil) })
	}})
}

// Launch runs the kernel on the DPUs. A fault in one is an [ErrFault] that names it.
func (s Set) Launch(flags ...Flag) error {
	async := slices.Contains(flags, Async)
	if err := s.enter(); err != nil {
		return err
	}
	for _, one := range s.DPUs() {
		if _, err := one.program(); err != nil {
			return err
		}
	}
	if err := s.idle(); err != nil && !async {
		return err
	}
	h, parts := s.host, s.parts()
	for _, p := range parts {
		h.laneOf(p.rank).launches++
	}
	return h.submit(call{
		parts: parts, overhead: h.server.config.host.launch, perRank: h.server.config.host.launchRank, async: async, account: &h.times.Kernel,
		work: func(p part, done func(error)) { h.server.launch(p.dpus, done) },
		over: func(p part) { h.laneOf(p.rank).launches-- },
	})
}

// Sync waits for the asynchronous calls on the set's ranks, and returns their first failure.
func (s Set) Sync() error {
	if err := s.enter(); err != nil {
		return err
	}
	return s.host.drain(s.parts())
}

// Free waits for the set that [Host.Alloc] returned, and releases its ranks.
func (s Set) Free() error {
	if err := s.enter(); err != nil {
		return err
	} else if s.Len() != s.owner.size {
		return ErrInvalidSet.because("only a whole allocation can be freed, and this is %d of its %d DPUs", s.Len(), s.owner.size)
	}
	h, parts, err := s.host, s.parts(), s.Sync()
	for _, d := range s.dpus {
		d.mram, d.wram, d.prepared = mram{}, nil, Buffer{}
	}
	s.owner.freed = true
	h.spend(h.server.config.host.freeRank.Times(len(parts)), &h.times.Free)
	for _, p := range parts {
		p.rank.allocated = false
	}
	return err
}
