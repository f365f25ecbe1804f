package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hpcsim"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
)

func TestEveryRankGetsTheSum(t *testing.T) {
	vectors := [][]int64{{1, 10}, {2, -20}, {4, 30}, {8, 0}, {16, 5}}
	for ranks, want := range map[int][]int64{1: {1, 10}, 2: {3, -10}, 5: {31, 25}} {
		cluster, err := platform.Parse(fmt.Sprintf("machine.preset = 'cluster'\njob = {nodes = %d, ranks_per_node = 1}", ranks))
		if err != nil {
			t.Fatal(err)
		}
		err = cluster.NewWorld().Run(t.Context(), func(c *mpi.Comm) {
			if got := ringSum(c, vectors[c.Rank()]); !slices.Equal(got, want) {
				t.Errorf("rank %d of %d got %v, not %v", c.Rank(), ranks, got, want)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheScenarioRuns(t *testing.T) {
	var output strings.Builder
	if status := hpcsim.Execute(t.Context(), []string{"run", "scenario.toml"}, &output, &output, extensions); status != 0 {
		t.Errorf("the exit status is %d:\n%s", status, &output)
	}
}
