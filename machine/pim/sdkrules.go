package pim

import (
	"fmt"

	"hpcsim/internal/base/warnings"
)

// UPMEM's SDK allows a kernel less than a kernel in Go can do. One that does more runs, with a warning.
const (
	// The linker reserves the first 200 of the hardware's 256 lock bits.
	sdkLockBits = 56
	// A semaphore is a signed byte.
	mostInSemaphore = 127
)

// warn names the line, and not the object, so that a loop over many objects gives one warning.
func (t *Tasklet) warn(format string, args ...any) {
	warnings.Add(t.pipe.ctx, fmt.Sprintf("the kernel would not work on a real DPU: at %s, %s", t.kernelPlace(), fmt.Sprintf(format, args...)))
}

func (t *Tasklet) checkLockBits(taken int) {
	if taken == sdkLockBits+1 {
		t.warn("it has more than %d mutexes, barriers and semaphores, which is all the lock bits that UPMEM's SDK allows", sdkLockBits)
	}
}

func (s *Semaphore) checkValue(t *Tasklet) {
	if s.value > mostInSemaphore && !s.overflowed {
		s.overflowed = true
		t.warn("a semaphore exceeds %d, which is the most that one holds", mostInSemaphore)
	}
}

// earlierSemaphores are those of a DPU's launches since it got its program.
type earlierSemaphores struct {
	image  *image
	byName map[string]*Semaphore
}

// checkStart is for a semaphore's first use in a launch.
func (s *Semaphore) checkStart(t *Tasklet) {
	d := t.pipe.dpu
	if d.semaphores.image != d.image {
		d.semaphores = earlierSemaphores{d.image, map[string]*Semaphore{}}
	}
	if earlier := d.semaphores.byName[s.lock.name]; earlier != nil && earlier.value != s.value {
		t.warn("a semaphore starts again from its initial value, while a real one keeps what the last launch left in it")
	}
	d.semaphores.byName[s.lock.name] = s
	s.checkValue(t)
}
