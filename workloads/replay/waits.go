package replay

import "fmt"

// A requestName is all that a SimGrid trace says about the request that a wait or a test is for.
type requestName struct {
	from, to int32
	tag      int
}

type namedWait struct {
	index int32
	name  requestName
}

func (o *op) isRequest() bool { return (o.kind == opSend || o.kind == opRecv) && !o.blocking }

func (o *op) requestName(rank int32) requestName {
	if o.kind == opSend {
		return requestName{rank, o.peer, o.tag}
	}
	return requestName{o.peer, rank, o.tag}
}

// namesakes are the requests of one name.
type namesakes struct {
	open []int32 // oldest first
	// surplus is how many have no wait of their own, and tested whether the oldest has had a test.
	surplus      int
	tested, seen bool
	// waitAlls is how many had passed when open was last right.
	waitAlls int
}

// bindWaits links each wait and test to the oldest open request of its name.
func (p *program) bindWaits(rank int32, waits []namedWait) error {
	if len(waits) == 0 {
		return nil
	}
	byName := map[requestName]*namesakes{}
	for _, w := range waits {
		if byName[w.name] == nil {
			byName[w.name] = new(namesakes)
		}
		if p.ops[w.index].kind == opWait {
			byName[w.name].surplus--
		}
	}
	requests := make([]*namesakes, len(p.ops))
	for i := range p.ops {
		if o := &p.ops[i]; o.isRequest() && !p.isPartOfSendRecv(i) {
			if requests[i] = byName[o.requestName(rank)]; requests[i] != nil {
				requests[i].surplus++
			}
		}
	}
	waitAlls := 0
	for i := range p.ops {
		switch o := &p.ops[i]; {
		case o.kind == opWaitAll:
			waitAlls++
		case requests[i] != nil:
			requests[i].since(waitAlls).add(int32(i))
		case len(waits) > 0 && waits[0].index == int32(i):
			name := waits[0].name
			waits = waits[1:]
			if n := byName[name]; n.seen || name.from == wildcard {
				n.since(waitAlls).bind(o)
			} else {
				return p.source.fault(o.line, fmt.Sprintf("rank %d has started no request from rank %d to rank %d with this tag", rank, name.from, name.to),
					"give the source, the destination and the tag of an earlier isend or irecv")
			}
		}
	}
	return nil
}

// isPartOfSendRecv tells by the line, which the parts share.
func (p *program) isPartOfSendRecv(i int) bool {
	return i+1 < len(p.ops) && p.ops[i+1].line == p.ops[i].line
}

// since forgets the requests that a waitall has closed.
func (n *namesakes) since(waitAlls int) *namesakes {
	if n.waitAlls != waitAlls {
		n.surplus -= len(n.open)
		n.open, n.tested, n.waitAlls = nil, false, waitAlls
	}
	return n
}

func (n *namesakes) add(request int32) {
	// A request whose test succeeded in the recording has no wait, and must not take that of the next.
	if n.tested && n.surplus > 0 {
		n.open, n.tested = n.open[1:], false
		n.surplus--
	}
	n.open, n.seen = append(n.open, request), true
}

func (n *namesakes) bind(o *op) {
	if len(n.open) == 0 {
		o.kind = opNothing
		return
	}
	if o.link, n.tested = n.open[0], o.kind == opTest; !n.tested {
		n.open = n.open[1:]
	}
}
