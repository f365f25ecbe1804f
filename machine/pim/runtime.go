package pim

import (
	"cmp"
	"fmt"
	"math"

	"hpcsim/internal/base/warnings"
	"hpcsim/machine/pim/internal/dpucode"
)

// A compiledLaunch is the state of the DPU's runtime during one launch of a kernel in C.
type compiledLaunch struct {
	*dpucode.Launch
	// mutexes are by the low byte of an address, as a DPU has 256 lock bits. The others are by address.
	mutexes    [256]*Mutex
	barriers   map[uint32]*Barrier
	semaphores map[uint32]*Semaphore
	printing   Mutex
}

// A compiledTasklet carries out what a tasklet's code asks of the runtime.
type compiledTasklet struct {
	*Tasklet
	*compiledLaunch
	dpu *dpu
}

// runCompiled is the kernel of every compiled program.
func runCompiled(t *Tasklet) {
	d := t.pipe.dpu
	if d.image.compiled == nil {
		t.fail(kernelPanic, "the kernel of a program from ReadProgram runs only in that program")
	}
	t.thread = t.pipe.compiled.Thread(&compiledTasklet{t, t.pipe.compiled, d}, t.id, d.image.compiled.stacks[t.id])
	t.thread.Run(mostOwed)
	if size := d.image.compiled.stacks[t.id].Size; t.thread.StackExcess > 0 {
		warnings.Add(t.pipe.ctx, fmt.Sprintf("a stack of %d B may be too small for %s on a real DPU: its variables fit, but not with an estimate of the registers that calls save", size, d.image.compiled.name))
	}
}

func (c *compiledImage) launch(d *dpu) *compiledLaunch {
	return &compiledLaunch{Launch: c.code.Launch(d.wram), barriers: map[uint32]*Barrier{}, semaphores: map[uint32]*Semaphore{}, printing: Mutex{name: "printf"}}
}

func (t *compiledTasklet) Settle() { t.pay() }

func (t *compiledTasklet) Fail(cause, detail string) { t.fail(cause, "%s", detail) }

func (t *compiledTasklet) Call(r dpucode.Routine, arguments [dpucode.MostArguments]uint32) (result uint64) {
	if profile := t.pipe.profile; profile != nil {
		defer profile.chargeSince(t.Tasklet, t.charged())
	}
	switch a, b, c := arguments[0], arguments[1], arguments[2]; r {
	case dpucode.ReadMRAM:
		t.dma(Read[byte], a, b, c)
	case dpucode.WriteMRAM:
		t.dma(Write[byte], a, b, c)
	case dpucode.Lock:
		t.mutex(a).Lock(t.Tasklet)
	case dpucode.TryLock:
		return t.tryLock(t.mutex(a))
	case dpucode.Unlock:
		t.unlock(t.mutex(a))
	case dpucode.BarrierWait:
		t.barrier(a).Wait(t.Tasklet)
	case dpucode.SemaphoreTake:
		t.useSemaphore(a, (*Semaphore).Take)
	case dpucode.SemaphoreGive:
		t.useSemaphore(a, (*Semaphore).Give)
	case dpucode.Notify:
		t.Notify()
	case dpucode.WaitFor:
		return t.waitFor(int(int32(a)))
	case dpucode.Alloc:
		return uint64(t.allocate(int(int32(a)), 1, dmaAlignment))
	case dpucode.AllocAligned:
		return uint64(t.allocate(int(int32(a)), 1, roundUp(int(max(1, min(b, MaxDMA))), dmaAlignment)))
	case dpucode.ResetHeap:
		t.ResetHeap()
		return uint64(t.dpu.heapTop)
	case dpucode.CounterGet:
		return t.useCounter(keepCounting, false)
	case dpucode.CounterConfigure:
		return t.useCounter(counted(a&3), b != 0)
	case dpucode.Copy, dpucode.Move:
		t.copyBytes(a, b, c, r == dpucode.Move)
		return uint64(a)
	case dpucode.Fill:
		t.fillBytes(a, byte(b), c)
		return uint64(a)
	case dpucode.Printf:
		return t.printf(a, b)
	case dpucode.Puts:
		t.print(t.text(a, math.MaxInt32)+"\n", 0)
	case dpucode.Putchar:
		t.print(string([]byte{byte(a)}), 0)
		return uint64(byte(a))
	case dpucode.Fault:
		t.pay()
		t.Fail(cmp.Or(faultCodes[a], "stopped by the program"), fmt.Sprintf("fault %d", a))
	case dpucode.Abort:
		t.pay()
		t.Fail("stopped by the program", "abort was called")
	}
	return 0
}

// faultCodes are the SDK's.
var faultCodes = map[uint32]string{
	1: heapFull, 2: divisionByZero, 3: "an assertion failed", 4: "halt was called", 5: logFull,
	8: "the two addresses of mram_write_unaligned differ modulo 8",
}

func (t *compiledTasklet) mutex(address uint32) *Mutex {
	m := &t.mutexes[byte(address)]
	if *m == nil {
		*m = &Mutex{name: t.dpu.image.compiled.nameAt(address)}
	}
	return *m
}

func (t *compiledTasklet) tryLock(m *Mutex) (taken uint64) {
	if t.spend(2); m.holder != nil {
		return 0
	}
	m.holder = t.Tasklet
	return 1
}

// unlock lets a free mutex be unlocked, as a DPU does.
func (t *compiledTasklet) unlock(m *Mutex) {
	if m.holder != t.Tasklet {
		if t.pay(); m.holder == nil {
			t.Charge(1)
			return
		}
	}
	m.Unlock(t.Tasklet)
}

// A barrier_t or a sem_t has four bytes, with these among them.
const syncObjectSize, countField, initialCountField = 4, 1, 2

func (t *compiledTasklet) barrier(address uint32) *Barrier {
	b, size := t.barriers[address], int(t.inWRAM(badSync, address, syncObjectSize)[initialCountField])
	if b == nil {
		b = &Barrier{lock: Mutex{name: t.dpu.image.compiled.nameAt(address)}}
		t.barriers[address] = b
	}
	if b.size = size; size == 0 {
		t.fail(badSync, "the barrier %q is for 0 tasklets: declare it with BARRIER_INIT", b.lock.name)
	}
	return b
}

// useSemaphore keeps the value in WRAM, so that it outlasts the launch.
func (t *compiledTasklet) useSemaphore(address uint32, use func(*Semaphore, *Tasklet)) {
	s, count := t.semaphores[address], &t.inWRAM(badSync, address, syncObjectSize)[countField]
	if s == nil {
		// It gets a fault for overflowing, and so needs no warning.
		s = &Semaphore{lock: Mutex{name: t.dpu.image.compiled.nameAt(address)}, overflowed: true}
		t.semaphores[address] = s
	}
	s.value = int(int8(*count)) // which the program may have set itself
	if use(s, t.Tasklet); s.value > math.MaxInt8 {
		t.fail(badSync, "the semaphore %q has reached %d, and a DPU's byte holds at most %d; a launch does not reset it", s.lock.name, s.value, math.MaxInt8)
	}
	*count = byte(s.value)
}

func (t *compiledTasklet) waitFor(id int) (failure uint64) {
	const already = 7 // EALREADY
	if id >= 0 && id < t.Count() && t.pipe.tasklets[id].shake.waiter != nil {
		if t.pay(); t.pipe.tasklets[id].shake.waiter != nil {
			t.Charge(waitBefore)
			return already
		}
	}
	t.WaitFor(id)
	return 0
}
