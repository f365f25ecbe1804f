package e2e

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/internal/testutil/testheavy"
)

const bareLinks = " machine.link_bandwidth=5GB/s machine.hop_latency=60ns machine.injection_bandwidth=8GB/s machine.packet_size=256B machine.send_overhead=0.4us"

var agreementMachines = []struct{ name, keys string }{
	{"mira", "machine.preset=mira job.nodes=256"},
	{"mira adaptive", "machine.preset=mira machine.routing=adaptive job.nodes=64"},
	{"theta", "machine.preset=theta job.nodes=96"},
	{"cori scattered", "machine.preset=cori job.nodes=64 job.allocation=random"},
	{"frontier", "machine.preset=frontier job.nodes=160"},
	{"summit scattered", "machine.preset=summit job.nodes=96 job.allocation=random"},
	{"mesh", "machine.kind=torus machine.dims=8x8 machine.wrap=[false,false]" + bareLinks},
	{"tapered fat tree", "machine.kind=fattree machine.levels=2 machine.radix=12 machine.taper=2 machine.router_buffer=8KiB job.nodes=64" + bareLinks},
	{"valiant dragonfly", "machine.kind=dragonfly machine.groups=6 machine.routers=4 machine.nodes_per_router=3 machine.routing=valiant" + bareLinks},
}

// The keys are those of [workload] unless they have a table.
var agreementTraffic = []struct{ name, keys string }{
	{"permutation", "kind=flows size=96KiB"},
	{"mixed random flows", "kind=flows pattern=random flows_per_node=5 size=300B max_size=160KiB"},
	{"incast", "kind=flows pattern=incast size=24KiB"},
	{"shift", "kind=flows pattern=shift shift=13 size=40KiB"},
	{"short allreduce", "kind=collective algorithm=recursive-doubling size=48B job.ranks_per_node=12 job.mapping=cyclic"},
	{"allreduce", "kind=collective algorithm=recursive-doubling size=3KiB job.ranks_per_node=6"},
	{"alltoall", "kind=collective op=alltoall algorithm=bruck size=96B job.ranks_per_node=2"},
	{"randomly mapped halo", "kind=halo size=12KiB iterations=2 job.ranks_per_node=2 job.mapping=random"},
}

// With -whole -v this prints the figures of docs/models/networks.md.
func TestAutoStaysCloseToPacket(t *testing.T) {
	var mutex sync.Mutex
	var differences []float64
	t.Run("cases", func(t *testing.T) {
		for i, m := range agreementMachines {
			for j, traffic := range agreementTraffic {
				if !testheavy.Whole() && (i < 6 || (i+j)%3 != 0) {
					continue
				}
				t.Run(m.name+", "+traffic.name, func(t *testing.T) {
					t.Parallel()
					arguments := "testdata/empty.toml seed=7 model.network=auto,packet " + m.keys
					for key := range strings.FieldsSeq(traffic.keys) {
						if !strings.HasPrefix(key, "job.") {
							key = "workload." + key
						}
						arguments += " " + key
					}
					all := runs(t, arguments)
					difference := all["auto"].seconds()/all["packet"].seconds() - 1
					t.Logf("%s: %+.1f%%", t.Name(), 100*difference)
					assert.Less(t, math.Abs(difference), 0.25)
					mutex.Lock()
					defer mutex.Unlock()
					differences = append(differences, math.Abs(difference))
				})
			}
		}
	})
	slices.Sort(differences)
	median := differences[len(differences)/2]
	t.Logf("%d cases: median %.1f%%, largest %.1f%%", len(differences), 100*median, 100*slices.Max(differences))
	assert.Less(t, median, 0.07)
}
