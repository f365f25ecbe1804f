package pim

import (
	"fmt"
	"slices"

	"hpcsim/internal/record"
)

// syncObjects are made on first use, and last for one launch.
type syncObjects struct {
	heap       Mutex
	all        Barrier
	mutexes    map[string]*Mutex
	barriers   map[string]*Barrier
	semaphores map[string]*Semaphore
}

// named returns the object of a name, made if need be. Each takes one of the DPU's lock bits.
func named[T Mutex | Barrier | Semaphore](t *Tasklet, objects *map[string]*T, name string, fresh T) *T {
	const lockBits = 256
	if object := (*objects)[name]; object != nil {
		return object
	}
	o := &t.pipe.objects
	taken := len(o.mutexes) + len(o.barriers) + len(o.semaphores)
	if t.checkLockBits(taken + 1); taken == lockBits {
		t.fail(badSync, "%q needs one more than the DPU's %d lock bits", name, lockBits)
	}
	if *objects == nil {
		*objects = map[string]*T{}
	}
	made := fresh
	(*objects)[name] = &made
	return &made
}

// A Mutex is a spin lock: a tasklet that waits for it keeps its share of the pipeline.
type Mutex struct {
	name     string
	holder   *Tasklet
	spinning []*Tasklet
}

// Mutex returns the DPU's mutex of a name.
func (t *Tasklet) Mutex(name string) *Mutex {
	return named(t, &t.pipe.objects.mutexes, name, Mutex{name: name})
}

// Lock takes the mutex.
func (m *Mutex) Lock(t *Tasklet) {
	t.spend(1)
	if m.holder == nil {
		m.holder = t
		return
	}
	m.spinning, t.waiting = append(m.spinning, t), mutexWait{m}
	t.pipe.note(t, "spin on a mutex", record.Idle)
	t.giveWay()
	t.pipe.note(t, "run", record.Computing)
}

// Unlock passes the mutex to the tasklet that has waited longest.
func (m *Mutex) Unlock(t *Tasklet) {
	t.spend(1)
	if m.holder == nil {
		t.fail(badSync, "the mutex %q is unlocked, and nobody holds it", m.name)
	}
	m.holder = nil
	if waiting := int64(len(m.spinning)); waiting > 0 {
		m.holder = m.spinning[0]
		m.spinning = slices.Delete(m.spinning, 0, 1)
		// The spinners' attempts are spread over the time of one instruction.
		t.pipe.schedule(m.holder, ticksPerCycle/(waiting+1))
	}
}

type mutexWait struct{ *Mutex }

func (w mutexWait) String() string {
	return fmt.Sprintf("for the mutex %q, which tasklet %d holds", w.name, w.holder.id)
}

// A Barrier makes some tasklets sleep until all of them have arrived.
type Barrier struct {
	lock   Mutex
	size   int
	asleep []*Tasklet
}

// Barrier waits for all the tasklets of the DPU.
func (t *Tasklet) Barrier() { t.pipe.objects.all.Wait(t) }

// BarrierOf returns the DPU's barrier of a name, for some number of its tasklets.
func (t *Tasklet) BarrierOf(name string, tasklets int) *Barrier {
	b := named(t, &t.pipe.objects.barriers, name, Barrier{lock: Mutex{name: name}, size: tasklets})
	if tasklets < 1 || tasklets != b.size {
		t.fail(badSync, "the barrier %q cannot be for %d tasklets: it needs the same number, 1 or more, at every use", name, tasklets)
	}
	return b
}

// Wait returns when the last tasklet has arrived. That one wakes the others, one at a time.
func (b *Barrier) Wait(t *Tasklet) {
	const beforeLock, underLock, afterWaking, toWakeOne = 2, 11, 2, 4
	t.Charge(beforeLock)
	b.lock.Lock(t)
	if len(b.asleep)+1 < b.size {
		t.Charge(underLock)
		b.lock.Unlock(t)
		b.asleep = append(b.asleep, t)
		t.sleep(barrierWait{b})
	} else {
		t.Charge(underLock - toWakeOne - 1)
		for _, sleeper := range b.asleep {
			t.spend(toWakeOne)
			t.pipe.wake(sleeper)
		}
		b.asleep = b.asleep[:0]
		b.lock.Unlock(t)
	}
	t.Charge(afterWaking)
}

type barrierWait struct{ *Barrier }

func (w barrierWait) String() string {
	return fmt.Sprintf("at the barrier %q, which %d of %d have reached", w.lock.name, len(w.asleep), w.size)
}

// A Semaphore is a counter that makes a tasklet sleep while it is zero.
type Semaphore struct {
	lock       Mutex
	value      int
	overflowed bool
	asleep     []*Tasklet
}

// Semaphore returns the DPU's semaphore of a name. Its first use in a launch sets its value.
// A real one holds at most 127 and is not reset by a launch, so a kernel that needs either gets a warning.
func (t *Tasklet) Semaphore(name string, initial int) *Semaphore {
	if initial < 0 {
		t.fail(badSync, "the semaphore %q cannot start at %d", name, initial)
	}
	s := t.pipe.objects.semaphores[name]
	if s == nil {
		s = named(t, &t.pipe.objects.semaphores, name, Semaphore{lock: Mutex{name: name}, value: initial})
		s.checkStart(t)
	}
	return s
}

// semaphoreStep is assumed to be about that of a barrier.
const semaphoreStep = 10

// Take waits until the value is above zero, and lowers it.
func (s *Semaphore) Take(t *Tasklet) {
	s.lock.Lock(t)
	t.Charge(semaphoreStep)
	s.lock.Unlock(t)
	if s.value > 0 {
		s.value--
		return
	}
	s.asleep = append(s.asleep, t)
	t.sleep(semaphoreWait{s})
}

// Give wakes the tasklet that has waited longest, or else raises the value.
func (s *Semaphore) Give(t *Tasklet) {
	s.lock.Lock(t)
	t.Charge(semaphoreStep)
	s.lock.Unlock(t)
	if len(s.asleep) == 0 {
		s.value++
		s.checkValue(t)
		return
	}
	t.pipe.wake(s.asleep[0])
	s.asleep = slices.Delete(s.asleep, 0, 1)
}

type semaphoreWait struct{ *Semaphore }

func (w semaphoreWait) String() string { return fmt.Sprintf("for the semaphore %q", w.lock.name) }
