// Package grid arranges ranks in a grid and swaps faces between neighbours, for the halo workload and for skeletons.
package grid

import (
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
	"hpcsim/workloads/internal/cost"
)

// MaxDimensions is the most that a grid may have.
const MaxDimensions = 16

// A Grid has some ranks along each dimension, the last varying fastest.
type Grid struct {
	Sides    []int
	Periodic bool
}

// Even returns sides that are about equal.
func Even(ranks, dimensions int) []int { return Over(ranks, slices.Repeat([]int{1}, dimensions)) }

// Over returns the sides for a domain of cells. It gives each prime factor of ranks, largest first, to the dimension with the most cells a rank.
func Over(ranks int, domain []int) []int {
	var primes []int
	for prime := 2; ranks > 1; prime++ {
		for ; ranks%prime == 0; ranks /= prime {
			primes = append(primes, prime)
		}
	}
	grid := slices.Repeat([]int{1}, len(domain))
	for _, prime := range slices.Backward(primes) {
		longest := 0
		for d := range grid {
			if float64(domain[d])/float64(grid[d]) > float64(domain[longest])/float64(grid[longest]) {
				longest = d
			}
		}
		grid[longest] *= prime
	}
	return grid
}

// Place returns a rank's coordinates.
func (g Grid) Place(rank int) []int {
	at := make([]int, len(g.Sides))
	for d, side := range slices.Backward(g.Sides) {
		at[d], rank = rank%side, rank/side
	}
	return at
}

// A Face is a border with a neighbour.
type Face struct {
	Neighbour int
	side      int // 2b and 2b+1 for going down and up across border b
	size      sim.Bytes
}

// Size returns the bytes that cross the face.
func (f Face) Size() sim.Bytes { return f.size }

// Faces returns the borders that cross one dimension, all of one size.
func (g Grid) Faces(size sim.Bytes) (borders []Border) {
	for d, side := range g.Sides {
		if side > 1 {
			borders = append(borders, Border{make([]int, len(g.Sides)), size})
			borders[len(borders)-1].Offset[d] = 1
		}
	}
	return borders
}

type stamp struct{ rank, iteration int }

// Exchange swaps a rank's faces. A wrong one ends the run.
func Exchange(c *mpi.Comm, faces []Face, iteration int) { Begin(c, faces, iteration).End() }

// A Swap is an exchange under way.
type Swap struct {
	c         *mpi.Comm
	faces     []Face
	iteration int
	incoming  []*mpi.Pending[mpi.Sized[stamp]]
	all       []*mpi.Request
}

// Begin starts an exchange.
func Begin(c *mpi.Comm, faces []Face, iteration int) *Swap {
	s := &Swap{c, faces, iteration, make([]*mpi.Pending[mpi.Sized[stamp]], len(faces)), make([]*mpi.Request, 0, 2*len(faces))}
	for i, f := range faces {
		s.incoming[i] = mpi.Irecv[mpi.Sized[stamp]](c, f.Neighbour, f.side^1)
		s.all = append(s.all, &s.incoming[i].Request)
	}
	for _, f := range faces {
		s.all = append(s.all, mpi.Isend(c, f.Neighbour, f.side, mpi.Sized[stamp]{Value: stamp{c.Rank(), iteration}, Size: f.size}))
	}
	return s
}

// End waits for the faces, and checks them.
func (s *Swap) End() {
	mpi.WaitAll(s.all...)
	for i, f := range s.faces {
		if got, _ := s.incoming[i].Wait(); got.Value != (stamp{f.Neighbour, s.iteration}) || got.Size != f.size {
			s.c.Abort(workloads.WrongAnswer("in iteration %d the face from rank %d was %+v", s.iteration, f.Neighbour, got))
		}
	}
}

// Memory estimates that of a job whose middle rank has these faces.
func Memory(p *platform.Platform, faces []Face) sim.Bytes {
	const deeperStack, perFace, nearby = 2400, 700, 0.1
	reach := nearby
	if len(faces) > 0 && p.Topology.Hops(p.Job.NodeOf(p.Job.Ranks()/2), p.Job.NodeOf(faces[len(faces)-1].Neighbour)) > 2 {
		reach = 1
	}
	var total sim.Bytes
	for _, f := range faces {
		total += f.size
	}
	atOnce := cost.Transfers{Count: float64(p.Job.Ranks() * len(faces)), Size: total / sim.Bytes(max(len(faces), 1)), Reach: reach}
	return workloads.MemoryOfJob(p, deeperStack+perFace*sim.Bytes(len(faces))) + atOnce.MemoryOfMessages(p)
}

// PacketHops estimates those of one exchange by all ranks.
func PacketHops(p *platform.Platform, facesOf func(rank int) []Face) float64 {
	return float64(p.Job.Ranks()) * cost.Mean(p.Job.Ranks(), func(rank int) (hops float64) {
		for _, f := range facesOf(rank) {
			hops += cost.Message(p, rank, f.Neighbour, f.size)
		}
		return hops
	})
}
