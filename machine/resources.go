package machine

import (
	"fmt"
	"sort"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// Resources describes things of one kind that transfers share, such as I/O nodes.
type Resources struct {
	Class    string
	Count    int
	Capacity func(i int) sim.Rate
	Name     func(i int) string
}

// Alike describes resources of one capacity. The format of their names takes the index.
func Alike(class, format string, count int, capacity sim.Rate) Resources {
	return Resources{
		Class: class, Count: count,
		Capacity: func(int) sim.Rate { return capacity },
		Name:     func(i int) string { return fmt.Sprintf(format, i) },
	}
}

type resourceBlock struct {
	Resources
	first flow.Link
}

// AddResources makes resources available to [Transfer.Through], and returns the first of their consecutive numbers.
func (n *Network) AddResources(r Resources) flow.Link {
	first := n.model.AddLinks(r.Count, r.Capacity)
	n.resources = append(n.resources, resourceBlock{r, first})
	return first
}

// blockOf finds the resources that a link is one of. Only the private caps of transfers are in none.
func (h *hardware) blockOf(link flow.Link) (resourceBlock, bool) {
	after := sort.Search(len(h.resources), func(i int) bool { return h.resources[i].first > link })
	if after == 0 || int(link-h.resources[after-1].first) >= h.resources[after-1].Count {
		return resourceBlock{Resources: Resources{Class: "one transfer's limit"}}, false
	}
	return h.resources[after-1], true
}

// A Usage says how much a run asked of one resource.
type Usage struct {
	Class    string
	Name     string
	Capacity sim.Rate
	Bytes    float64
}

// Seconds returns how long the resource needs for its bytes. No run that sends them that way is shorter.
func (u Usage) Seconds() float64 { return u.Bytes / float64(u.Capacity) }

// ActiveTime returns how long at least one flow has been moving bytes.
func (n *Network) ActiveTime() sim.Time { return n.model.ActiveTime() }

// Busiest returns the resource that needs longest for the bytes it was given.
// Of several that tie, it is the last added, which is the furthest from the
// nodes. It returns false if no flow crossed a resource with a limit.
func (n *Network) Busiest() (Usage, bool) {
	const rounding = 1e-9
	tie := rounding
	if n.messenger == nil {
		tie = 1e-3 // short messages load the links too, and a few must not shift the blame from the server behind them
	}
	var busiest Usage
	longest := 0.0
	for _, block := range n.resources {
		threshold := longest * (1 - tie)
		for i := range block.Count {
			link := block.first + flow.Link(i)
			bytes := n.model.Carried(link)
			if bytes == 0 {
				continue
			}
			if usage := (Usage{Class: block.Class, Capacity: n.model.Capacity(link), Bytes: bytes}); usage.Seconds() > threshold {
				usage.Name = block.Name(i)
				busiest, longest = usage, usage.Seconds()
				threshold = longest * (1 + rounding)
			}
		}
	}
	return busiest, longest > 0
}
