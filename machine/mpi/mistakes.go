package mpi

import (
	"fmt"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A rank's mistake is found at the call that makes it, in a deadlock, or once all ranks have returned.

// abort ends the run with an error that names the rank and its time. It does not return.
func (r *rank) abort(format string, args ...any) { r.process.Abort(fmt.Errorf(format, args...)) }

func (c *Comm) checkRank(role string, rank int) {
	if rank < 0 || rank >= c.Size() {
		c.self.abort("the %s is %d, and %v has ranks 0 to %d", role, rank, c.group, c.Size()-1)
	}
}

// checkDuration is not inlined: the arguments of its message would enlarge the frame that a rank
// blocks in, and with it the stacks of a large job.
//
//go:noinline
func (r *rank) checkDuration(d sim.Time) {
	if d < 0 {
		r.abort("a computation cannot take the negative time %v", d)
	}
}

func (r *rank) checkBuffer(buffer machine.Buffer) {
	if buffer == (machine.Buffer{}) {
		return
	}
	tiers := len(r.world.network.Spec().Tiers)
	for index := range tiers {
		if buffer == machine.InTier(index) {
			return
		}
	}
	r.abort("a buffer lies in a memory tier that the machine lacks: it has %d", tiers)
}

// checkNoOpenSet comes before any wait but a WaitSet's. The rank would never wake from it.
//
//go:noinline
func (r *rank) checkNoOpenSet() {
	if r.pending > unwatched/2 {
		r.abort("a WaitSet still holds operations, so the rank can wait only through it: empty it, or call Clear")
	}
}

// Describe says what the rank waits for, in a deadlock.
func (r *rank) Describe() (class, detail string) {
	if c := r.blocking.call; r.blocking.active {
		class = fmt.Sprintf("in %s (%v) for %s", c.signature.name, c, c.absent())
		return class, class
	}
	open := 0
	var described *request
	for req := r.awaiting; req != nil; req = req.next {
		if !req.done {
			open++
			class, detail = req.describe()
			described = req
		}
	}
	if open > 1 {
		detail += fmt.Sprintf(", and for %d more", open-1)
	}
	if m := described.nearMiss(); m != nil {
		detail += fmt.Sprintf("; a message from rank %d with tag %d lies unmatched", m.from.id, m.envelope.tag)
	}
	return class, detail
}

// nearMiss returns the oldest message that only its tag keeps from an open receive, or nil.
// It scans the mailbox, which is cheap enough once the run has stopped.
func (req *request) nearMiss() *message {
	if req == nil || req.kind != receiving || req.rank.mailbox == nil {
		return nil
	}
	w := req.envelope.wildcards() | openTag
	for _, entry := range req.rank.mailbox.unexpected.entries {
		if entry.item != nil && entry.envelope.opened(w) == req.envelope.opened(w) {
			return entry.item
		}
	}
	return nil
}

func (req *request) describe() (class, detail string) {
	if req.kind == accessingFile {
		return "for a file", "for a file"
	}
	if c := req.call; c != nil {
		class = fmt.Sprintf("for %s (%v), which %s never started", c.signature.name, c, c.absent())
		return class, class
	}
	peer, tag := req.peerAndTag()
	if req.kind == receiving {
		return "to receive with " + tag, fmt.Sprintf("to receive from %s with %s", peer, tag)
	}
	return "to send with " + tag, fmt.Sprintf("to send %v to %s with %s, which has posted no receive for it", req.content.size, peer, tag)
}

func (req *request) peerAndTag() (peer, tag string) {
	peer, tag = "any rank", "any tag"
	if req.envelope.source != AnySource {
		peer = fmt.Sprintf("rank %d", req.group().worldRank(int(req.envelope.source)))
	}
	if req.envelope.tag != AnyTag {
		tag = fmt.Sprintf("tag %d", req.envelope.tag)
	}
	if req.group().id != 0 {
		tag += " on " + req.group().String()
	}
	return peer, tag
}

// leftovers finds the mistakes that block nobody.
func (w *World) leftovers() error {
	for _, group := range w.communicators {
		for _, c := range group.open {
			if c.entered < group.size {
				return fmt.Errorf("ranks disagree on %v: rank %d called %v, which %s never did", c, c.firstRank, c.signature, c.absent())
			}
		}
	}
	for id := range w.ranks {
		box := w.ranks[id].mailbox
		if box == nil {
			continue
		}
		if m, ok := box.unexpected.oldest(); ok {
			return fmt.Errorf("rank %d finished without receiving the message with tag %d that rank %d sent it", id, m.envelope.tag, m.from.id)
		}
		if req, ok := box.posted.oldest(); ok {
			peer, tag := req.peerAndTag()
			return fmt.Errorf("rank %d finished with a receive from %s with %s, posted at %v, that no message matched", id, peer, tag, req.notBefore)
		}
	}
	for id, count := range w.unfenced {
		if count > 0 {
			return fmt.Errorf("rank %d finished without a fence to complete %d of its puts and gets", id, count)
		}
	}
	return nil
}
