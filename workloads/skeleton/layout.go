package skeleton

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/grid"
)

// A job is what a phase is fitted to.
type job struct {
	scaling
	threads int
	// axes are those of [workload.grid], with their sides in this job and in the base job.
	axes             []string
	sides, baseSides []int
	named            []string // the axes that the phases fitted so far have named
}

func readAxes(keys *settings.Table) grid.Axes {
	if keys.Given("grid") {
		keys.Reject("grid", "must be a table with a name for each axis", `write it like grid = {rows = 4, columns = "auto"}`)
	}
	return grid.ReadAxes(keys.Table("grid"))
}

// place returns false if the axes do not fit the job.
func (j *job) place(axes grid.Axes) (fits bool) {
	if j.axes = axes.Names; j.axes == nil {
		return true
	} else if j.baseSides, fits = axes.For(j.baseRanks); !fits {
		j.baseSides = grid.Even(j.baseRanks, len(j.axes))
	}
	j.sides, fits = axes.Fit(j.ranks)
	return fits
}

// A direction says along which dimensions of which grid a phase communicates.
type direction struct {
	names      []string // of the axes that the user has listed
	dimensions int      // of an even grid, where the workload has none

	// fit sets these.
	grid  grid.Grid
	base  []int
	along []int
}

func readAlong(keys *settings.Table, help string) []string {
	return settings.List(settings.Text("along", help)).Read(keys)
}

func (d *direction) fit(keys *settings.Table, j *job) (ok bool) {
	if j.axes == nil || d.names == nil && keys.Given("dimensions") {
		d.grid.Sides, d.base = grid.Even(j.ranks, d.dimensions), grid.Even(j.baseRanks, d.dimensions)
	} else {
		d.grid.Sides, d.base = j.sides, j.baseSides
	}
	j.named = append(j.named, d.names...)
	for dimension := range d.grid.Sides {
		if d.names == nil || j.axes != nil && slices.Contains(d.names, j.axes[dimension]) {
			d.along = append(d.along, dimension)
		}
	}
	for _, name := range d.names {
		if slices.Contains(j.axes, name) {
			continue
		}
		remedy := "the axes are " + strings.Join(j.axes, ", ")
		if j.axes == nil {
			remedy = fmt.Sprintf(`name the axes under [workload], as in grid = {%s = 4, rest = "auto"}`, name)
		}
		keys.Reject("along", fmt.Sprintf("names %q, which is no axis of workload.grid", name), remedy)
		return false
	}
	if d.names != nil {
		keys.Unused("where `along` names the axes", "dimensions")
	}
	return true
}

// length returns that of a rank's block along a dimension, against its length in the base job.
func (d *direction) length(j *job, dimension int) float64 {
	if !j.strong {
		return 1
	}
	return float64(d.base[dimension]) / float64(d.grid.Sides[dimension])
}

// face is the volume of a block over its length, against that in the base job.
func (d *direction) face(j *job, dimension int) float64 {
	if !j.strong {
		return 1
	}
	return j.share() * float64(d.grid.Sides[dimension]) / float64(d.base[dimension])
}

// sides returns those of the dimensions in use.
func (d *direction) sides() (sides []int) {
	for _, dimension := range d.along {
		sides = append(sides, d.grid.Sides[dimension])
	}
	return sides
}
