package kernels

import (
	"hpcsim/machine/pim"
	"hpcsim/workloads/prim/internal/harness"
)

// SEL, UNI and the scans work in rounds of one block a tasklet. In each, a running
// state passes from tasklet to tasklet by handshakes, and from the last to the next round.
const chainSymbol = "chain"

// A chainState is a running total, and for UNI the last value.
type chainState struct{ total, last int64 }

func chainCells(o *harness.Options) pim.Symbol { return pim.InWRAM[int64](chainSymbol, 2*o.Tasklets) }

// wholeRounds returns the int64 values of each DPU, padded to whole rounds.
func wholeRounds(o *harness.Options) int {
	return harness.RoundUp(harness.CeilDiv(o.Elements, o.DPUs), o.Tasklets*o.BlockSize/8)
}

type chain struct {
	t     *pim.Tasklet
	cells []int64
}

func newChain(t *pim.Tasklet, initial chainState) chain {
	c := chain{t, pim.Global[int64](t, chainSymbol)}
	if t.ID() == 0 {
		c.cells[0], c.cells[1] = initial.total, initial.last
	}
	return c
}

// pass waits for the state before this tasklet's block and hands on the one after it. A barrier must follow in each round.
func (c chain) pass(after func(before chainState) chainState) (before chainState) {
	const bookkeeping = 10 // estimated
	t := c.t
	if t.ID() > 0 {
		t.WaitFor(t.ID() - 1)
	}
	before = chainState{c.cells[2*t.ID()], c.cells[2*t.ID()+1]}
	next, state := (t.ID()+1)%t.Count(), after(before)
	c.cells[2*next], c.cells[2*next+1] = state.total, state.last
	if t.Charge(bookkeeping); next > 0 {
		t.Notify()
	}
	return before
}

// finish leaves the state after the last round at the start of the results.
func (c chain) finish() {
	if c.t.ID() == 0 {
		copy(pim.Global[int64](c.t, harness.ResultsSymbol), c.cells[:2])
	}
}
