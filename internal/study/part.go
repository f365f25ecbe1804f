package study

import (
	"hpcsim/internal/scenario"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A Part is some points of a plan, as a plan.
type Part struct {
	Plan
	Points []int
}

// Len returns the number of its points.
func (p Part) Len() int { return len(p.Points) }

// Params returns the swept values at its i-th point.
func (p Part) Params(i int) []workloads.Param { return p.Plan.Params(p.Points[i]) }

// Memory returns the estimate for its i-th point.
func (p Part) Memory(i int) sim.Bytes { return p.Plan.Memory(p.Points[i]) }

// StartsProgram reports whether its i-th point runs a user's program.
func (p Part) StartsProgram(i int) bool { return p.Plan.StartsProgram(p.Points[i]) }

// Point returns its i-th point.
func (p Part) Point(i int) (*scenario.Point, error) { return p.Plan.Point(p.Points[i]) }

// A List is plans of one point each, as a plan.
type List []*scenario.Plan

// Name returns that of the first.
func (l List) Name() string { return l[0].Name() }

// Len returns their number.
func (l List) Len() int { return len(l) }

// Params returns nothing.
func (l List) Params(int) []workloads.Param { return nil }

// Memory returns the estimate for the i-th.
func (l List) Memory(i int) sim.Bytes { return l[i].Memory(0) }

// StartsProgram reports whether the i-th runs a user's program.
func (l List) StartsProgram(i int) bool { return l[i].StartsProgram(0) }

// Point returns that of the i-th.
func (l List) Point(i int) (*scenario.Point, error) { return l[i].Point(0) }
