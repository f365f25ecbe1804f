package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/torus"
	"hpcsim/sim"
)

func TestAnImpossibleTransferFailsTheRun(t *testing.T) {
	ring, err := torus.New(torus.Config{Dims: []int{4}})
	require.NoError(t, err)
	for _, transfer := range []machine.Transfer{{To: 4, Size: 1}, {To: 4}, {From: -1}, {To: 1, Size: -1}} {
		for _, start := range []func(*machine.Network, machine.Transfer, sim.Event){(*machine.Network).Start, (*machine.Network).Send} {
			var engine sim.Engine
			start(machine.NewNetwork(&engine, ring, machine.Spec{}, 0, 1), transfer, sim.EventFunc(func() {}))
			assert.ErrorContains(t, engine.Run(t.Context()), "the machine has nodes 0 to 3", "%+v", transfer)
		}
	}
}
