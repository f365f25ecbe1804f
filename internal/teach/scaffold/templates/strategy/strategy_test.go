package main

import (
	"slices"
	"strings"
	"testing"

	"hpcsim"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads/aggregation"
)

const ranks = 128

// elect returns the rank that wins when each has its volume, and the machine, on which rank r has node r.
func elect(t *testing.T, volumes []sim.Bytes) (winner int, mira *platform.Platform) {
	t.Helper()
	mira, err := platform.Parse("machine.preset = 'mira'\njob.nodes = 128")
	if err == nil {
		winner, err = aggregation.TryElection(t.Context(), mira, heavyAndNear{}, volumes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return winner, mira
}

func TestAmongEqualsTheNearestWins(t *testing.T) {
	winner, mira := elect(t, slices.Repeat([]sim.Bytes{sim.KiB}, ranks))
	if hops, _ := mira.Storage.Distance(winner); hops != 1 {
		t.Errorf("rank %d won at %d hops from storage, but a bridge is at 1", winner, hops)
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
