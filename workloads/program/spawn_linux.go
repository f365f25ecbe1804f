package program

import (
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"hpcsim/sim"
)

// A socket blocks its thread, which is several times faster than waiting in Go's poller.
type socket struct {
	fd, process int
	mailbox     *mailbox // or nil
}

func (s *socket) Read(b []byte) (int, error) {
	if message := s.mailbox.collect(); message != nil {
		return copy(b, message), nil
	}
	for {
		if count, err := unix.Read(s.fd, b); err == nil && count == 0 {
			return 0, io.EOF
		} else if !s.mayRetry(err) {
			return max(count, 0), err
		}
	}
}

// patience is how long a read or a write waits before it looks whether the process has ended. The socket does not show that
// while something that the process has started still holds it.
var patience = unix.Timeval{Usec: 100_000}

func (s *socket) mayRetry(err error) bool {
	if err == unix.EAGAIN {
		var state unix.Siginfo
		if unix.Waitid(unix.P_PID, s.process, &state, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) != nil || state.Signo != 0 {
			s.shutDown()
		}
	}
	return err == unix.EAGAIN || err == unix.EINTR
}

func (s *socket) Write(b []byte) (sent int, err error) {
	if s.mailbox.post(b) {
		return len(b), nil
	}
	for sent < len(b) && (err == nil || s.mayRetry(err)) {
		var count int
		count, err = unix.SendmsgN(s.fd, b[sent:], nil, nil, unix.MSG_NOSIGNAL)
		sent += max(count, 0)
	}
	return sent, err
}

func (s *socket) shutDown() { _ = unix.Shutdown(s.fd, unix.SHUT_RDWR) }

func (s *socket) close() { _ = unix.Close(s.fd) }

// spawn starts a process whose fourth file is its end of a new socket. The process is killed when the calling thread ends.
func spawn(path string, args []string, attributes os.ProcAttr, stackSize sim.Bytes) (*os.Process, *socket, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "link")
	defer theirs.Close()
	attributes.Files[3], attributes.Sys = theirs, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	process, err := os.StartProcess(path, args, &attributes)
	if err != nil {
		_ = unix.Close(ends[0])
		return nil, nil, err
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &limit) == nil && uint64(stackSize) > limit.Cur {
		limit.Cur = min(uint64(stackSize), limit.Max)
		_ = unix.Prlimit(process.Pid, unix.RLIMIT_STACK, &limit, nil)
	}
	for _, option := range []int{unix.SO_RCVTIMEO, unix.SO_SNDTIMEO} {
		_ = unix.SetsockoptTimeval(ends[0], unix.SOL_SOCKET, option, &patience)
	}
	return process, &socket{fd: ends[0], process: process.Pid}, nil
}

// fileInMemory returns a file of which only the pages that are touched take any memory.
func fileInMemory(size int64) (*os.File, error) {
	fd, err := unix.MemfdCreate("hpcsim", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "shared pages")
	return file, file.Truncate(size)
}
