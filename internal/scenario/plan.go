package scenario

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"hpcsim/internal/scenario/together"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Plan is a scenario whose every point has been checked.
type Plan struct {
	*Scenario
	// Notes name the keys that have no effect on any point, and warn of a run that will take very long.
	Notes []string

	kinds    []workloads.Kind
	first    *Point
	points   []checkedPoint
	pathKeys map[string]bool
	inputs   map[string]*input
	// fingerprinted means that results will be kept under the inputs' content, so that must not change.
	fingerprinted bool
}

type checkedPoint struct {
	memory        sim.Bytes
	packetHops    float64
	ranks         int
	startsProgram bool
	settings      [32]byte // a hash
	inputs        []*input
	expectations  []Expectation
}

// Check prepares every point, and returns the problems of all of them. One is
// needing more than memoryLimit, unless that is 0.
func (s *Scenario) Check(ctx context.Context, kinds []workloads.Kind, memoryLimit sim.Bytes) (*Plan, error) {
	return Await(ctx, func() (*Plan, error) { return s.check(ctx, kinds, memoryLimit) })
}

func (s *Scenario) check(ctx context.Context, kinds []workloads.Kind, memoryLimit sim.Bytes) (*Plan, error) {
	plan := &Plan{Scenario: s, kinds: kinds, pathKeys: map[string]bool{}, inputs: map[string]*input{}}
	point, err := s.Prepare(0, kinds)
	problems := s.firstLook(ctx, kinds, point)
	plan.first, plan.Notes = point, point.keys.Notes()
	if problems != nil && s.isLong() {
		return plan, problems
	}
	var most together.Messages
	for i := 0; i < s.Len() && len(problems) < enoughProblems; i++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if i > 0 {
			point, err = s.Prepare(i, kinds)
		}
		if err == nil {
			need, hops := point.memory(), together.PacketHopsOf(point.Workload, point.Platform)
			if point.rejectIfMoreHops(hops); point.keys.OK() {
				point.rejectIfLarger(need, memoryLimit)
			}
			if m := together.MessagesOf(point.Workload, point.Platform); m.All > most.All {
				most = m
			}
			plan.points = append(plan.points, checkedPoint{need, hops, point.Platform.Job.Ranks(), together.StartsProgram(point.Workload), hashSettings(s.document(i), point), plan.inputsOf(point), point.Expectations})
			err = point.keys.Err()
		}
		problems.Add(s.besidesSweep(err)...)
		plan.Notes = commonNotes(plan.Notes, point.keys.Notes())
		for _, key := range point.Declarations() {
			if key.Type == settings.PathType {
				plan.pathKeys[key.Name] = true
			}
		}
	}
	plan.Notes = slices.Concat(plan.Notes, s.notes, cautionOfMessages(most))
	return plan, problems.Err()
}

// Reads is [Scenario.Reads].
func (p *Plan) Reads(path string) bool { return p.Scenario.Reads(path, p.kinds) }

// RejectLarger returns the problem of the first of some points that needs more memory than a limit.
func (p *Plan) RejectLarger(points []int, limit sim.Bytes) error {
	for _, i := range points {
		if limit > 0 && p.Memory(i) > limit {
			point, _ := p.Prepare(i, p.kinds)
			point.rejectIfLarger(p.Memory(i), limit)
			return point.keys.Err()
		}
	}
	return nil
}

// Memory returns the estimate for a point, with the program itself.
func (p *Plan) Memory(point int) sim.Bytes { return p.points[point].memory }

// StartsProgram reports whether any job of a point runs a user's program.
func (p *Plan) StartsProgram(point int) bool { return p.points[point].startsProgram }

// Ranks returns those of a point.
func (p *Plan) Ranks(point int) int { return p.points[point].ranks }

// Expectations returns those that apply to a point.
func (p *Plan) Expectations(point int) []Expectation { return p.points[point].expectations }

// Point returns a point to run. Only the first is kept from the check, since a sweep's may not fit in memory together.
func (p *Plan) Point(i int) (*Point, error) {
	if i == 0 {
		return p.first, nil
	}
	point, err := p.Prepare(i, p.kinds)
	for _, in := range p.points[i].inputs {
		if changed := in.checkUnchanged(); changed != nil && p.fingerprinted {
			return nil, changed
		}
	}
	return point, err
}

// Resolved returns the scenario with its overrides applied, as a file that runs from any folder.
func (p *Plan) Resolved() string {
	document := p.base.Clone()
	resolve := func(key string, value settings.Value) settings.Value {
		if _, tested, isWhere := strings.Cut(key, ".where."); isWhere {
			key = tested
		}
		if !p.pathKeys[key] {
			return value
		}
		return absolute(value, key == "machine.preset" || key == "machine.library")
	}
	for key, value := range p.base.All() {
		document.Set(key, resolve(key, value))
	}
	if _, named := document.Get("name"); !named {
		document.Set("name", settings.Value{}.WithText(p.Name()))
	}
	p.writeTo(document, resolve)
	return document.TOML()
}

func absolute(value settings.Value, mayBePreset bool) settings.Value {
	if items, isList := value.Items(); isList {
		items = slices.Clone(items)
		for i := range items {
			items[i] = absolute(items[i], mayBePreset)
		}
		return value.WithItems(items)
	} else if path, err := filepath.Abs(value.Path()); err == nil && (!mayBePreset || platform.NamesFile(value)) {
		return value.WithText(filepath.ToSlash(path))
	}
	return value
}
