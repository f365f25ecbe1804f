package program

import (
	"syscall"
)

// ForbidReachingProcesses acts as a sandbox does that lets no process read another's memory.
func ForbidReachingProcesses() (allow func()) {
	reach = func(int, bool, int, []byte) error { return syscall.EPERM }
	return func() { reach = reachProcess }
}
