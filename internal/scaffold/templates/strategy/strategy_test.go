package main

import (
	"slices"
	"strings"
	"testing"

	"hpcsim"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/workloads/aggregation"
)

const ranks = 128

// elect has each rank write its volume through one aggregator. It returns that rank, and each rank's hops to storage.
func elect(t *testing.T, volumes []sim.Bytes) (winner int, hops []int) {
	t.Helper()
	mira, err := platform.Parse("machine.preset = 'mira'\njob = {nodes = 128, ranks_per_node = 1}")
	if err != nil {
		t.Fatal(err)
	}
	winner, hops = -1, make([]int, ranks)
	world := mira.NewWorld()
	err = world.Run(t.Context(), func(c *mpi.Comm) {
		me := c.Rank()
		hops[me], _ = world.Storage().Distance(c.NodeOf(me))
		chunk := aggregation.Chunk{Size: volumes[me]}
		for _, before := range volumes[:me] {
			chunk.Offset += before
		}
		file := aggregation.Declare(c, "test", storage.Writing, []aggregation.Chunk{chunk}, aggregation.Options{Aggregators: 1, Strategy: heavyAndNear{}})
		file.Write(storage.SizeOnly(chunk.Size, chunk.Offset))
		if len(file.Close().Duties) > 0 {
			winner = me
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return winner, hops
}

func TestAmongEqualsTheNearestWins(t *testing.T) {
	winner, hops := elect(t, slices.Repeat([]sim.Bytes{sim.KiB}, ranks))
	if hops[winner] != slices.Min(hops) {
		t.Errorf("rank %d won at %d hops from storage, but the nearest is at %d", winner, hops[winner], slices.Min(hops))
	}
}

func TestARankWithMostOfTheDataWins(t *testing.T) {
	const heavy = 77
	volumes := slices.Repeat([]sim.Bytes{sim.KiB}, ranks)
	volumes[heavy] = sim.MiB
	if winner, _ := elect(t, volumes); winner != heavy {
		t.Errorf("rank %d won, not rank %d", winner, heavy)
	}
}

// A run fails unless every byte of the file ends up in its place.
func TestTheScenarioRunsWithThisStrategy(t *testing.T) {
	var output strings.Builder
	args := []string{"run", "scenario.toml", "workload.strategy=" + heavyAndNear{}.Name()}
	if status := hpcsim.Execute(t.Context(), args, &output, &output, extensions); status != 0 {
		t.Errorf("the exit status is %d:\n%s", status, &output)
	}
}
