package harness

import (
	"context"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A Repetition is one timed run of the host program.
type Repetition struct {
	Outcome
	Times    pim.Times
	counters pim.Counters
	interDPU sim.Time
	launches int
}

// Run repeats the host program, and reports the mean.
func (w *Workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	var timed []Repetition
	whole, err := pim.Run(ctx, p.PIM, func(h *pim.Host) {
		program, _ := w.Program()
		s := NewSession(ctx, h, w.Options)
		s.SetUp(program, !w.WithAlloc, !w.WithLoad)
		for i := range w.warmup + w.repetitions {
			if i == w.warmup {
				h.BeginTiming()
			}
			if r := w.repeat(s, program); i >= w.warmup {
				timed = append(timed, r)
			}
		}
		if !w.WithAlloc {
			h.Must(s.Set.Free())
		}
	})
	if err != nil {
		return nil, err
	}
	return w.result(p.PIM, timed, whole), nil
}

func (w *Workload) repeat(s *Session, program *pim.Program) Repetition {
	before := s.Host.Times()
	s.Counters, s.interDPU, s.launches = pim.Counters{}, 0, 0
	s.SetUp(program, w.WithAlloc, w.WithLoad)
	r := Repetition{Outcome: w.Repeat(s)}
	if s.Host.EndTiming(); w.WithAlloc {
		s.Host.Must(s.Set.Free())
	}
	after := s.Host.Times()
	// As in PrIM, merging the DPUs' results on the host is part of reading them.
	r.Times = pim.Times{
		Alloc: after.Alloc - before.Alloc, Load: after.Load - before.Load, Write: after.Write - before.Write,
		Kernel: after.Kernel - before.Kernel, Read: after.Read - before.Read + after.Compute - before.Compute,
	}
	if w.WithFree {
		s.Host.EndTiming()
		r.Times.Free = after.Free - before.Free
	}
	r.counters, r.interDPU, r.launches = s.Counters, s.interDPU, s.launches
	return r
}
