package sim

import (
	"fmt"
	"strings"

	"hpcsim/internal/base/ranges"
)

// A DeadlockError reports processes that were blocked when no event was left.
type DeadlockError struct {
	Blocked, Finished int
	// Lines says who waits for whom. Similar waits are grouped when there are many.
	Lines []string
}

// Error gives the counts, and then the lines.
func (e *DeadlockError) Error() string {
	return fmt.Sprintf("deadlock: %d blocked for ever, %d finished\n  %s", e.Blocked, e.Finished, strings.Join(e.Lines, "\n  "))
}

const (
	maxUngrouped    = 8
	maxGroups       = 6
	examplesInGroup = 3
)

type waitGroup struct {
	class     string
	processes []*Process
}

func (e *Engine) deadlock() error {
	var blocked []*Process
	for _, p := range e.processes {
		if p.blocked {
			blocked = append(blocked, p)
		}
	}
	if len(blocked) == 0 {
		return nil
	}
	report := &DeadlockError{Blocked: len(blocked), Finished: len(e.processes) - len(blocked)}
	if len(blocked) <= maxUngrouped {
		for _, p := range blocked {
			report.Lines = append(report.Lines, describeWait(p))
		}
		return report
	}
	groups, unlisted := groupWaits(blocked), len(blocked)
	for _, group := range groups[:min(len(groups), maxGroups)] {
		report.Lines = append(report.Lines, group.lines()...)
		unlisted -= len(group.processes)
	}
	if unlisted > 0 {
		report.Lines = append(report.Lines, fmt.Sprintf("and %d more in %d other kinds of wait", unlisted, len(groups)-maxGroups))
	}
	return report
}

func describeWait(p *Process) string {
	_, detail := p.waiting.Describe()
	return fmt.Sprintf("%v waits %s", p, detail)
}

func groupWaits(blocked []*Process) []*waitGroup {
	type key struct{ kind, class string }
	var groups []*waitGroup
	index := map[key]*waitGroup{}
	for _, p := range blocked {
		class, _ := p.waiting.Describe()
		group := index[key{p.kind(), class}]
		if group == nil {
			group = &waitGroup{class: class}
			index[key{p.kind(), class}] = group
			groups = append(groups, group)
		}
		group.processes = append(group.processes, p)
	}
	return groups
}

func (g *waitGroup) lines() []string {
	if len(g.processes) == 1 {
		return []string{describeWait(g.processes[0])}
	}
	ids := make([]int, len(g.processes))
	for i, p := range g.processes {
		ids[i] = p.ID()
	}
	lines := []string{fmt.Sprintf("%d %ss (%s) wait %s", len(ids), g.processes[0].kind(), ranges.Format(ids), g.class)}
	for _, p := range g.processes[:min(len(ids), examplesInGroup)] {
		if _, detail := p.waiting.Describe(); detail != g.class {
			lines = append(lines, "  "+describeWait(p))
		}
	}
	return lines
}
