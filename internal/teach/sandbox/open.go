package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/input/textfile"
	"hpcsim/internal/scenario"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const scenarioFile = "scenario.toml"

// open returns the scenario that a request means, with notes on what that leaves out.
func (l Limits) open(r Request, kinds []workloads.Kind) (s *scenario.Scenario, notes []string, err error) {
	document, err := settings.ParseTOML(scenarioFile, textfile.Tidy(r.Scenario))
	if err != nil {
		return nil, nil, err
	}
	if preset, others := splitMachine(r.Overrides); preset != "" {
		moved, overrides := move(preset, document, others, kinds)
		s, notes, err = l.openMoved(preset, moved, overrides, kinds)
	} else {
		s, err = scenario.New(document, r.Overrides)
	}
	if err != nil || r.Run == nil {
		return s, notes, err
	} else if *r.Run < 0 || *r.Run >= s.Len() {
		return nil, nil, settings.Problems{{Message: fmt.Sprintf("there is no run %d", *r.Run), Remedy: fmt.Sprintf("pick one from 0 to %d", s.Len()-1)}}
	}
	s, err = s.Only(*r.Run)
	return s, nil, err
}

// Download returns a file that makes the runs of a request with no overrides, and has every comment of its text.
// It returns "" if the request has a fault, or if its sweep is too long to write out.
func (l Limits) Download(r Request, kinds []workloads.Kind) string {
	const largest = int(sim.MiB)
	if len(r.Overrides) == 0 && r.Run == nil {
		return r.Scenario
	}
	s, _, err := l.open(r, kinds)
	if err != nil {
		return ""
	}
	// A plan that is not checked serves, since only the paths of files need the check.
	file := withComments((&scenario.Plan{Scenario: s}).Resolved(), textfile.Tidy(r.Scenario))
	if len(file) > largest {
		return ""
	}
	return file
}

// withComments gives a file the opening comments of the text that it was made from. Others need their lines around them.
func withComments(file, text string) string {
	lines := slices.Collect(strings.Lines(strings.TrimRight(text, "\n") + "\n"))
	opening := max(0, slices.IndexFunc(lines, func(line string) bool { return line[0] != '#' && line != "\n" }))
	file = strings.Join(lines[:opening], "") + file
	if rest := lines[opening:]; strings.Contains(strings.Join(rest, ""), "#") {
		file += "\n# The text as it was written, before the controls changed it:\n#\n# " + strings.Join(rest, "# ")
	}
	return file
}
