// Package perlink is the network model "auto". Every resource serves the bytes that it is given by itself, and a
// transfer ends when the last of its resources has served it. No resource hears of a change at another, so a
// transfer costs a few steps for each that it crosses, however busy the machine is.
//
// A short transfer is a train: resources serve it whole, in the order of arrival. They share what trains leave
// equally among the longer transfers that they have not finished. Queues have no limit, so a full one holds up
// no traffic for other links.
package perlink

import (
	"iter"
	"sort"

	"hpcsim/internal/base/pool"
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/stopwatch"
	"hpcsim/sim"
	"hpcsim/sim/flow"

	"hpcsim/machine/internal/transport"
)

const pageSize = prefetch.PageLines

// A page is resources with consecutive numbers.
type page struct {
	resources  [pageSize]resource
	capacities [pageSize]sim.Rate
}

func (p *page) setCapacity(id flow.Link, capacity sim.Rate) {
	if p.capacities[id%pageSize] = capacity; capacity != sim.Unlimited {
		p.resources[id%pageSize].perByte = float64(sim.Second) / float64(capacity)
	}
}

type model struct {
	engine *sim.Engine
	pages  []*page // nil until first used, since a job may touch few of the resources
	// newPages come in slabs, which begin at a cache line as a single page would not.
	newPages pool.Pool[page]
	count    flow.Link
	blocks   []block
	cut      map[*resource]bool
	// changes holds, in order, the times at which a resource will change or go down.
	changes map[*resource][]sim.Time

	moving []*transfer
	active stopwatch.Stopwatch[sim.Time]
	trains int // under way
	// overflowed is true once an incast would have filled the buffers of the routers.
	overflowed bool
	sharings   pool.Pool[sharing]
}

// A block is a run of resources that were added together.
type block struct {
	first    flow.Link
	capacity func(i int) sim.Rate
}

// New returns the model without resources.
func New(engine *sim.Engine) transport.Model { return &model{engine: engine} }

func (m *model) AddLinks(count int, capacity func(i int) sim.Rate) flow.Link {
	first := m.count
	m.count += flow.Link(count)
	m.blocks = append(m.blocks, block{first, capacity})
	m.pages = append(m.pages, make([]*page, (int(m.count)+pageSize-1)/pageSize-len(m.pages))...)
	if first%pageSize != 0 && m.pages[first/pageSize] != nil {
		m.fillPage(first)
	}
	return first
}

func (m *model) resource(id flow.Link) *resource {
	if r := m.inUse(id); r != nil {
		return r
	}
	return m.firstOfPage(id)
}

// inUse is resource without a call, for the loops that every message runs. It returns nil if the page has not been made.
func (m *model) inUse(id flow.Link) *resource {
	if page := m.pages[uint32(id)/pageSize]; page != nil {
		return &page.resources[uint32(id)%pageSize]
	}
	return nil
}

func (m *model) firstOfPage(id flow.Link) *resource {
	m.pages[id/pageSize] = m.newPages.Get()
	m.fillPage(id - id%pageSize)
	return m.inUse(id)
}

func (m *model) fillPage(from flow.Link) {
	page := m.pages[from/pageSize]
	after := sort.Search(len(m.blocks), func(i int) bool { return m.blocks[i].first > from })
	for id := from; id < m.count && id/pageSize == from/pageSize; id++ {
		for after < len(m.blocks) && m.blocks[after].first <= id {
			after++
		}
		b := m.blocks[after-1]
		page.resources[id%pageSize].id = id
		page.setCapacity(id, b.capacity(int(id-b.first)))
	}
}

func (m *model) Capacity(id flow.Link) sim.Rate {
	m.resource(id)
	return m.pages[id/pageSize].capacities[id%pageSize]
}

func (m *model) Carried(id flow.Link) float64 {
	if page := m.pages[id/pageSize]; page != nil {
		return page.resources[id%pageSize].carried
	}
	return 0
}

func (m *model) Moved(at sim.Time) iter.Seq2[flow.Link, float64] {
	return func(yield func(flow.Link, float64) bool) {
		for _, page := range m.pages {
			for i := 0; page != nil && i < pageSize; i++ {
				if r := &page.resources[i]; r.carried > 0 && !yield(r.id, r.carried-float64(page.capacities[i])*r.backlog(at).Seconds()) {
					return
				}
			}
		}
	}
}

func (m *model) Moving() bool { return m.active.Running() || m.trains > 0 }

func (m *model) ActiveTime() sim.Time { return m.active.Total() }

func (m *model) Overflowed() bool { return m.overflowed }
