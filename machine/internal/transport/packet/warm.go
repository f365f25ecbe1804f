package packet

import "hpcsim/internal/base/prefetch"

// A hop follows a chain of pointers from a packet to its next queue. The engine loads them ahead, a link of the chain at a time.

func (p *packet) Warm() {
	prefetch.Object(p.into)
	prefetch.Line(&p.route[p.hop])
}

func (p *packet) WarmDeeper(depth int) bool { return p.warmHop(depth) }

// warmHop loads what asking for the packet's next hop touches.
func (p *packet) warmHop(depth int) (more bool) {
	o, isLast := p.route[p.hop], int(p.hop) == len(p.route)-1
	switch {
	case depth == 0 && isLast:
		prefetch.Object(o)
		prefetch.Object(&p.transfer.parts)
		return false
	case depth == 0:
		prefetch.Object(o)
		prefetch.Line(p.route[p.hop+1])
	case depth == 1:
		prefetch.Target(&o.queues)
	default:
		layer := int(p.nextLayer())
		if channel := o.channelFor(p); layer >= len(o.queues) || channel >= len(o.queues[layer]) {
			return false
		} else if depth == 2 {
			prefetch.Line(&o.queues[layer][channel])
		} else {
			prefetch.Object(o.queues[layer][channel])
		}
	}
	return depth < 3
}

func (o *output) Warm() {
	prefetch.Object(o.sending)
	prefetch.Target(&o.ready)
	prefetch.Line(&o.nodeInterface)
}

func (o *output) WarmDeeper(depth int) bool {
	head := o.sending.head
	var oldest *queue
	if len(o.ready) > 0 {
		oldest = o.ready[0].Item
	}
	switch {
	case depth == 0:
		prefetch.Object(head)
		prefetch.Object(oldest)
		prefetch.Line(o.nodeInterface)
	case depth == 1 && oldest != nil:
		prefetch.Object(oldest.head)
		prefetch.Line(oldest.feeder)
	case depth == 1 && o.nodeInterface != nil && o.sender != nil:
		o.sender.Warm()
	case depth == 2 && oldest != nil && oldest.head.into != nil:
		prefetch.Line(oldest.head.route[oldest.head.hop+1])
	}
	if depth > 0 && head != nil && !o.sending.asked {
		return head.warmHop(depth - 1)
	}
	return depth == 0 || depth == 1 && oldest != nil
}

func (t *transfer) Warm() {
	prefetch.Object(t)
	prefetch.Object(&t.source)
	prefetch.Object(&t.parts)
}
