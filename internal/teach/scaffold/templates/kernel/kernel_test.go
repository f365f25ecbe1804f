package main

import (
	"slices"
	"strings"
	"testing"

	"hpcsim"
	"hpcsim/machine/pim"
	"hpcsim/machine/platform"
)

func square(t *testing.T, input []int32, dpus, tasklets int) (output []int32, times pim.Times) {
	t.Helper()
	server, err := platform.Parse("machine.preset = 'upmem'")
	if err != nil {
		t.Fatal(err)
	}
	times, err = pim.Run(t.Context(), server.PIM, func(h *pim.Host) { output = squareOnDPUs(h, input, dpus, tasklets) })
	if err != nil {
		t.Fatal(err)
	}
	return output, times
}

func TestTheAnswerIsRightHoweverTheWorkIsShared(t *testing.T) {
	for _, c := range []struct{ repeats, dpus, tasklets int }{{1, 1, 1}, {1, 3, 16}, {1001, 1, 5}, {1001, 3, 2}} {
		got, _ := square(t, slices.Repeat([]int32{-3, 2, 0, 7, 1000}, c.repeats), c.dpus, c.tasklets)
		if !slices.Equal(got, slices.Repeat([]int32{9, 4, 0, 49, 1000000}, c.repeats)) {
			t.Errorf("%+v gives a wrong answer, which starts %v", c, got[:5])
		}
	}
}

// These are simulated times, so they are the same on every computer.
func TestTaskletsShareTheWork(t *testing.T) {
	input := slices.Repeat([]int32{5}, 16*perBlock)
	_, one := square(t, input, 1, 1)
	_, eight := square(t, input, 1, 8)
	if eight.Kernel > one.Kernel/4 {
		t.Errorf("eight tasklets take %v, and one takes %v", eight.Kernel, one.Kernel)
	}
}

func TestTheScenarioRuns(t *testing.T) {
	var output strings.Builder
	if status := hpcsim.Execute(t.Context(), []string{"run", "scenario.toml"}, &output, &output, extensions); status != 0 {
		t.Errorf("the exit status is %d:\n%s", status, &output)
	}
}
