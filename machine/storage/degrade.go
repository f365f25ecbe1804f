package storage

import (
	"fmt"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Servers returns how many there are of the class [IONode] or [OST].
func (c *Config) Servers(class string) int {
	if class == IONode && c.bridges != nil {
		return c.bridges.ioNodes
	} else if class == OST && c.lustre != nil {
		return c.lustre.osts
	}
	return 0
}

type server struct {
	class  string
	number int
}

// Degrade gives an I/O node, with its links, or an OST a share of its speed from some time on. At 0 it is lost, and its
// work goes to the nearest bridge of another I/O node, or to the next OST. It must be called before the run.
func (s *System) Degrade(class string, number int, at sim.Time, speed float64) {
	if s.lost == nil {
		s.lost = map[server]bool{}
	}
	mark := func() { s.lost[server{class, number}] = speed == 0 }
	if at == 0 {
		mark()
	} else {
		s.network.Engine().At(at, sim.EventFunc(mark))
	}
	if class == OST {
		s.network.Degrade(s.osts+flow.Link(number), at, speed)
		return
	}
	for _, direction := range []Direction{Writing, Reading} {
		s.network.Degrade(s.ioNodes[direction]+flow.Link(number), at, speed)
		for bridge, ioNode := range s.bridges.ioNode {
			if ioNode == number {
				s.network.Degrade(s.gateways[direction]+flow.Link(bridge), at, speed)
			}
		}
	}
}

// bridgeFor returns the index of the bridge that a node uses now, or its usual one and false if every I/O node is lost.
func (s *System) bridgeFor(node int) (bridge int, found bool) {
	b := s.bridges
	bridge = b.of(node)
	if !s.lost[server{IONode, b.ioNode[bridge]}] {
		return bridge, true
	}
	least := 0
	for other, host := range b.nodes {
		if hops := b.topology.Hops(node, host); !s.lost[server{IONode, b.ioNode[other]}] && (!found || hops < least) {
			bridge, least, found = other, hops, true
		}
	}
	return bridge, found
}

// standIn returns the OST that serves another's stripes now.
func (s *System) standIn(ost int) (int, bool) {
	for step := range s.lustre.osts {
		if next := (ost + step) % s.lustre.osts; !s.lost[server{OST, next}] {
			return next, true
		}
	}
	return ost, false
}

func (s *System) failAllLost(class string) {
	engine := s.network.Engine()
	engine.Fail(fmt.Errorf("at virtual time %v storage cannot be reached: every %s is lost", engine.Now(), class))
}
