package aggregation

import (
	"sort"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A cutting divides a file into blocks of one buffer, and deals those that hold
// data to partitions and rounds. Blocks are numbered with the empty ones left out.
type cutting struct {
	coverage
	offset, bufferSize         sim.Bytes
	runs                       []blockRun
	blocks, partitions, rounds int
	domains                    Domains
}

// A blockRun is consecutive blocks with data. The first has a number, and lies position buffers into the file.
type blockRun struct{ number, position int }

func newCutting(covered coverage, o Options) cutting {
	c := cutting{coverage: covered, offset: o.Offset, bufferSize: o.BufferSize, domains: o.Domains}
	next := -1 // the position after the last block so far
	for _, extent := range covered {
		first, last := c.position(extent.Offset), c.position(extent.end()-1)
		if first > next {
			c.runs, next = append(c.runs, blockRun{c.blocks, first}), first
		}
		c.blocks, next = c.blocks+last+1-next, last+1
	}
	if c.partitions = min(o.Aggregators, c.blocks); c.partitions > 0 {
		c.rounds = (c.blocks + c.partitions - 1) / c.partitions
	}
	return c
}

func (c *cutting) position(offset sim.Bytes) int { return int((offset - c.offset) / c.bufferSize) }

// blockAt returns the number of the block that holds a covered byte.
func (c *cutting) blockAt(offset sim.Bytes) int {
	position := c.position(offset)
	run := c.runs[0]
	if len(c.runs) > 1 {
		run = c.runs[sort.Search(len(c.runs), func(i int) bool { return c.runs[i].position > position })-1]
	}
	return run.number + position - run.position
}

// firstBlock returns where a contiguous domain starts. The longer domains come first.
func (c *cutting) firstBlock(partition int) int {
	return c.blocks/c.partitions*partition + min(partition, c.blocks%c.partitions)
}

func (c *cutting) locate(block int) (partition, round int) {
	if c.domains == RoundRobin {
		return block % c.partitions, block / c.partitions
	}
	short, longDomains := c.blocks/c.partitions, c.blocks%c.partitions
	partition = max(block/(short+1), (block-longDomains)/short)
	return partition, block - c.firstBlock(partition)
}

// block returns where the buffer of a partition lies in the file in a round, and the extents in it, which may be none.
func (c *cutting) block(partition, round int) (start sim.Bytes, extents []Chunk) {
	number, limit := round*c.partitions+partition, c.blocks
	if c.domains == Contiguous {
		number, limit = c.firstBlock(partition)+round, c.firstBlock(partition+1)
	}
	if number >= limit {
		return 0, nil
	}
	run := c.runs[sort.Search(len(c.runs), func(i int) bool { return c.runs[i].number > number })-1]
	start = c.offset + sim.Bytes(run.position+number-run.number)*c.bufferSize
	return start, c.within(Chunk{start, c.bufferSize})
}

// A plan is what every rank of a file needs to know. Rank 0 makes it, and all share it.
type plan struct {
	cutting
	members []*mpi.Group // of each partition: the ranks with bytes in it
	wire    sim.Bytes
	// tiers may hold the buffers, unless there is an error.
	tiers     []int
	tierError error
}

func (p *plan) WireSize() sim.Bytes { return p.wire }

// An extentList is what a rank declares, as it travels.
type extentList []Chunk

func (l extentList) WireSize() sim.Bytes { return extentBytes * sim.Bytes(len(l)) }

func newPlan[L ~[]Chunk](extents []L, o Options) (*plan, error) {
	covered, err := cover(extents, o.Offset)
	if err != nil {
		return nil, err
	}
	const runBytes = 8 // members travel as runs of consecutive ranks
	p := &plan{cutting: newCutting(covered, o), wire: extentBytes * sim.Bytes(len(covered))}
	members := make([][]int, p.partitions)
	for rank, list := range extents {
		for _, extent := range list {
			for block, last := p.blockAt(extent.Offset), p.blockAt(extent.end()-1); block <= last; block++ {
				partition, _ := p.locate(block)
				previous := -2
				if n := len(members[partition]); n > 0 {
					previous = members[partition][n-1]
				}
				if previous != rank {
					members[partition] = append(members[partition], rank)
				}
				if previous < rank-1 {
					p.wire += runBytes
				}
			}
		}
	}
	for _, ranks := range members {
		p.members = append(p.members, mpi.NewGroup(ranks))
	}
	return p, nil
}
