package program

import "hpcsim/machine/mpi"

// An operation is one that a rank has started.
type operation struct {
	request *mpi.Request // nil if it is complete
	send    *mpi.Request // also of a buffered send, which is complete at once
	receive *mpi.Pending[block]
	claim   *mpi.Claim
	// result writes the number of blocks that it brought, and those. It is nil if there are none.
	result    func(out *writer)
	cancelled bool
}

// MPICH's values for these are the other way round.
const (
	theirProcNull  = -1
	theirAnySource = -2
)

func ourRank(rank int) int {
	switch rank {
	case theirProcNull:
		return mpi.ProcNull
	case theirAnySource:
		return mpi.AnySource
	}
	return rank
}

func theirRank(rank int) int {
	switch rank {
	case mpi.ProcNull:
		return theirProcNull
	case mpi.AnySource:
		return theirAnySource
	}
	return rank
}

// The modes of a send, as in the runtime's messages.c.
const (
	standard = iota
	synchronous
	buffered
)

func (p *proxy) isend(in *reader) {
	handle, c, to, tag, mode, data := in.int(), p.comm(in), ourRank(in.int()), in.int(), in.int(), in.block()
	o := new(operation)
	if mode == synchronous {
		o.send = mpi.Issend(c, to, tag, data)
	} else {
		o.send = mpi.Isend(c, to, tag, data)
	}
	if p.operations[handle] = o; mode != buffered {
		o.request = o.send
	}
}

func receiving(pending *mpi.Pending[block]) *operation {
	return &operation{request: &pending.Request, receive: pending}
}

func (p *proxy) irecv(in *reader) {
	handle, c, from, tag := in.int(), p.comm(in), ourRank(in.int()), in.int()
	p.operations[handle] = receiving(mpi.Irecv[block](c, from, tag))
}

func (p *proxy) imrecv(in *reader) {
	handle, c := in.int(), p.comm(in)
	p.operations[handle] = receiving(mpi.Imrecv[block](c, p.operation(handle).claim))
}

func (p *proxy) probe(in *reader) {
	c, from, tag, blocks, handle := p.comm(in), ourRank(in.int()), in.int(), in.bool(), in.int()
	var status mpi.Status
	var claim *mpi.Claim
	found := true
	switch {
	case handle == 0 && blocks:
		status = c.Probe(from, tag)
	case handle == 0:
		status, found = c.Iprobe(from, tag)
	case blocks:
		claim = c.Mprobe(from, tag)
	default:
		claim = c.Improbe(from, tag)
		found = claim != nil
	}
	if claim != nil {
		status, p.operations[handle] = claim.Status, &operation{claim: claim}
	} else if !found {
		p.spin()
	}
	p.reply().ints(number(found), theirRank(status.Source), status.Tag, int(status.Size))
}

func (p *proxy) operation(handle int) *operation {
	o := p.operations[handle]
	if o == nil {
		panic(errDamaged)
	}
	return o
}

func (p *proxy) cancel(in *reader) {
	switch o := p.operation(in.int()); {
	case o.cancelled:
	case o.receive != nil:
		o.cancelled = o.receive.Cancel()
	case o.send != nil:
		o.cancelled = o.send.Cancel()
	}
}

func (p *proxy) forget(in *reader) { delete(p.operations, in.int()) }

// The ways to wait, as in the runtime's runtime.h.
const (
	forAll = iota
	forAny
	notAtAll
)

func (p *proxy) wait(in *reader) {
	how := in.int()
	if how == forAll {
		p.waitForAll(in.ints(len(in.rest) / word))
		return
	}
	var done, open []int
	var requests []*mpi.Request
	for in.more() {
		handle := in.int()
		// A test of many requests is one poll, so only the first that is open polls in vain.
		if request := p.operation(handle).request; request == nil || how == notAtAll && (open == nil || request.Done()) && request.Test() {
			done = append(done, handle)
		} else {
			open, requests = append(open, handle), append(requests, request)
		}
	}
	switch {
	case how == forAny && done == nil:
		done = append(done, open[mpi.WaitAny(requests...)])
	case done == nil:
		p.spin()
	}
	p.replyWithResults(done)
}

func (p *proxy) waitForAll(handles []int) {
	p.withoutStack(func() {
		requests := make([]*mpi.Request, 0, len(handles))
		for _, handle := range handles {
			if request := p.operation(handle).request; request != nil {
				requests = append(requests, request)
			}
		}
		mpi.WaitAll(requests...)
	}, func() { p.replyWithResults(handles) })
}

func (p *proxy) replyWithResults(done []int) {
	out := p.reply()
	out.ints(len(done))
	for _, handle := range done {
		out.ints(handle)
		p.operations[handle].writeResult(out)
		delete(p.operations, handle)
	}
}

func (o *operation) writeResult(out *writer) {
	if o.receive != nil {
		data, status := o.receive.Wait()
		out.ints(theirRank(status.Source), status.Tag, number(o.cancelled), 1)
		out.block(data)
		return
	}
	if out.ints(theirAnySource, mpi.AnyTag, number(o.cancelled)); o.result != nil {
		o.result(out)
	} else {
		out.ints(0)
	}
}
