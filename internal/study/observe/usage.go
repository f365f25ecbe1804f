package observe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hpcsim/internal/record"
	"hpcsim/workloads"
)

// A used resource carried bytes, and has a limit.
type used struct {
	number      int
	class, name string
	busy        float64
}

// usage is what a run asked of the machine's resources, whatever their classes.
type usage struct {
	*record.Loads
	// ranked has the busiest first, and of those that tie the one that the result names.
	ranked []used
	limit  string
}

func newUsage(loads *record.Loads, result *workloads.Result) usage {
	u := usage{Loads: loads}
	u.limit, _ = workloads.Detail[string](result, "limit")
	named, _ := workloads.Detail[string](result, "busiest_resource")
	for _, number := range loads.Resources() {
		if busy := loads.Busy(number); busy > 0 {
			class, name := loads.Meter.Describe(number)
			u.ranked = append(u.ranked, used{number, class, name, busy})
		}
	}
	slices.SortFunc(u.ranked, func(a, b used) int {
		return cmp.Or(cmp.Compare(float32(b.busy), float32(a.busy)), a.number-b.number) // so that rounding breaks no tie
	})
	if i := slices.IndexFunc(u.ranked, func(r used) bool { return r.name == named }); i > 0 {
		if first := u.ranked[i]; named == u.limit || workloads.Tied(first.busy, u.ranked[0].busy) {
			u.ranked = slices.Insert(slices.Delete(u.ranked, i, i+1), 0, first)
		}
	}
	return u
}

func percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// lead names the limit as the result does.
func (u usage) lead() (text string) {
	if u.limit != "" {
		text = "The limit is " + u.limit + ". "
	}
	switch {
	case u.ranked == nil:
		return text + "No link or other resource had a load."
	case u.ranked[0].name == u.limit:
		return fmt.Sprintf("The limit is %s, which is %s busy.", u.limit, percent(u.ranked[0].busy))
	}
	return text + fmt.Sprintf("The busiest resource, %s, is %s busy.", u.ranked[0].name, percent(u.ranked[0].busy))
}

// busiest takes the first of every class, and then only a few more of each, since the rest are mostly alike.
func (u usage) busiest() (all []record.Resource) {
	const most, ofAClass = 12, 4
	taken := map[string]int{}
	for _, r := range u.ranked {
		taken[r.class] = 0
	}
	spare := most - len(taken)
	for _, r := range u.ranked {
		if taken[r.class] > 0 {
			if spare <= 0 || taken[r.class] == ofAClass {
				continue
			}
			spare--
		}
		taken[r.class]++
		all = append(all, record.Resource{Name: r.name, Class: r.class, Busy: r.busy, Load: u.Load(r.number)})
	}
	return all
}

// strips lays out the resources that come after the topology's links.
func (u usage) strips(links int, faults faults) (strips []record.Strip) {
	members := map[string][]used{}
	for _, r := range u.ranked {
		if r.number >= links {
			if members[r.class] = append(members[r.class], r); len(members[r.class]) == 1 {
				strips = append(strips, record.Strip{Class: r.class, IsLimit: r.name == u.limit})
			}
		}
	}
	faultOf := map[string]string{}
	for _, at := range slices.SortedFunc(maps.Keys(faults), func(a, b part) int { return cmp.Or(cmp.Compare(a.class, b.class), a.number-b.number) }) {
		if at.class == linkClass || at.class == nodeClass {
			continue
		} else if members[at.class] == nil {
			strips = append(strips, record.Strip{Class: at.class})
		}
		name := fmt.Sprint(at.class, " ", at.number)
		if faultOf[name] = faults[at]; !slices.ContainsFunc(members[at.class], func(r used) bool { return r.name == name }) {
			members[at.class] = append(members[at.class], used{number: -1, name: name})
		}
	}
	for i := range strips {
		u.fill(&strips[i], members[strips[i].Class], faultOf)
	}
	return strips
}

// fill takes the members of a class with the busiest first. Where they are many, a cell stands for several neighbours.
func (u usage) fill(strip *record.Strip, members []used, faultOf map[string]string) {
	const mostCells = 32
	// A shorter name has the smaller number. This also puts a server that was never used in its place.
	inOrder := slices.SortedStableFunc(slices.Values(members), func(a, b used) int { return cmp.Or(len(a.name)-len(b.name), cmp.Compare(a.name, b.name)) })
	strip.Count, strip.Cells = len(members), make([]record.Cell, min(len(members), mostCells))
	for i, r := range inOrder {
		column := i * len(strip.Cells) / len(members)
		cell := &strip.Cells[column]
		if cell.Name == "" || r.busy > cell.Busy {
			cell.X, cell.Name, cell.Busy = float64(column), r.name, r.busy
		}
		if cell.Fault = worse(cell.Fault, faultOf[r.name]); r.busy > 0 {
			cell.Load = greater(cell.Load, u.Load(r.number))
		}
		if r == members[0] {
			strip.Busiest = column
		}
	}
	strip.Cells[strip.Busiest].Name, strip.Cells[strip.Busiest].Busy = members[0].name, members[0].busy
}
