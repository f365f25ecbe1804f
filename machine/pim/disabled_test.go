package pim_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
)

func disabling(numbers ...int) string {
	return "\ndisabled_dpus = " + strings.ReplaceAll(fmt.Sprint(numbers), " ", ",")
}

func upTo(first, end int) (numbers []int) {
	for ; first < end; first++ {
		numbers = append(numbers, first)
	}
	return numbers
}

// rankSizes allocates all of a server.
func rankSizes(t require.TestingT, c *pim.Config) (sizes []int) {
	_, err := pim.Run(context.Background(), c, func(h *pim.Host) {
		set, err := h.Alloc(pim.AllDPUs)
		h.Must(err)
		for _, rank := range set.Ranks() {
			sizes = append(sizes, rank.Len())
		}
	})
	require.NoError(t, err)
	return sizes
}

func TestAllocSkipsDisabledDPUs(t *testing.T) {
	c := server(t, upmem+"\ndpu_ranks = 6"+disabling(append(upTo(128, 256), 0, 63, 63, 70)...))
	assert.Equal(t, []int{62, 63, 64, 64}, rankSizes(t, c))
	assert.Equal(t, "6 × 64 DPUs at 350 MHz, 131 of them disabled", c.String())
	assert.Equal(t, []int{1, 2, 2, 3}, []int{c.RanksFor(62), c.RanksFor(63), c.RanksFor(125), c.RanksFor(126)})
	assert.InEpsilon(t, 2*13.92, c.Energy(253, sim.Second), 1e-12)
	assert.InEpsilon(t, 3*13.92, c.Energy(pim.AllDPUs, sim.Second), 1e-12)
	times, err := pim.Run(t.Context(), c, func(h *pim.Host) {
		_, err := h.Alloc(64)
		h.Must(err)
		_, err = h.Alloc(129)
		h.Must(err)
	})
	assert.ErrorContains(t, err, "129 DPUs were asked for, and 128 are free")
	assert.Equal(t, (3+2*35)*sim.Millisecond, times.Alloc)
}

func TestADisabledDPULeavesAGapInItsLine(t *testing.T) {
	write := func(keys string) sim.Time {
		return onDPUs(t, ideal+"\nwram_byte_time = '1 us'"+keys, 8, busy(0), func(h *pim.Host, set pim.Set) { h.Must(set.CopyTo("w", 0, zeros(4))) }).Write
	}
	assert.Equal(t, 4*sim.Microsecond, write(""))
	assert.Equal(t, 8*sim.Microsecond, write(disabling(3)))
	assert.Equal(t, 4*sim.Microsecond, write(disabling(upTo(0, 8)...)))
}

func TestDrawnDPUsFollowTheSeed(t *testing.T) {
	c := server(t, upmem+"\nrandom_disabled_dpus = 100"+disabling(5, 6))
	assert.Equal(t, rankSizes(t, c), rankSizes(t, c.WithSeed(1)))
	assert.NotEqual(t, rankSizes(t, c), rankSizes(t, c.WithSeed(2)))
	assert.Equal(t, []int{2458, 2458}, []int{c.DPUs(), c.WithSeed(2).DPUs()})
	assert.Nil(t, (*pim.Config)(nil).WithSeed(2))
}

// The oracle is Alloc itself.
func TestDPUsEachIsTheMostThatAllHostsGet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ranks, hosts := rapid.IntRange(1, 7).Draw(t, "ranks"), rapid.IntRange(1, 5).Draw(t, "hosts")
		c := server(t, fmt.Sprintf("%s\ndpu_ranks = %d\nrandom_disabled_dpus = %d", ideal, ranks, 64*ranks-rapid.IntRange(1, 64*ranks).Draw(t, "left")))
		c = c.WithSeed(rapid.Int64().Draw(t, "seed"))
		allGet := func(n int) bool {
			_, err := pim.Run(context.Background(), c, func(h *pim.Host) {
				for range hosts {
					_, err := h.Alloc(n)
					h.Must(err)
				}
			})
			return err == nil
		}
		most := c.DPUsEach(hosts)
		assert.Equal(t, len(rankSizes(t, c)) >= hosts, allGet(most))
		assert.False(t, slices.ContainsFunc(upTo(most+1, most+4), allGet))
	})
}

func TestImpossibleDisablingIsRefused(t *testing.T) {
	for keys, want := range map[string]string{
		disabling(64):             `machine.disabled_dpus. names DPU 64(?s).*from 0 to 63`,
		disabling(upTo(0, 64)...): `names all the 64 DPUs`,
		disabling(1, 2) + "\nrandom_disabled_dpus = 62": `leaves none(?s).*at most 61`,
	} {
		_, err := platform.Parse("[machine]\n" + ideal + keys)
		assert.Regexp(t, want, err)
	}
}
