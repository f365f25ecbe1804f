package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hpcsim/internal/base/ranges"
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

var (
	// A link may be written as the results name it: "link 3→7 (A)".
	decoration = regexp.MustCompile(`^\s*link\s*|\(.*\)\s*$`)
	joiner     = regexp.MustCompile(`<->|->|[-–↔>→]`)
	oneWay     = []string{">", "->", "→"}
)

// A wiring finds links by their names.
type wiring struct {
	machine.Topology
	routers    map[string]int // by name and by number
	links      map[[2]int][]int
	neighbours map[int][]int
}

func newWiring(t machine.Topology) wiring {
	w := wiring{t, map[string]int{}, map[[2]int][]int{}, map[int][]int{}}
	for router := range t.Routers() {
		w.routers[fmt.Sprint(router)], w.routers[machine.RouterName(t, router)] = router, router
	}
	for id, l := range machine.AllLinks(t) {
		ends := [2]int{l.From, l.To}
		w.links[ends], w.neighbours[l.From] = append(w.links[ends], int(id)), append(w.neighbours[l.From], l.To)
	}
	return w
}

func linkName(t machine.Topology, from int, joiner string, to int) string {
	return machine.RouterName(t, from) + joiner + machine.RouterName(t, to)
}

// find returns the link with a name, or else a remedy. It tries every joiner, since a switch's name may have a hyphen.
func (w wiring) find(name string) (found target, remedy string) {
	name = strings.ToLower(norm.NFC.String(name))
	remedy = fmt.Sprintf(`give the routers at its ends, as in "3-7"; the routers are 0 to %d`, w.Routers()-1)
	for _, text := range []string{name, decoration.ReplaceAllString(name, "")} {
		for _, at := range joiner.FindAllStringIndex(text, -1) {
			from, hasFrom := w.routers[strings.TrimSpace(text[:at[0]])]
			to, hasTo := w.routers[strings.TrimSpace(text[at[1]:])]
			switch links := w.links[[2]int{from, to}]; {
			case !hasFrom:
			case !hasTo || links == nil:
				remedy = w.describe(from)
			case slices.Contains(oneWay, text[at[0]:at[1]]):
				return target{linkName(w.Topology, from, ">", to), links}, ""
			default:
				return target{linkName(w.Topology, from, "-", to), slices.Concat(links, w.links[[2]int{to, from}])}, ""
			}
		}
	}
	return target{}, remedy
}

func (w wiring) describe(router int) string {
	var numbers []int
	var names []string
	for _, other := range slices.Compact(slices.Sorted(slices.Values(w.neighbours[router]))) {
		if name := machine.RouterName(w.Topology, other); name == fmt.Sprint(other) {
			numbers = append(numbers, other)
		} else {
			names = append(names, name)
		}
	}
	if numbers != nil {
		names = slices.Insert(names, 0, ranges.Format(numbers))
	}
	return fmt.Sprintf("router %s has links to %s", machine.RouterName(w.Topology, router), strings.Join(names, ", "))
}

func (c chooser) namedLinks() (targets []target) {
	w := newWiring(c.topology)
	for _, name := range c.names {
		t, remedy := w.find(name)
		if remedy != "" {
			c.keys.Reject("which", fmt.Sprintf("names the link %q, which the machine lacks", name), remedy)
		}
		targets = append(targets, t)
	}
	return targets
}

// hasLimit reports whether slowing some links would change any.
func hasLimit(t machine.Topology, links []target) bool {
	return slices.ContainsFunc(links, func(one target) bool {
		return slices.ContainsFunc(one.numbers, func(id int) bool {
			l, _ := t.Link(flow.Link(id))
			return l.Bandwidth != sim.Unlimited
		})
	})
}
