package storage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// An access by a rank, which is also its node. Each of these machines moves a byte a second at the most.
type access struct {
	rank         int
	file         string
	offset, size sim.Bytes
	reads        bool
}

func simulate(t *testing.T, scenario string, accesses ...access) (seconds []float64, network *machine.Network) {
	p, err := platform.Parse(scenario)
	require.NoError(t, err)
	network, seconds = p.NewNetwork(), make([]float64, len(accesses))
	system := storage.NewSystem(p.Storage, network, p.Job)
	for i, a := range accesses {
		done, client := sim.EventFunc(func() { seconds[i] = network.Engine().Now().Seconds() }), storage.Client{Rank: a.rank}
		if a.reads {
			system.Open(a.file).Read(client, a.offset, a.size, func(storage.Data) { done() })
		} else {
			system.Open(a.file).Write(client, a.offset, storage.SizeOnly(a.size, a.offset), done)
		}
	}
	require.NoError(t, network.Engine().Run(t.Context()))
	return seconds, network
}

func TestMechanismsByHand(t *testing.T) {
	const (
		bare   = "[machine]\nkind = 'dragonfly'\nrouters = 4\n[machine.storage]\n"
		lustre = bare + "osts = 4\nost_bandwidth = '1 B/s'\nstripe_size = 10\n"
		gpfs   = bare + "bridges = [0, 1]\nio_node_write_bandwidth = '1 B/s'\nblock_size = 10\n"
	)
	for name, c := range map[string]struct {
		scenario string
		accesses []access
		want     []float64
	}{
		"one stripe is one OST":           {lustre, []access{{size: 80}}, []float64{80}},
		"stripes work in parallel":        {lustre + "stripe_count = -1", []access{{size: 80}}, []float64{20}},
		"an unaligned write wraps round":  {lustre + "stripe_count = 2", []access{{offset: 5, size: 22}}, []float64{12}},
		"new files take the next OSTs":    {lustre + "stripe_count = 2", []access{{file: "a", size: 20}, {file: "b", size: 20}}, []float64{10, 10}},
		"also when each has them all":     {lustre + "stripe_count = -1", []access{{file: "a", size: 10}, {file: "b", size: 10}}, []float64{10, 10}},
		"or half of them":                 {lustre + "stripe_count = 2", []access{{file: "a", size: 10}, {file: "b", size: 10}, {file: "c", size: 10}, {file: "d", size: 10}}, []float64{10, 10, 10, 10}},
		"a client has a limit":            {lustre + "stripe_count = 4\nclient_bandwidth = '2 B/s'", []access{{size: 80}}, []float64{40}},
		"so has a node":                   {lustre + "node_bandwidth = '1 B/s'", []access{{file: "a", size: 10}, {file: "b", size: 10}}, []float64{20, 20}},
		"latency overlaps, cost does not": {lustre + "request_latency = '3 s'\nrequest_cost = '5 s'", []access{{size: 10}, {offset: 10, size: 10}}, []float64{33, 33}},
		"an LNET router limits its OSTs":  {lustre + "stripe_count = 4\nlnet_routers = [[3]]\nlnet_bandwidth = '2 B/s'", []access{{size: 80}}, []float64{40}},
		"requests balance over routers":   {lustre + "stripe_count = 4\nlnet_count = 2\nlnet_bandwidth = '2 B/s'", []access{{size: 80}}, []float64{20}},
		"a node keeps its extent lock":    {lustre + "lock_time = '7 s'", []access{{size: 10}, {offset: 10, size: 10}}, []float64{20, 20}},
		"another node must take it":       {lustre + "lock_time = '7 s'", []access{{size: 10}, {rank: 1, offset: 10, size: 10}}, []float64{10, 27}},
		"readers take no locks":           {lustre + "lock_time = '7 s'", []access{{size: 5, reads: true}, {rank: 1, offset: 5, size: 5, reads: true}}, []float64{10, 10}},
		"whole blocks need no turns":      {gpfs + "lock_time = '7 s'", []access{{size: 10}, {rank: 1, offset: 10, size: 10}}, []float64{10, 10}},
		"I/O nodes take turns on a block": {gpfs + "lock_time = '7 s'", []access{{size: 4}, {rank: 1, offset: 4, size: 3}, {rank: 1, offset: 7, size: 3}}, []float64{4, 17, 17}},
		"one I/O node shares a block":     {gpfs + "lock_time = '7 s'", []access{{size: 5}, {rank: 2, offset: 5, size: 5}}, []float64{10, 10}},
		"part of a block costs more":      {gpfs + "partial_write_cost = '2 s'", []access{{offset: 5, size: 20}}, []float64{24}},
		"a null target costs nothing":     {lustre + "target = 'null'\nrequest_latency = '1 s'", []access{{size: 80}}, []float64{0}},
	} {
		got, _ := simulate(t, c.scenario, c.accesses...)
		assert.InDeltaSlice(t, c.want, got, 1e-9, name)
	}
}

func TestLustreTrafficCrossesTheNetworkBothWays(t *testing.T) {
	const scenario = "[machine]\nkind = 'dragonfly'\nrouters = 2\nlink_bandwidth = '1 B/s'\nstorage = {osts = 1, lnet_routers = [[1]]}"
	for reads, link := range map[bool]string{false: "link 0→1 (green)", true: "link 1→0 (green)"} {
		seconds, network := simulate(t, scenario, access{size: 5, reads: reads})
		busiest, _ := network.Busiest()
		assert.Equal(t, []float64{5}, seconds)
		assert.Equal(t, link, busiest.Name)
	}
}
