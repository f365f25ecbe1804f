package memory

import (
	"os"
	"runtime/debug"

	"hpcsim/sim"
)

// A Pacer decides when the garbage collector runs, for a process that does nothing but one study.
//
// Each collection scans every rank's stack, and Go's own pacing both collects often while the
// ranks start and lets the heap double afterwards. The pacer collects only at the memory that
// the study is expected to need, or a little above what it turns out to need.
type Pacer struct {
	expected, ceiling sim.Bytes
	set               sim.Bytes
	pages             pages
	// ofPrograms says that the runs are users' programs. Their estimate is a guess, much of it is not ours, and their messages make much garbage.
	ofPrograms bool
}

// NewPacer takes over from Go's pacing, unless the user has set that. Ceiling is 0 if there is none.
func NewPacer(expected, ceiling sim.Bytes, ofPrograms bool) *Pacer {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	p := &Pacer{expected: expected, ceiling: ceiling, ofPrograms: ofPrograms}
	if ofPrograms && expected > sim.GiB {
		p.pages.reserve(expected / 2)
	} else {
		p.pages.reserve(p.limit(0))
	}
	debug.SetGCPercent(-1)
	p.Adjust()
	return p
}

// wanted is the limit without a ceiling.
func (p *Pacer) wanted(live sim.Bytes) sim.Bytes {
	// The estimate includes the program, which the limit does not. A small run gets less slack, or its garbage would outweigh it.
	const slack, program, least = 48 * sim.MiB, 20 * sim.MB, 68 * sim.MB
	if p.ofPrograms {
		return max(least, live+live/3, 2*live-128*sim.MiB)
	}
	return max(least,
		p.expected-program+min(p.expected/10, slack+program),
		live+min(live/4, max(live/12, 256*sim.MiB))+min(live/10, slack))
}

func (p *Pacer) limit(live sim.Bytes) sim.Bytes {
	limit := p.wanted(live)
	if p.ceiling > 0 {
		// Collecting all the time would only postpone the end of a run that does not fit.
		return min(limit, max(p.ceiling-p.ceiling/10, live+live/10))
	}
	return limit
}

// Adjust must be called many times a second. A nil Pacer does nothing.
func (p *Pacer) Adjust() {
	if p != nil {
		now := readUsage()
		// Setting it stops every goroutine for a moment, so small changes are skipped.
		if limit := p.limit(now.live); limit > p.set+p.set/100 || limit < p.set-p.set/10 {
			p.set = limit
			debug.SetMemoryLimit(int64(limit))
		}
		p.pages.prepare(now.inUse)
	}
}
