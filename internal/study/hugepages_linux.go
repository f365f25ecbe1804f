package study

import (
	"runtime"
	"syscall"
)

// preferHugePages marks the addresses that the heap is about to grow into for
// transparent huge pages, which many systems give only on request. A run of
// several gigabytes otherwise spends much of its time on page faults and address
// translation. The block is never touched, and if the request fails nothing is lost.
func preferHugePages(ranks int) {
	const largeJob, bytesEach = 1 << 18, 8 << 10
	var system syscall.Sysinfo_t
	if ranks < largeJob || syscall.Sysinfo(&system) != nil {
		return
	}
	size := min(uint64(ranks)*bytesEach, uint64(system.Totalram)*uint64(system.Unit)/3)
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE)
	runtime.GC()
}
