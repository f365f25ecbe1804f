package scenario

import (
	"slices"
	"strings"

	"hpcsim/internal/scenario/together"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A Point is one run that has been checked and is ready to start.
type Point struct {
	Platform *platform.Platform
	Kind     workloads.Kind
	Workload workloads.Workload
	// Expectations are the entries of [[expect]] that apply to the point.
	Expectations []Expectation
	// HasOtherJobs is true if the workload shares the machine.
	HasOtherJobs bool
	// UsesGPUs is true if its ranks drive those of the machine.
	UsesGPUs bool
	// FeelsNoise is true if its ranks use the processors that noise interrupts.
	FeelsNoise bool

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

// LeavesOpen reports whether the scenario leaves a key out, or sets it to "auto".
func (p *Point) LeavesOpen(key string) bool {
	written, _ := p.keys.Peek(key)
	return !p.keys.Given(key) || strings.EqualFold(strings.TrimSpace(written.String()), "auto")
}

// Written returns a key's value as the scenario, a machine file or a preset has it, or false if none does.
func (p *Point) Written(key string) (settings.Value, bool) { return p.keys.Peek(key) }

// Prepare reads and checks a point. Its errors are [settings.Problems].
func (s *Scenario) Prepare(point int, kinds []workloads.Kind) (*Point, error) {
	root := s.table(point)
	keys, names := root.Table("workload"), make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	p, wants := &Point{keys: root}, platform.Wants{}
	chosen := slices.Index(names, settings.Choice("kind", "the workload", names...).Required().Read(keys))
	if chosen >= 0 && !suitsMachine(root, kinds[chosen]) {
		return p, root.Err()
	}
	if chosen >= 0 {
		wants = kinds[chosen].Wants(keys)
	}
	if p.Platform = wants.Read(root); chosen >= 0 {
		p.Kind, p.UsesGPUs = kinds[chosen], wants.GPUs
		p.Workload = p.Kind.Read(keys)
	} else {
		keys.Skip()
	}
	others := together.Read(root, p.Platform, kinds)
	p.Expectations, p.HasOtherJobs = readExpectations(root, p.Platform), others != nil
	if root.RejectUnknown(); root.OK() {
		own := p.Workload
		p.Workload = others.Around(p.Kind.Name, own)
		p.Workload.Check(keys, p.Platform)
		p.FeelsNoise = !slices.Contains(together.UnfeltBy(own), "noise.")
		noteUnfelt(root, p.Kind.Name, p.Workload, p.Platform.Spec.Model)
	}
	return p, nameOwners(root.Err(), root, kinds)
}
