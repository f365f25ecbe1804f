package faults

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim/settings"
)

// A chooser finds the things that one [[fault]] names or draws.
type chooser struct {
	keys     *settings.Table
	kind     kind
	topology machine.Topology
	job      *machine.Job
	files    *storage.Config

	names []string
	count int
	share float64
	class string
}

func (c chooser) choose(random *rand.Rand) []target {
	given := slices.DeleteFunc([]string{"which", "count", "share"}, func(key string) bool { return !c.keys.Given(key) })
	if c.kind != link || c.names != nil {
		c.keys.Unused("unless links are drawn", "class")
	}
	switch class, isServer := serverClasses[c.kind]; {
	case len(given) == 0:
		c.keys.Reject("which", "is missing", "name them, as in which = [3], or draw them, as in count = 2")
	case len(given) > 1:
		c.keys.Reject(given[1], fmt.Sprintf("cannot be used with `%s`", given[0]), "keep one of the two")
	case isServer && c.files.Servers(class) == 0:
		c.keys.Reject("kind", fmt.Sprintf("cannot be %q: this machine has no %s", c.kind, class), `use "io-node" on a Blue Gene, and "ost" with Lustre`)
	case c.kind == link && c.topology.Routers() == 1:
		c.keys.Reject("kind", `cannot be "link": this machine has one router, and so no links`, "use a larger machine, or slow a node")
	case c.names != nil && c.kind == link:
		return c.namedLinks()
	case c.names != nil:
		return c.numbered()
	default:
		return c.drawn(random)
	}
	return nil
}

func (c chooser) limit() int {
	if c.kind == node {
		return c.topology.Nodes()
	}
	return c.files.Servers(serverClasses[c.kind])
}

func single(number int) target { return target{strconv.Itoa(number), []int{number}} }

func (c chooser) numbered() (targets []target) {
	for _, name := range c.names {
		number, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(name, nouns[c.kind])))
		if err != nil || number < 0 || number >= c.limit() {
			c.keys.Reject("which", fmt.Sprintf("names %s %s, which the machine lacks", nouns[c.kind], name), fmt.Sprintf("use numbers from 0 to %d", c.limit()-1))
		}
		targets = append(targets, single(number))
	}
	return targets
}

// candidates are the job's nodes, all the servers, or all the pairs of routers that have a link.
func (c chooser) candidates() (all []target, classes []string) {
	switch c.kind {
	case node:
		for _, number := range c.job.Nodes() {
			all = append(all, single(number))
		}
	case link:
		index := map[[2]int]int{}
		for id, l := range machine.AllLinks(c.topology) {
			if !slices.Contains(classes, l.Class) {
				classes = append(classes, l.Class)
			}
			if ends := [2]int{min(l.From, l.To), max(l.From, l.To)}; c.class == "" || strings.EqualFold(c.class, l.Class) {
				if _, seen := index[ends]; !seen {
					index[ends], all = len(all), append(all, target{name: linkName(c.topology, ends[0], "-", ends[1])})
				}
				all[index[ends]].numbers = append(all[index[ends]].numbers, int(id))
			}
		}
	default:
		for number := range c.limit() {
			all = append(all, single(number))
		}
	}
	return all, classes
}

// drawn takes the first of one shuffle, so that a larger count keeps the faults of a smaller one.
func (c chooser) drawn(random *rand.Rand) []target {
	all, classes := c.candidates()
	count := max(c.count, int(math.Round(c.share*float64(len(all)))))
	if all == nil && classes != nil {
		c.keys.Reject("class", fmt.Sprintf("cannot be %q: the machine has no such links", c.class), "use one of "+strings.Join(classes, ", "))
	} else if count > len(all) {
		c.keys.Reject("count", fmt.Sprintf("cannot be %d: there are %d to draw from", count, len(all)), "draw fewer")
	} else if count == 0 && c.share > 0 {
		c.keys.Unused(fmt.Sprintf("here: of %d, it rounds to none", len(all)), "share")
	}
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return slices.Clone(all[:min(count, len(all))])
}
