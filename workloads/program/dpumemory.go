package program

import (
	"errors"
	"fmt"
	"sort"

	"hpcsim/machine/pim"
)

// A memory is that of a host. Transfers reach it directly, so their data does not go through the socket.
type memory struct {
	host *dpuHost
	pid  int
	// indirect is true where Linux does not allow that, and the host is asked for the bytes.
	indirect bool
}

var errNotTheHosts = errors.New("it is not memory that the host may use so")

var reach = reachProcess

func (m *memory) move(direction pim.Direction, address int, bytes []byte) error {
	if !m.indirect {
		err := reach(m.pid, direction == pim.FromDPU, address, bytes)
		if m.indirect = err != nil && err != errNotTheHosts; !m.indirect {
			return err
		}
	}
	p := m.host.proxy
	if direction == pim.ToDPU {
		p.host.question(p.c.Rank(), "peek").ints(address, len(bytes))
	} else {
		out := p.host.question(p.c.Rank(), "poke")
		out.ints(address)
		out.block(bytes)
	}
	in, err := p.answer()
	if err == nil && direction == pim.ToDPU {
		copy(bytes, in.block())
	}
	return err
}

// buffer returns the access to some blocks, given as addresses and sizes, or nil if there are none. Zeros follow the last.
func (m *memory) buffer(blocks []int, symbol string) func(pim.Direction, int, []byte) {
	if len(blocks) == 0 {
		return nil
	}
	ends, end := make([]int, len(blocks)/2), 0
	for i := range ends {
		end += blocks[2*i+1]
		ends[i] = end
	}
	return func(direction pim.Direction, offset int, bytes []byte) {
		d := m.host
		for i := sort.SearchInts(ends, offset+1); i < len(ends) && len(bytes) > 0 && !d.closed; i++ {
			address, size := blocks[2*i], blocks[2*i+1]
			part := bytes[:min(len(bytes), ends[i]-offset)]
			if err := m.move(direction, address+size-(ends[i]-offset), part); err != nil {
				d.closed = true
				d.engine().Fail(fmt.Errorf("rank %d at virtual time %v: a transfer %s %q cannot use its buffer of %d bytes at address %#x: %w%s",
					d.c.Rank(), d.engine().Now(), [...]string{pim.ToDPU: "to", pim.FromDPU: "from"}[direction], symbol, size, address, err, d.whereabouts()))
			}
			offset, bytes = offset+len(part), bytes[len(part):]
		}
		if direction == pim.ToDPU {
			clear(bytes)
		}
	}
}
