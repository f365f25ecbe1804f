package flow

const notQueued = -1

// repairQueue is a binary heap of links. It is written out because
// container/heap would box every item and call through an interface.
type repairQueue []queued

type queued struct {
	key  float64
	link *link
}

// lower queues a link, or moves it forward if it is queued with a higher key.
func (q *repairQueue) lower(l *link, key float64) {
	if l.slot == notQueued {
		l.slot = int32(len(*q))
		*q = append(*q, queued{})
	} else if (*q)[l.slot].key <= key {
		return
	}
	heap, slot := *q, l.slot
	for slot > 0 && key < heap[(slot-1)/2].key {
		heap[slot] = heap[(slot-1)/2]
		heap[slot].link.slot = slot
		slot = (slot - 1) / 2
	}
	heap[slot], l.slot = queued{key, l}, slot
}

func (q *repairQueue) pop() *link {
	top, last := (*q)[0].link, (*q)[len(*q)-1]
	heap := (*q)[:len(*q)-1]
	*q = heap
	if size := int32(len(heap)); size > 0 {
		slot := int32(0)
		for child := int32(1); child < size; child = 2*slot + 1 {
			if child+1 < size && heap[child+1].key < heap[child].key {
				child++
			}
			if heap[child].key >= last.key {
				break
			}
			heap[slot] = heap[child]
			heap[slot].link.slot = slot
			slot = child
		}
		heap[slot], last.link.slot = last, slot
	}
	top.slot = notQueued
	return top
}
