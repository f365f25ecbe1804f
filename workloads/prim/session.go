package prim

import (
	"context"
	"unsafe"

	"hpcsim/internal/base/cores"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A session is a benchmark's host program while it runs. Any error of the library ends the run.
type session struct {
	*options
	ctx  context.Context
	host *pim.Host
	set  pim.Set
	// Of the present repetition: the slowest DPU of each launch added up, and the time between the launches.
	counters pim.Counters
	interDPU sim.Time
	launches int
}

// A repetition is one timed run of the host program.
type repetition struct {
	outcome
	times    pim.Times
	counters pim.Counters
	interDPU sim.Time
	launches int
}

func (o *options) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	var timed []repetition
	whole, err := pim.Run(ctx, p.PIM, func(h *pim.Host) {
		program, _ := o.program(o)
		s := &session{options: o, ctx: ctx, host: h}
		s.setUp(program, !o.withAlloc, !o.withLoad)
		for i := range o.warmup + o.repetitions {
			if i == o.warmup {
				h.BeginTiming()
			}
			if r := s.repeat(program); i >= o.warmup {
				timed = append(timed, r)
			}
		}
		if !o.withAlloc {
			h.Must(s.set.Free())
		}
	})
	if err != nil {
		return nil, err
	}
	return o.result(p.PIM, timed, whole), nil
}

func (s *session) setUp(program *pim.Program, alloc, load bool) {
	if alloc {
		var err error
		s.set, err = s.host.Alloc(s.dpus)
		s.host.Must(err)
	}
	if load {
		s.host.Must(s.set.Load(program))
	}
}

func (s *session) repeat(program *pim.Program) repetition {
	before := s.host.Times()
	s.counters, s.interDPU, s.launches = pim.Counters{}, 0, 0
	s.setUp(program, s.withAlloc, s.withLoad)
	r := repetition{outcome: s.run(s)}
	if s.host.EndTiming(); s.withAlloc {
		s.host.Must(s.set.Free())
	}
	after := s.host.Times()
	// As in PrIM, merging the DPUs' results on the host is part of reading them.
	r.times = pim.Times{
		Alloc: after.Alloc - before.Alloc, Load: after.Load - before.Load, Write: after.Write - before.Write,
		Kernel: after.Kernel - before.Kernel, Read: after.Read - before.Read + after.Compute - before.Compute,
	}
	if s.withFree {
		s.host.EndTiming()
		r.times.Free = after.Free - before.Free
	}
	r.counters, r.interDPU, r.launches = s.counters, s.interDPU, s.launches
	return r
}

func (s *session) push(direction pim.Direction, symbol string, offset, size int, bufferOf func(dpu int) pim.Buffer) {
	for i, dpu := range s.set.DPUs() {
		dpu.Prepare(bufferOf(i))
	}
	s.host.Must(s.set.Push(direction, symbol, offset, size))
}

// pushArguments sends each DPU the same number of arguments.
func (s *session) pushArguments(argumentsOf func(dpu int) []int) {
	s.push(pim.ToDPU, argumentsSymbol, 0, 4*len(argumentsOf(0)), func(dpu int) pim.Buffer { return argumentBuffer(argumentsOf(dpu)...) })
}

func argumentBuffer(arguments ...int) pim.Buffer {
	words := make([]uint32, len(arguments))
	for i, argument := range arguments {
		words[i] = uint32(argument)
	}
	return pim.Slice(words)
}

// scatter gives DPU d the count values of an input from d × count on.
func scatter[T pim.Element](s *session, offset, count int, value func(i int) T) {
	s.push(pim.ToDPU, pim.MRAMHeap, offset, count*sizeOf[T](), func(dpu int) pim.Buffer { return generated(dpu*count, count, value) })
}

func generated[T pim.Element](first, count int, value func(i int) T) pim.Buffer {
	return pim.Generated(count, func(from int, into []T) {
		for i := range into {
			into[i] = value(first + from + i)
		}
	})
}

// gather reads count values from each DPU in one parallel transfer.
func gather[T pim.Element](s *session, symbol string, offset, count int) []T {
	all := make([]T, s.dpus*count)
	s.push(pim.FromDPU, symbol, offset, count*sizeOf[T](), func(dpu int) pim.Buffer { return pim.Slice(all[dpu*count:][:count]) })
	return all
}

func sizeOf[T pim.Element]() int { return int(unsafe.Sizeof(T(0))) }

func (s *session) launch() {
	s.host.Must(s.set.Launch())
	slowest := s.set.Counters()
	s.counters.Cycles += slowest.Cycles
	s.counters.Instructions += slowest.Instructions
	s.counters.DMACycles += slowest.DMACycles
	s.launches++
}

// betweenLaunches times work that carries data from one launch to the next.
func (s *session) betweenLaunches(work func()) {
	began := s.host.Now()
	work()
	s.interDPU += s.host.Now() - began
}

// each is a loop of the simulator's own, on all cores, that stops the run if it is cancelled.
func (s *session) each(n int, work func(i int)) {
	cores.Each(s.ctx, n, work)
	s.host.Must(context.Cause(s.ctx))
}
