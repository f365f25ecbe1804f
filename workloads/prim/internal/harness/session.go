package harness

import (
	"context"
	"unsafe"

	"hpcsim/internal/base/cores"
	"hpcsim/machine/pim"
	"hpcsim/sim"
)

// A Session is a benchmark's host program while it runs. Any error of the library ends the run.
type Session struct {
	*Options
	Ctx  context.Context
	Host *pim.Host
	Set  pim.Set
	// Of the present repetition: the slowest DPU of each launch added up, and the time between the launches.
	Counters pim.Counters
	interDPU sim.Time
	launches int
}

// NewSession starts a host program, which has no DPUs yet.
func NewSession(ctx context.Context, host *pim.Host, o *Options) *Session {
	return &Session{Options: o, Ctx: ctx, Host: host}
}

// SetUp allocates the DPUs and loads the program, or does one of the two.
func (s *Session) SetUp(program *pim.Program, alloc, load bool) {
	if alloc {
		var err error
		s.Set, err = s.Host.Alloc(s.DPUs)
		s.Host.Must(err)
	}
	if load {
		s.Host.Must(s.Set.Load(program))
	}
}

// Push moves a buffer to or from each DPU in one parallel transfer.
func (s *Session) Push(direction pim.Direction, symbol string, offset, size int, bufferOf func(dpu int) pim.Buffer) {
	for i, dpu := range s.Set.DPUs() {
		dpu.Prepare(bufferOf(i))
	}
	s.Host.Must(s.Set.Push(direction, symbol, offset, size))
}

// PushArguments sends each DPU the same number of arguments.
func (s *Session) PushArguments(argumentsOf func(dpu int) []int) {
	s.Push(pim.ToDPU, ArgumentsSymbol, 0, 4*len(argumentsOf(0)), func(dpu int) pim.Buffer { return ArgumentBuffer(argumentsOf(dpu)...) })
}

// ArgumentBuffer packs a kernel's arguments as 32-bit words.
func ArgumentBuffer(arguments ...int) pim.Buffer {
	words := make([]uint32, len(arguments))
	for i, argument := range arguments {
		words[i] = uint32(argument)
	}
	return pim.Slice(words)
}

// Scatter gives DPU d the count values of an input from d × count on.
func Scatter[T pim.Element](s *Session, offset, count int, value func(i int) T) {
	s.Push(pim.ToDPU, pim.MRAMHeap, offset, count*SizeOf[T](), func(dpu int) pim.Buffer { return Generated(dpu*count, count, value) })
}

// Generated returns count values of an input from first on, without storing them.
func Generated[T pim.Element](first, count int, value func(i int) T) pim.Buffer {
	return pim.Generated(count, func(from int, into []T) {
		for i := range into {
			into[i] = value(first + from + i)
		}
	})
}

// Gather reads count values from each DPU in one parallel transfer.
func Gather[T pim.Element](s *Session, symbol string, offset, count int) []T {
	all := make([]T, s.DPUs*count)
	s.Push(pim.FromDPU, symbol, offset, count*SizeOf[T](), func(dpu int) pim.Buffer { return pim.Slice(all[dpu*count:][:count]) })
	return all
}

// SizeOf returns the bytes of an element.
func SizeOf[T pim.Element]() int { return int(unsafe.Sizeof(T(0))) }

// Launch runs the kernel on every DPU, and adds up what the slowest did.
func (s *Session) Launch() {
	s.Host.Must(s.Set.Launch())
	slowest := s.Set.Counters()
	s.Counters.Cycles += slowest.Cycles
	s.Counters.Instructions += slowest.Instructions
	s.Counters.DMACycles += slowest.DMACycles
	s.launches++
}

// BetweenLaunches times work that carries data from one launch to the next.
func (s *Session) BetweenLaunches(work func()) {
	began := s.Host.Now()
	work()
	s.interDPU += s.Host.Now() - began
}

// Each is a loop of the simulator's own, on all cores, that stops the run if it is cancelled.
func (s *Session) Each(n int, work func(i int)) {
	cores.Each(s.Ctx, n, work)
	s.Host.Must(context.Cause(s.Ctx))
}
