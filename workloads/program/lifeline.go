package program

import (
	"fmt"
	"os"
)

// newLifeline returns a file whose closing kills every process that the ranks have started, and the variable that
// tells the runtime's lifeline.c of it. It returns neither before Linux 5.6, where the end of one would kill all others.
func newLifeline() (*os.File, []string) {
	var major, minor int
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	if _, _ = fmt.Sscanf(string(release), "%d.%d", &major, &minor); major < 5 || major == 5 && minor < 6 {
		return nil, nil
	}
	unused, line, err := os.Pipe()
	if err != nil {
		return nil, nil
	}
	defer unused.Close()
	return line, []string{fmt.Sprintf("HPCSIM_LIFELINE=/proc/%d/fd/%d", os.Getpid(), line.Fd())}
}
