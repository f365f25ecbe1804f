package mpi_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/machine/mpi"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// twoInterfaces is two nodes of four ranks, where only the interfaces cost time: 1 ns a byte.
func twoInterfaces(machineKeys, mapping string) string {
	return fmt.Sprintf("job = {ranks_per_node = 4, mapping = %q}\n[machine]\nkind = 'torus'\ndims = [2]\ninterfaces = 2\ninjection_bandwidth = '1 GB/s'\n%s", mapping, machineKeys)
}

// pairs maps senders to receivers.
type pairs map[int]int

func (p pairs) exchange(c *mpi.Comm) {
	if to, sends := p[c.Rank()]; sends {
		mpi.Send(c, to, 0, blank(1000))
	}
	for from, to := range p {
		if to == c.Rank() {
			mpi.Recv[mpi.Sized[int]](c, from, 0)
		}
	}
}

func TestARankKeepsToItsInterface(t *testing.T) {
	for _, c := range []struct {
		pairs pairs
		want  sim.Time
	}{
		{pairs{0: 4}, 1 * us},
		{pairs{0: 4, 1: 5}, 1 * us},
		{pairs{0: 5, 1: 4}, 1 * us},
		{pairs{0: 4, 2: 5}, 2 * us}, // the senders share one
		{pairs{0: 4, 1: 6}, 2 * us}, // the receivers do
		{pairs{0: 4, 1: 5, 2: 6, 3: 7}, 2 * us},
	} {
		assert.Equal(t, c.want, run(t, twoInterfaces("", "block"), c.pairs.exchange).Elapsed(), "flows %v", c.pairs)
		assert.Equal(t, c.want, run(t, twoInterfaces("packet_size = 1000", "block"), c.pairs.exchange).Elapsed(), "packets %v", c.pairs)
		for _, isGet := range []bool{false, true} {
			world := run(t, twoInterfaces("", "block"), func(comm *mpi.Comm) {
				window := mpi.NewWindow(comm, 1000)
				window.Fence()
				if target, starts := c.pairs[comm.Rank()]; starts && isGet {
					window.Get(target, 0, 1000)
				} else if starts {
					window.Put(target, 0, storage.SizeOnly(1000, 0))
				}
				window.Fence()
			})
			assert.InDelta(t, float64(c.want), float64(world.Elapsed()), float64(100*ns), "get %v, %v", isGet, c.pairs)
		}
	}
}

func TestInterfacesGoByTheOrderOfRanksOnTheNode(t *testing.T) {
	// The even ranks are on node 0.
	assert.Equal(t, 1*us, run(t, twoInterfaces("", "cyclic"), pairs{0: 1, 2: 3}.exchange).Elapsed())
	assert.Equal(t, 2*us, run(t, twoInterfaces("", "cyclic"), pairs{0: 1, 4: 3}.exchange).Elapsed())
}

func TestEachInterfaceHasItsOwnDuplexLimit(t *testing.T) {
	scenario := twoInterfaces("duplex_bandwidth = '1 GB/s'", "block")
	assert.Equal(t, 1*us, run(t, scenario, pairs{0: 4, 5: 1}.exchange).Elapsed())
	assert.Equal(t, 2*us, run(t, scenario, pairs{0: 4, 5: 2}.exchange).Elapsed())
}
