package storage

import (
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A Direction is reading or writing.
type Direction string

// The directions.
const (
	Writing Direction = "write"
	Reading Direction = "read"
)

// A System is the storage of one run.
type System struct {
	*Config
	network *machine.Network
	job     *machine.Job
	files   map[string]*File

	clients, filesystem flow.Link
	ioLinks, ioNodes    map[Direction]flow.Link
	bridgeBytes         []sim.Bytes
}

// NewSystem connects idle, empty storage to a network. Its clients are the ranks of the job.
func NewSystem(config *Config, network *machine.Network, job *machine.Job) *System {
	s := &System{Config: config, network: network, job: job, files: map[string]*File{}}
	s.clients = network.AddResources(machine.Alike("client limit", "client limit of rank %d", job.Ranks(), config.clientBandwidth))
	if b := config.bridges; b != nil {
		links := machine.Alike("I/O link", "I/O link of bridge %d", len(b.nodes), b.linkBandwidth)
		name := links.Name
		links.Name = func(i int) string { return name(b.nodes[i]) }
		s.ioLinks = map[Direction]flow.Link{Writing: network.AddResources(links), Reading: network.AddResources(links)}
		s.ioNodes = map[Direction]flow.Link{
			Writing: network.AddResources(machine.Alike("I/O node", "I/O node %d", b.ioNodes, b.writeBandwidth)),
			Reading: network.AddResources(machine.Alike("I/O node", "I/O node %d", b.ioNodes, b.readBandwidth)),
		}
		s.bridgeBytes = make([]sim.Bytes, len(b.nodes))
	}
	whole := machine.Alike("file system", "", 1, config.filesystemBandwidth)
	whole.Name = func(int) string { return "file system" }
	s.filesystem = network.AddResources(whole)
	return s
}

// transfer times one request, as a single flow between the rank and the disks.
func (s *System) transfer(direction Direction, rank int, size sim.Bytes, done sim.Event) {
	if s.discard || size == 0 {
		s.network.Engine().After(0, done)
		return
	}
	node := s.job.NodeOf(rank)
	t := machine.Transfer{From: node, To: node, FromRouter: true, ToRouter: true, Size: size, Delay: s.requestLatency}
	through := []flow.Link{s.clients + flow.Link(rank), s.filesystem}
	if b := s.bridges; b != nil {
		bridge := b.of(node)
		s.bridgeBytes[bridge] += size
		through = append(through, s.ioLinks[direction]+flow.Link(bridge), s.ioNodes[direction]+flow.Link(b.ioNode[bridge]))
		t.Delay = t.Delay.Add(s.network.Spec().HopLatency)
		if direction == Writing {
			t.To, t.FromRouter = b.nodes[bridge], false
		} else {
			t.From, t.ToRouter = b.nodes[bridge], false
		}
	}
	for _, link := range through {
		t.Through = append(t.Through, flow.Use{Link: link, Share: 1})
	}
	s.network.Start(t, done)
}
