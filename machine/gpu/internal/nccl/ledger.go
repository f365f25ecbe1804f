package nccl

import (
	"errors"
	"fmt"

	"hpcsim/internal/base/splitmix"
)

// ErrWrongAnswer marks a collective that did not give the serial answer.
var ErrWrongAnswer = errors.New("it did not give the serial answer")

// Token stands for the data that a rank has for a block, or for a peer.
func Token(rank, block int) uint64 { return splitmix.Mix(uint64(rank+1)<<32 + uint64(block)) }

// A Ledger holds a token for each block on each rank of a lane. Pieces carry these as they would the data, so one
// that is sent too early, or to the wrong rank, leaves a wrong sum.
type Ledger struct {
	lane          *Lane
	first, blocks int
	tokens        []uint64 // by rank, then block
}

// NewLedger returns that of all the blocks of a lane, before the call.
func NewLedger(l *Lane, ranks int) *Ledger { return newLedger(l, ranks, 0, l.blocks()) }

func newLedger(l *Lane, ranks, first, blocks int) *Ledger {
	ledger := &Ledger{l, first, blocks, make([]uint64, ranks*blocks)}
	for rank := range ranks {
		for block := first; block < first+blocks; block++ {
			if l.gives(rank, block) {
				*ledger.token(int32(rank), block) = Token(rank, block)
			}
		}
	}
	return ledger
}

func (l *Lane) owner(block int) int { return int(l.Stages[block%len(l.Stages)].Rank) }

func (l *Lane) gives(rank, block int) bool {
	return (l.op != Allgather || rank == l.owner(block)) && (l.op != Broadcast || rank == 0)
}

func (l *Lane) gets(rank, block int) bool {
	return (l.op != ReduceScatter || rank == l.owner(block)) && (l.op != Reduce || rank == 0)
}

func (g *Ledger) token(rank int32, block int) *uint64 {
	return &g.tokens[int(rank)*g.blocks+block-g.first]
}

// Load returns what the sender of a piece has for it now.
func (g *Ledger) Load(connection, piece int) uint64 {
	block, _ := g.lane.carries(connection, piece)
	return *g.token(g.lane.Stages[g.lane.Connections[connection].From].Rank, block)
}

// Store hands a piece to its receiver.
func (g *Ledger) Store(connection, piece int, token uint64) {
	block, adds := g.lane.carries(connection, piece)
	kept := g.token(g.lane.Stages[g.lane.Connections[connection].To].Rank, block)
	if adds {
		token += *kept
	}
	*kept = token
}

// Check compares what each rank has with the serial answer.
func (g *Ledger) Check() error {
	ranks := len(g.tokens) / g.blocks
	for block := g.first; block < g.first+g.blocks; block++ {
		var answer uint64
		for rank := range ranks {
			if g.lane.gives(rank, block) {
				answer += Token(rank, block)
			}
		}
		for rank := range ranks {
			if g.lane.gets(rank, block) && *g.token(int32(rank), block) != answer {
				return fmt.Errorf("%w: rank %d has a wrong block %d", ErrWrongAnswer, rank, block)
			}
		}
	}
	return nil
}

// CheckSome takes a few blocks through the whole schedule of a lane, without time. It is for pieces that move in batches, which can carry no tokens.
func (l *Lane) CheckSome(ranks int) error {
	const most = 8
	samples := min(most, l.blocks())
	for i := range samples {
		if err := l.follow(ranks, i*(l.blocks()-1)/max(samples-1, 1)); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lane) follow(ranks, block int) error {
	type move struct{ connection, piece int }
	var moves []move
	offer := func(stage *Stage, piece int) {
		for _, output := range stage.Outputs {
			if carried, _ := l.carries(int(output), piece); carried == block {
				moves = append(moves, move{int(output), piece})
			}
		}
	}
	first := block
	if l.Lag > 0 {
		slices := block / ranks
		first = slices/l.Lag*l.op.steps(ranks)*l.Lag + slices%l.Lag
	}
	for i := range l.Stages {
		if l.Lag > 0 || l.Stages[i].Inputs == nil {
			offer(&l.Stages[i], first)
		}
	}
	ledger, received := newLedger(l, ranks, block, 1), make([]int, len(l.Stages))
	for i := 0; i < len(moves); i++ {
		m := moves[i]
		ledger.Store(m.connection, m.piece, ledger.Load(m.connection, m.piece))
		to := l.Connections[m.connection].To
		if received[to]++; received[to] >= len(l.Stages[to].Inputs) && m.piece+l.Lag < l.Pieces {
			offer(&l.Stages[to], m.piece+l.Lag)
		}
	}
	return ledger.Check()
}
