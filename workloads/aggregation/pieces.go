package aggregation

import (
	"cmp"
	"slices"

	"hpcsim/sim"
)

// A piece is the part of a chunk that lies in one block. Every rank holds many, so it has only what cannot be worked out.
type piece struct {
	chunk   int32
	inChunk sim.Bytes
}

// A pieceRun is a piece, and then the first pieces of the next few chunks, all in one round.
type pieceRun struct {
	inChunk                 sim.Bytes
	chunk, lastChunk, round int32
}

// A pieceList is the pieces that a rank has yet to move, by round and then in the order declared.
type pieceList []pieceRun

func (l pieceList) with(p placedPiece) pieceList {
	if last := len(l) - 1; last >= 0 && l[last].round == p.round && l[last].lastChunk+1 == p.chunk {
		l[last].lastChunk++
		return l
	}
	return append(l, pieceRun{p.inChunk, p.chunk, p.chunk, p.round})
}

// round returns that of the next piece.
func (l pieceList) round() int { return int(l[0].round) }

func (l *pieceList) take() piece {
	run := &(*l)[0]
	next := piece{run.chunk, run.inChunk}
	if run.chunk < run.lastChunk {
		run.chunk, run.inChunk = run.chunk+1, 0
	} else {
		*l = (*l)[1:]
	}
	return next
}

// A placedPiece says where a piece goes.
type placedPiece struct {
	piece
	round            int32
	partition        int
	inBuffer, length sim.Bytes
}

func (c *cutting) place(chunks []Chunk, p piece) placedPiece {
	at := chunks[p.chunk].Offset + p.inChunk
	partition, round := c.locate(c.blockAt(at))
	inBuffer := (at - c.offset) % c.bufferSize
	return placedPiece{p, int32(round), partition, inBuffer, min(chunks[p.chunk].Size-p.inChunk, c.bufferSize-inBuffer)}
}

// cut returns the pieces of a rank's chunks, and the partitions that they go to.
func (c *cutting) cut(chunks []Chunk) (pieces pieceList, memberships []membership) {
	for i, chunk := range chunks {
		for done := sim.Bytes(0); done < chunk.Size; {
			p := c.place(chunks, piece{int32(i), done})
			pieces, memberships = pieces.with(p), withMembership(memberships, membership{partition: p.partition, volume: p.length})
			done += p.length
		}
	}
	if len(pieces) == 1 && len(memberships) == 1 {
		return pieces, memberships
	}
	slices.SortStableFunc(pieces, func(a, b pieceRun) int { return cmp.Compare(a.round, b.round) })
	slices.SortFunc(memberships, func(a, b membership) int { return cmp.Compare(a.partition, b.partition) })
	merged := memberships[:0]
	for _, m := range memberships {
		merged = withMembership(merged, m)
	}
	return pieces, merged
}

// withMembership adds a membership, or its volume to the last if that is of the same partition.
func withMembership(memberships []membership, m membership) []membership {
	if last := len(memberships) - 1; last >= 0 && memberships[last].partition == m.partition {
		memberships[last].volume += m.volume
		return memberships
	}
	return append(memberships, m)
}
