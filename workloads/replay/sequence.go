package replay

import (
	"slices"

	"hpcsim/internal/record"
	"hpcsim/machine/mpi"
	"hpcsim/sim"
)

// A sequence plays a rank of a SimGrid trace, one operation after the other.
type sequence struct {
	*player
	at int32
	// open holds the requests that nothing has waited for, by the operations that started them.
	open map[int32]*openRequest
	// started holds them in order, among some that are closed since.
	started []*openRequest
}

// An openRequest has no request if it is a detached send.
type openRequest struct {
	request *mpi.Request
	receive *mpi.Pending[payload]
	index   int32
	closed  bool
}

func (p *player) playSequence() {
	s := &sequence{player: p, open: map[int32]*openRequest{}}
	p.stuck = func() int32 { return s.at }
	for i := range int32(len(p.ops)) {
		s.at = i
		s.play(&p.ops[i])
	}
	for _, r := range s.stillOpen() {
		s.at = r.index
		s.wait(r)
	}
}

func (s *sequence) play(o *op) {
	switch o.kind {
	case opNothing:
	case opCompute:
		s.compute(o)
	case opSleep:
		s.c.Process().ChargeFor(record.Waiting, sim.Seconds(o.flops))
		s.c.Process().Sleep(0)
	case opSend:
		s.begin(o, &openRequest{request: s.send(s.at), index: s.at})
	case opRecv:
		pending := s.post(s.at)
		s.begin(o, &openRequest{request: &pending.Request, receive: pending, index: s.at})
	case opWait:
		if r := s.open[o.link]; r != nil {
			s.wait(r)
		}
	case opTest:
		if r := s.open[o.link]; r != nil && (r.request == nil || r.request.Test()) {
			s.wait(r)
		}
	case opWaitAll:
		s.waitAll()
	case opWaitAny:
		s.waitAny()
	default:
		if s.collective(o); o.flops > 0 {
			s.compute(o)
		}
	}
}

func (s *sequence) begin(o *op, r *openRequest) {
	if o.blocking {
		s.wait(r)
	} else {
		s.open[r.index], s.started = r, append(s.started, r)
	}
}

func (s *sequence) wait(r *openRequest) {
	if r.receive != nil {
		message, _ := r.receive.Wait()
		s.accept(r.index, message)
	} else if r.request != nil {
		r.request.Wait()
	}
	delete(s.open, r.index)
	*r = openRequest{closed: true}
	if len(s.open) == 0 {
		s.started = nil
	}
}

func (s *sequence) stillOpen() []*openRequest {
	s.started = slices.DeleteFunc(s.started, func(r *openRequest) bool { return r.closed })
	return s.started
}

func (s *sequence) waitAll() {
	open := s.stillOpen()
	requests := make([]*mpi.Request, 0, len(open))
	for _, r := range open {
		if r.request != nil {
			requests = append(requests, r.request)
		}
	}
	mpi.WaitAll(requests...)
	for _, r := range open {
		s.wait(r)
	}
}

func (s *sequence) waitAny() {
	open := s.stillOpen()
	requests := make([]*mpi.Request, len(open))
	for i, r := range open {
		if requests[i] = r.request; r.request == nil {
			s.wait(r)
			return
		}
	}
	if len(open) > 0 {
		s.wait(open[mpi.WaitAny(requests...)])
	}
}
