package aggregation

import (
	"context"
	"fmt"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// TryElection returns the rank that a strategy elects as the one aggregator of a file to which each rank of the
// job writes its volume. It is for the tests of a strategy. A rank with no bytes is not a member.
func TryElection(ctx context.Context, p *platform.Platform, strategy Strategy, volumes []sim.Bytes) (winner int, err error) {
	if len(volumes) != p.Job.Ranks() || sum(volumes) <= 0 {
		return 0, fmt.Errorf("an election needs a volume for each of the %d ranks, not all 0, and there are %d with %v in all", p.Job.Ranks(), len(volumes), sum(volumes))
	}
	chunks, offset := make([]Chunk, len(volumes)), sim.Bytes(0)
	for rank, volume := range volumes {
		chunks[rank] = Chunk{offset, volume}
		offset += volume
	}
	err = p.NewWorld().Run(ctx, func(c *mpi.Comm) {
		chunk := chunks[c.Rank()]
		file := Declare(c, "election", storage.Writing, []Chunk{chunk}, Options{Aggregators: 1, Strategy: strategy})
		file.Write(storage.SizeOnly(chunk.Size, chunk.Offset))
		if len(file.Close().Duties) > 0 {
			winner = c.Rank()
		}
	})
	return winner, err
}
