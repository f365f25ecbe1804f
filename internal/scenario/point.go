package scenario

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hpcsim/analysis"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Point is one run that has been checked and is ready to start.
type Point struct {
	Platform *platform.Platform
	Kind     workloads.Kind
	Workload workloads.Workload
	// Expectations are the entries of [[expect]] that apply to the point.
	Expectations []analysis.Expectation

	keys *settings.Table
}

// Declarations returns the keys that the point was read with.
func (p *Point) Declarations() []settings.Declaration { return p.keys.Declarations() }

// Value returns what a key is at the point: as written, or else its default.
func (p *Point) Value(key string) (value string, declared settings.Declaration, ok bool) {
	i := slices.IndexFunc(p.Declarations(), func(d settings.Declaration) bool { return d.Name == key })
	if i < 0 {
		return "", declared, false
	}
	declared = p.Declarations()[i]
	if written, ok := p.keys.Peek(key); ok {
		return written.String(), declared, true
	}
	return declared.Default, declared, true
}

// Prepare reads and checks a point. Its errors are [settings.Problems].
func (s *Scenario) Prepare(point int, kinds []workloads.Kind) (*Point, error) {
	root := s.table(point)
	keys, names := root.Table("workload"), make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	p, ranks := &Point{keys: root}, 0
	chosen := slices.Index(names, settings.Choice("kind", "the workload", names...).Required().Read(keys))
	if chosen >= 0 && !suitsMachine(root, kinds[chosen]) {
		return p, root.Err()
	}
	if chosen >= 0 && kinds[chosen].Ranks != nil {
		ranks = kinds[chosen].Ranks(keys)
	}
	if p.Platform = platform.Read(root, ranks); chosen >= 0 {
		p.Kind = kinds[chosen]
		p.Workload = p.Kind.Read(keys)
	} else {
		keys.Skip()
	}
	p.Expectations = readExpectations(root)
	if root.RejectUnknown(); root.OK() {
		p.Workload.Check(keys, p.Platform)
	}
	return p, root.Err()
}

// suitsMachine rejects a workload on the wrong family of machine, which would otherwise show as many unknown keys.
func suitsMachine(root *settings.Table, kind workloads.Kind) bool {
	isPIM, known := platform.IsPIM(root)
	if !known || isPIM == kind.UsesDPUs {
		return true
	}
	keys := root.Table("machine")
	if key := keys.FirstGiven("preset", "kind"); isPIM {
		keys.Reject(key, fmt.Sprintf("is a PIM server, and the workload %s needs a network", kind.Name), `use a preset such as "mira", or workload.kind = "pim"`)
	} else {
		keys.Reject(key, fmt.Sprintf("is a machine without DPUs, and the workload %s needs them", kind.Name), `use preset = "upmem", or kind = "pim"`)
	}
	return false
}

// A Plan is a scenario whose every point has been checked.
type Plan struct {
	*Scenario
	// Notes name the keys that have no effect on any point.
	Notes []string

	kinds    []workloads.Kind
	first    *Point
	memory   []sim.Bytes
	pathKeys map[string]bool
}

// Check prepares every point, and returns the problems of all of them. One is
// needing more than memoryLimit, unless that is 0.
func (s *Scenario) Check(ctx context.Context, kinds []workloads.Kind, memoryLimit sim.Bytes) (*Plan, error) {
	const enoughProblems = 10
	plan := &Plan{Scenario: s, kinds: kinds, pathKeys: map[string]bool{}}
	var problems settings.Problems
	for i := 0; i < s.Len() && len(problems) < enoughProblems; i++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		point, err := s.Prepare(i, kinds)
		if err == nil {
			need := point.memory()
			point.rejectIfLarger(need, memoryLimit)
			plan.memory, err = append(plan.memory, need), point.keys.Err()
		}
		var faults settings.Problems
		if errors.As(err, &faults) {
			problems.Add(faults...)
		}
		if i == 0 {
			plan.first, plan.Notes = point, point.keys.Notes()
		}
		plan.Notes = slices.DeleteFunc(slices.Clone(plan.Notes), func(note string) bool { return !slices.Contains(point.keys.Notes(), note) })
		for _, key := range point.Declarations() {
			if key.Type == settings.PathType {
				plan.pathKeys[key.Name] = true
			}
		}
	}
	return plan, problems.Err()
}

// Point returns a point to run. Only the first is kept from the check, since a sweep's may not fit in memory together.
func (p *Plan) Point(i int) (*Point, error) {
	if i == 0 {
		return p.first, nil
	}
	return p.Prepare(i, p.kinds)
}

// Resolved returns the scenario with its overrides applied, as a file that runs from any folder.
func (p *Plan) Resolved() string {
	document := p.base.Clone()
	resolve := func(key string, value settings.Value) settings.Value {
		if absolute, err := filepath.Abs(value.Path()); err == nil && p.pathKeys[key] && (key != "machine.preset" || !slices.Contains(platform.Presets(), value.String())) {
			return value.WithText(filepath.ToSlash(absolute))
		}
		return value
	}
	for key, value := range p.base.All() {
		document.Set(key, resolve(key, value))
	}
	if _, named := document.Get("name"); !named {
		document.Set("name", settings.Value{}.WithText(p.Name()))
	}
	for _, a := range p.axes {
		values := make([]settings.Value, len(a.values))
		for i, value := range a.values {
			values[i] = resolve(a.key, value)
		}
		document.Delete(a.key)
		document.Set(sweepPrefix+a.key, settings.ListOf(values))
	}
	return document.TOML()
}
