package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/scenario"
	"hpcsim/machine"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// MachineKey is that of the override machine=PRESET, which puts a preset in the place of a scenario's whole [machine].
const MachineKey = "machine"

func splitMachine(overrides []string) (preset string, others []string) {
	for _, override := range overrides {
		if name, isMachine := strings.CutPrefix(override, MachineKey+"="); isMachine {
			preset = name
		} else {
			others = append(others, override)
		}
	}
	return preset, others
}

// move puts a preset in the place of a scenario's machine. Its job keeps its size.
func move(preset string, document *settings.Document, overrides []string, kinds []workloads.Kind) (*settings.Document, []string) {
	moved := document.Clone()
	for key := range document.All() {
		if strings.HasPrefix(key, "machine.") {
			moved.Delete(key)
		}
	}
	moved.DeleteHeadings("machine")
	return moved, slices.Concat([]string{"machine.preset=" + preset}, sizeOfJob(document, overrides, kinds), overrides)
}

// openMoved keeps, of the sweep of a scenario that was moved, the values that its preset takes.
func (l Limits) openMoved(preset string, moved *settings.Document, overrides []string, kinds []workloads.Kind) (*scenario.Scenario, []string, error) {
	s, err := scenario.New(moved, overrides)
	if err != nil || s.Len() > l.Points {
		return s, nil, err
	}
	var notes []string
	taken := valuesTaken(s, kinds)
	for _, axis := range s.Axes() {
		var kept []settings.Value
		var left []string
		for _, value := range axis.Values {
			if taken[[2]string{axis.Key, value.String()}] {
				kept = append(kept, value)
			} else {
				left = append(left, value.String())
			}
		}
		if kept != nil && left != nil {
			moved.Set("sweep."+axis.Key, settings.Value{}.WithItems(kept))
			notes = append(notes, fmt.Sprintf("The sweep leaves out %s = %s, with which the scenario does not run on %s.", axis.Key, strings.Join(left, " and "), preset))
		}
	}
	s, err = scenario.New(moved, overrides)
	return s, notes, err
}

// sizeOfJob returns an override for a job that has no size but that of its machine, since it would fill the next one too.
func sizeOfJob(document *settings.Document, overrides []string, kinds []workloads.Kind) []string {
	ofJob := slices.DeleteFunc(slices.Clone(overrides), func(override string) bool { return strings.HasPrefix(override, "machine.") })
	s, err := scenario.New(document, ofJob)
	if err != nil {
		return nil
	}
	point, err := s.Prepare(0, kinds)
	if err != nil || !point.Platform.HasNetwork() || !point.LeavesOpen("job.nodes") || !point.LeavesOpen("job.ranks") {
		return nil
	}
	if nodes := len(point.Platform.Job.Nodes()); nodes == len(machine.ComputeNodes(point.Platform.Topology)) {
		return []string{fmt.Sprint("job.nodes=", nodes)}
	}
	return nil
}

// valuesTaken has each swept key and value of a point that passes the checks.
func valuesTaken(s *scenario.Scenario, kinds []workloads.Kind) map[[2]string]bool {
	taken := map[[2]string]bool{}
	for i := range s.Len() {
		isNew := func(p workloads.Param) bool { return !taken[[2]string{p.Key, p.Value.String()}] }
		if !slices.ContainsFunc(s.Params(i), isNew) {
			continue
		} else if _, err := s.Prepare(i, kinds); err == nil {
			for _, p := range s.Params(i) {
				taken[[2]string{p.Key, p.Value.String()}] = true
			}
		}
	}
	return taken
}
