package sim

import (
	"hpcsim/internal/base/prefetch"
	"hpcsim/internal/base/splitmix"
)

// The ranks of a large job keep in step, so most of its events share their time with hundreds of others.

const (
	batchSize = 15 // which makes four cache lines
	// mostAlone is how many events of one time go by themselves, since a batch that stays nearly empty costs more than they do.
	mostAlone     = 3
	gatheringBits = 9
)

// A batch is events of one time, in order. The first of a list stands in the queue for all their events.
type batch struct {
	next   *batch
	length int
	events [batchSize]Event
}

// Fire only lets a batch take an event's place. The queue unpacks it before then.
func (*batch) Fire() { panic("sim: a batch was not unpacked") }

// A gathering is where the next event of some time goes. If another time takes it over, that event
// begins anew behind all that were gathered, so the order holds.
type gathering struct {
	at    Time
	alone int    // above mostAlone once it has a batch
	last  *batch // of its list
}

type batches struct {
	spare      *batch
	gatherings [1 << gatheringBits]gathering
}

func (b *batches) gatheringFor(at Time) *gathering {
	return &b.gatherings[uint64(at)*splitmix.Gamma>>(64-gatheringBits)]
}

// begin returns a batch of one event.
func (b *batches) begin(event Event) *batch {
	fresh := b.spare
	if fresh == nil {
		fresh = new(batch)
	} else if b.spare = fresh.next; b.spare != nil {
		prefetch.Whole(b.spare)
	}
	fresh.next, fresh.length, fresh.events[0] = nil, 1, event
	return fresh
}

// unpack appends the events of a list of batches, which are then spare.
func (b *batches) unpack(events []Event, list *batch) []Event {
	for list != nil {
		next := list.next
		if next != nil {
			prefetch.Whole(next)
		}
		events = append(events, list.events[:list.length]...)
		clear(list.events[:list.length])
		list.next, b.spare = b.spare, list
		list = next
	}
	return events
}
