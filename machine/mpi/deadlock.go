package mpi

import "fmt"

// Describe says what the rank waits for, in a deadlock.
func (r *rank) Describe() (class, detail string) {
	if r.blocking.active {
		g := r.blocking.call.group // an idle rank may have gone on from that call
		c := g.open[int(g.calls[r.blocking.index])-1-g.firstOpen]
		class = fmt.Sprintf("in %s (%v) for %s", c.signature.name, c, c.absent())
		return class, class
	}
	open, thief := 0, ""
	var described *request
	for req := r.awaiting; req != nil; req = req.next {
		if req.done {
			continue
		}
		if open++; thief == "" {
			class, detail = req.describe()
			described, thief = req, req.thief()
		}
	}
	if open > 1 {
		detail += fmt.Sprintf(", and for %d more", open-1)
	}
	if m := described.nearMiss(); m != nil {
		detail += fmt.Sprintf("; a message from rank %d with tag %d lies unmatched", m.from.id, m.envelope.tag)
	}
	return class, detail + thief
}

// nearMiss returns the oldest message that only its tag keeps from an open receive, or nil.
// It scans the mailbox, which is cheap enough once the run has stopped.
func (req *request) nearMiss() *message {
	if req == nil || req.kind != receiving && req.kind != probing || req.rank.mailbox == nil {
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

// A windowWait is what a request on a window waits for.
type windowWait interface {
	describe() (class, detail string)
}

func (req *request) describe() (class, detail string) {
	if req.kind == accessingFile {
		return "for a file", "for a file"
	}
	if c := req.call; c != nil {
		class = fmt.Sprintf("for %s (%v), which %s never started", c.signature.name, c, c.absent())
		return class, class
	}
	if req.kind == locking {
		return req.content.value.(windowWait).describe()
	}
	peer, tag := req.peerAndTag()
	if req.kind == probing {
		return "in a probe with " + tag, fmt.Sprintf("in a probe for a message from %s with %s", peer, tag)
	} else if req.kind == receiving {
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
