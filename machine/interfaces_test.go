package machine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/torus"
	"hpcsim/sim"
)

func TestTransfersOfNoRankTakeTheInterfacesInTurn(t *testing.T) {
	topology, err := torus.New(torus.Config{Dims: []int{2}})
	require.NoError(t, err)
	for _, packetSize := range []sim.Bytes{0, 1000} {
		for transfers, seconds := range map[int]float64{1: 1, 3: 1, 4: 2, 6: 2, 7: 3} {
			engine, last := new(sim.Engine), sim.Time(0)
			network := machine.NewNetwork(engine, topology, machine.Spec{Interfaces: 3, InjectionBandwidth: 1000, PacketSize: packetSize}, 0, 1)
			for range transfers {
				network.Send(machine.Transfer{From: 0, To: 1, Size: 1000}, sim.EventFunc(func() { last = engine.Now() }))
			}
			require.NoError(t, engine.Run(t.Context()))
			assert.InEpsilon(t, seconds, last.Seconds(), 1e-9, transfers)
			if busiest, ok := network.Busiest(); ok {
				assert.Equal(t, "ejection at node 1 (interface 0)", busiest.Name)
			}
		}
	}
}
