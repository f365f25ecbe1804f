//go:build linux || darwin

package sandbox

import (
	"os"
	"regexp"
	"strconv"
	"syscall"

	"hpcsim/sim"
)

var mappedData = regexp.MustCompile(`VmData:\s*(\d+) kB`)

// confine has the system back up the process's own guards: it can open no file or socket, yields to the server, and
// on Linux cannot map much more than its memory. If the system refuses, those guards still hold.
func confine(memory sim.Bytes) {
	const lowPriority, slack = 10, 256 * sim.MiB
	status, _ := os.ReadFile("/proc/self/status")
	if match := mappedData.FindSubmatch(status); match != nil {
		kibibytes, _ := strconv.ParseUint(string(match[1]), 10, 64)
		most := kibibytes<<10 + uint64(4*memory+slack)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most})
	}
	// On Linux each thread has a priority of its own.
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, id, lowPriority)
	}
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, lowPriority)
	for _, resource := range []int{syscall.RLIMIT_CORE, syscall.RLIMIT_FSIZE, syscall.RLIMIT_NOFILE} {
		_ = syscall.Setrlimit(resource, &syscall.Rlimit{})
	}
}
