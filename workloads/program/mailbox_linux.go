package program

import (
	encoding "encoding/binary"
	"os"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A mailbox is memory that is shared with a run's only process. The runtime's mailbox.c is its twin, and gives the reasons.
type mailbox struct {
	memory        []byte
	out, in       *box
	watching      bool
	pause, paused int
}

type box struct {
	state   atomic.Int64
	message [1<<16 - word]byte
}

// The states of a box.
const (
	onSocket = iota
	watched
	delivered
)

// newMailbox also returns the file that the process must map.
func newMailbox() (*mailbox, *os.File, error) {
	const boxSize = int(unsafe.Sizeof(box{}))
	file, err := fileInMemory(2 * int64(boxSize))
	if err != nil {
		return nil, nil, err
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, 2*boxSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return &mailbox{memory: memory, out: (*box)(unsafe.Pointer(&memory[0])), in: (*box)(unsafe.Pointer(&memory[boxSize]))}, file, nil
}

// post reports false if the message must go by the socket.
func (m *mailbox) post(message []byte) bool {
	if m == nil {
		return false
	}
	m.in.state.Store(onSocket)
	if m.paused++; m.paused > m.pause {
		m.watching = true
		m.in.state.Store(watched)
	}
	if len(message) > len(m.out.message) {
		m.out.state.CompareAndSwap(watched, onSocket)
		return false
	}
	copy(m.out.message[:], message)
	return m.out.state.CompareAndSwap(watched, delivered)
}

// collect returns the reply to what was posted, or nil if it comes by the socket.
func (m *mailbox) collect() []byte {
	const patience, looksBeforeYielding, longestPause = 200 * time.Microsecond, 2000, 4096
	if m == nil || !m.watching {
		return nil
	}
	inVain := false
	for looks, start := 1, time.Now(); m.in.state.Load() == watched && !inVain; looks++ {
		if looks%looksBeforeYielding == 0 {
			unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0)
			inVain = time.Since(start) > patience
		}
	}
	if m.watching, m.paused = false, 0; inVain {
		m.pause = min(2*m.pause+1, longestPause)
	} else {
		m.pause /= 2
	}
	if m.in.state.CompareAndSwap(watched, onSocket) || m.in.state.Load() != delivered {
		return nil
	}
	return m.in.message[:min(encoding.NativeEndian.Uint64(m.in.message[:]), uint64(len(m.in.message)))]
}

func (m *mailbox) close() {
	if m != nil {
		_ = unix.Munmap(m.memory)
	}
}
