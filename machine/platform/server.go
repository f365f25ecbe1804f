package platform

import (
	"fmt"

	"hpcsim/internal/base/device"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim/flow"
	"hpcsim/sim/settings"
)

// asServer completes a platform that is one node with one rank, once its device has been read.
func (p *Platform) asServer(root *settings.Table, carried device.Kind) *Platform {
	job := root.Table("job")
	for _, key := range []string{"nodes", "ranks", "ranks_per_node", "mapping", "allocation", "mapping_file", "rank_nodes"} {
		if job.Given(key) {
			job.Skip()
			job.Reject(key, fmt.Sprintf("has no meaning on %s, which is one node", carried.Server.Name), fmt.Sprintf("remove it, and choose the %s with %s", carried.Name, carried.CountKey))
		}
	}
	for _, keys := range append(root.List("fault"), root.Table("noise")) {
		if given := keys.GivenKeys(); len(given) > 0 {
			keys.Skip()
			keys.Reject(given[0], "needs a machine with a network", fmt.Sprintf("remove it; %s can only have disabled %s", carried.Server.Name, carried.Name))
		}
	}
	if !root.OK() {
		return nil
	}
	p.Topology, p.Job, p.Storage = singleNode{}, machine.NewListedJob([]int{0}, 1), new(storage.Config)
	return p
}

// singleNode is the topology of a server. It has no links.
type singleNode struct{}

func (singleNode) String() string                               { return "a single node" }
func (singleNode) Nodes() int                                   { return 1 }
func (singleNode) Routers() int                                 { return 1 }
func (singleNode) RouterOf(int) int                             { return 0 }
func (singleNode) Links() int                                   { return 0 }
func (singleNode) Link(flow.Link) (machine.Link, bool)          { return machine.Link{}, false }
func (singleNode) Route(path []flow.Link, _, _ int) []flow.Link { return path }
func (singleNode) Hops(_, _ int) int                            { return 0 }
func (singleNode) Summary() machine.Summary                     { return machine.Summary{} }
func (singleNode) InFirstHalf(int) bool                         { return false }
