package aggregation

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A Chunk is a run of a file's bytes that one call writes or reads.
type Chunk struct{ Offset, Size sim.Bytes }

func (c Chunk) end() sim.Bytes { return c.Offset + c.Size }

// A cutting divides a file into blocks of one buffer, and deals them to partitions and rounds.
type cutting struct {
	offset, size, bufferSize   sim.Bytes
	blocks, partitions, rounds int
	domains                    Domains
}

func newCutting(size sim.Bytes, o Options) cutting {
	c := cutting{offset: o.Offset, size: size, bufferSize: o.BufferSize, domains: o.Domains}
	c.blocks = int((size + o.BufferSize - 1) / o.BufferSize)
	if c.partitions = min(o.Aggregators, c.blocks); c.partitions > 0 {
		c.rounds = (c.blocks + c.partitions - 1) / c.partitions
	}
	return c
}

// firstBlock returns where a contiguous domain starts. The longer domains come first.
func (c cutting) firstBlock(partition int) int {
	return c.blocks/c.partitions*partition + min(partition, c.blocks%c.partitions)
}

func (c cutting) locate(block int) (partition, round int) {
	if c.domains == RoundRobin {
		return block % c.partitions, block / c.partitions
	}
	short, longDomains := c.blocks/c.partitions, c.blocks%c.partitions
	partition = max(block/(short+1), (block-longDomains)/short)
	return partition, block - c.firstBlock(partition)
}

// block returns the bytes that a partition handles in a round, which may be none.
func (c cutting) block(partition, round int) Chunk {
	index, limit := round*c.partitions+partition, c.blocks
	if c.domains == Contiguous {
		index, limit = c.firstBlock(partition)+round, c.firstBlock(partition+1)
	}
	if index >= limit {
		return Chunk{}
	}
	start := sim.Bytes(index) * c.bufferSize
	return Chunk{c.offset + start, min(c.bufferSize, c.size-start)}
}

// A piece is the part of a chunk that lies in one block.
type piece struct {
	chunk, partition, round   int32
	inChunk, inBuffer, length sim.Bytes
}

// cut returns the pieces of a rank's chunks, by round and then in the order declared.
func (c cutting) cut(chunks []Chunk) []piece {
	pieces := make([]piece, 0, len(chunks)+1)
	for i, chunk := range chunks {
		for done := sim.Bytes(0); done < chunk.Size; {
			at := chunk.Offset + done - c.offset
			partition, round := c.locate(int(at / c.bufferSize))
			length := min(chunk.Size-done, c.bufferSize-at%c.bufferSize)
			pieces = append(pieces, piece{int32(i), int32(partition), int32(round), done, at % c.bufferSize, length})
			done += length
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.round, b.round) })
	return pieces
}

// A plan is what every rank of a file needs to know. Rank 0 makes it, and all share it.
type plan struct {
	cutting
	members []*mpi.Group // of each partition: the ranks with bytes in it
	wire    sim.Bytes
}

func (p *plan) WireSize() sim.Bytes { return p.wire }

// coalesce joins the chunks that follow each other in the file, and drops empty ones.
func coalesce(chunks []Chunk) (extents []Chunk) {
	for _, chunk := range chunks {
		if last := len(extents) - 1; last >= 0 && extents[last].end() == chunk.Offset {
			extents[last].Size += chunk.Size
		} else if chunk.Size > 0 {
			extents = append(extents, chunk)
		}
	}
	return extents
}

func newPlan(extents [][]Chunk, o Options) (*plan, error) {
	size, err := coveredSize(extents, o.Offset)
	if err != nil {
		return nil, err
	}
	const headerBytes, runBytes = 16, 8 // members travel as runs of consecutive ranks
	p := &plan{cutting: newCutting(size, o), wire: headerBytes}
	members := make([][]int, p.partitions)
	for rank, list := range extents {
		for _, extent := range list {
			for block := (extent.Offset - p.offset) / p.bufferSize; block*p.bufferSize < extent.end()-p.offset; block++ {
				partition, _ := p.locate(int(block))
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

// coveredSize checks that the ranks' extents cover the file from start on, each byte once.
func coveredSize(extents [][]Chunk, start sim.Bytes) (sim.Bytes, error) {
	type owned struct {
		Chunk
		rank int
	}
	var all []owned
	for rank, list := range extents {
		for _, extent := range list {
			all = append(all, owned{extent, rank})
		}
	}
	slices.SortFunc(all, func(a, b owned) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.rank, b.rank)) })
	end := start
	for i, extent := range all {
		switch {
		case extent.Offset < start:
			return 0, fmt.Errorf("rank %d declares byte %d, before the file's offset %d", extent.rank, extent.Offset, start)
		case extent.Offset < end:
			return 0, fmt.Errorf("ranks %d and %d both declare byte %d", all[i-1].rank, extent.rank, extent.Offset)
		case extent.Offset > end:
			return 0, fmt.Errorf("no rank declares bytes %d to %d", end, extent.Offset-1)
		}
		end = extent.end()
	}
	return end - start, nil
}
