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

// A Client is a rank of the job, with the place of the buffer that it reads into or writes from.
type Client struct {
	Rank   int
	Buffer machine.Buffer
}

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
	s.clients = network.AddResources(machine.Alike(ClientLimit, "client limit of rank %d", job.Ranks(), config.clientBandwidth))
	if b := config.bridges; b != nil {
		links := machine.Alike(IOLink, "I/O link of bridge %d", len(b.nodes), b.linkBandwidth)
		name := links.Name
		links.Name = func(i int) string { return name(b.nodes[i]) }
		s.ioLinks = map[Direction]flow.Link{Writing: network.AddResources(links), Reading: network.AddResources(links)}
		s.ioNodes = map[Direction]flow.Link{
			Writing: network.AddResources(machine.Alike(IONode, "I/O node %d", b.ioNodes, b.writeBandwidth)),
			Reading: network.AddResources(machine.Alike(IONode, "I/O node %d", b.ioNodes, b.readBandwidth)),
		}
		s.bridgeBytes = make([]sim.Bytes, len(b.nodes))
	}
	whole := machine.Alike(Filesystem, "", 1, config.filesystemBandwidth)
	whole.Name = func(int) string { return Filesystem }
	s.filesystem = network.AddResources(whole)
	return s
}

// transfer times one request, as a single flow between the rank and the disks.
func (s *System) transfer(direction Direction, client Client, size sim.Bytes, done sim.Event) {
	if s.discard || size == 0 {
		s.network.Engine().After(0, done)
		return
	}
	node := s.job.NodeOf(client.Rank)
	t := machine.Transfer{From: node, To: node, FromRouter: true, ToRouter: true, Size: size, Delay: s.requestLatency}
	if direction == Writing {
		t.Source = client.Buffer
	} else {
		t.Destination = client.Buffer
	}
	through := []flow.Link{s.clients + flow.Link(client.Rank), s.filesystem}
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
