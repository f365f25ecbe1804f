package perlink

import (
	"math"
	"slices"

	"hpcsim/sim"
	"hpcsim/sim/flow"
)

func (m *model) Foresee(id flow.Link, at sim.Time) {
	if m.changes == nil {
		m.changes = map[*resource][]sim.Time{}
	}
	r := m.resource(id)
	place, _ := slices.BinarySearch(m.changes[r], at)
	m.changes[r] = slices.Insert(m.changes[r], place, at)
}

// nextChange returns when a resource next changes, or [sim.Never]. Those of the present are over, as they were scheduled first.
func (m *model) nextChange(r *resource) sim.Time {
	times := m.changes[r]
	if next, _ := slices.BinarySearch(times, m.engine.Now()+1); next < len(times) {
		return times[next]
	}
	return sim.Never
}

// SetCapacity starts the transfers on a resource afresh with what they have left, since it may have served them ahead of the rest of their way.
func (m *model) SetCapacity(id flow.Link, capacity sim.Rate) {
	r := m.resource(id)
	transfers := m.crossing(r)
	for _, t := range transfers {
		t.size = t.unload()
	}
	// The bytes are scaled, so that carried / capacity stays the time that the resource was busy.
	r.carried *= float64(capacity / m.Capacity(id))
	m.pages[id/pageSize].setCapacity(id, capacity)
	for _, t := range transfers {
		t.load()
	}
}

func (m *model) Cut(id flow.Link) {
	if m.cut == nil {
		m.cut = map[*resource]bool{}
	}
	m.cut[m.resource(id)] = true
	for _, t := range m.crossing(m.resource(id)) {
		t.abandon(t.unload())
	}
}

func (m *model) Mend(id flow.Link) { delete(m.cut, m.resource(id)) }

func (m *model) crossing(r *resource) (transfers []*transfer) {
	isOn := func(u use) bool { return u.resource == r }
	for i := 0; r.carried > 0 && i < len(m.moving); i++ {
		if t := m.moving[i]; t.size > 0 && (slices.ContainsFunc(t.uses, isOn) || slices.ContainsFunc(t.links, isOn)) {
			transfers = append(transfers, t)
		}
	}
	return transfers
}

func (t *transfer) meetsCut() bool {
	cut := t.network.model.cut
	return len(cut) > 0 && slices.ContainsFunc(t.uses, func(u use) bool { return cut[u.resource] })
}

// abandon ends a transfer that has no work on any resource, with some bytes left.
func (t *transfer) abandon(left float64) {
	t.report.Left, t.size = sim.Bytes(math.Ceil(left)), 0
	t.checkAt(t.network.Engine.Now())
}

// unload takes a transfer's work off its resources, and returns the bytes that it has left.
func (t *transfer) unload() (left float64) {
	m, now := t.network.model, t.network.Engine.Now()
	t.stopWaiting()
	if left = t.unloadLinks(); t.cap != sim.Unlimited {
		left = max(left, t.size-float64(t.cap)*(now-t.began).Seconds())
	}
	for i := range t.uses {
		left = max(left, t.uses[i].takeBack(m)/t.uses[i].share)
	}
	for i := range t.uses {
		t.uses[i].carried -= left * t.uses[i].share
	}
	return left
}
