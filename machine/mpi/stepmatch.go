package mpi

// The steps of collectives have no wildcards, and seldom wait more than one at a time. So they are
// matched in fields of the rank and its runners, and only the rest goes through the mailbox.

// expect looks for a step's message, or leaves the runner waiting for it.
func (u *runner) expect(from int32) {
	r, e, now := u.rank, u.call.envelope(from), u.now()
	u.pending++
	var m *message
	if r.early != nil && r.early.envelope == e {
		m, r.early = r.early, nil
	} else if r.earlyInMailbox > 0 {
		if m = r.mailbox.unexpected.takeWanted(e); m != nil {
			r.earlyInMailbox--
		}
	}
	switch {
	case m != nil:
		m.match(now)
	case !u.wants:
		u.wants, u.wantedFrom, u.wantedSince = true, from, now
	default:
		u.wantsInMailbox = true
		r.ownMailbox().posted.add(e, &request{notBefore: now})
	}
}

// offerStep gives a step's message to the runner that waits for it, or keeps it until one does.
func (r *rank) offerStep(m *message) {
	if u := r.runnerOf(m.envelope); u != nil {
		if u.wants && u.call.envelope(u.wantedFrom) == m.envelope {
			u.wants = false
			m.match(u.wantedSince)
			return
		}
		if u.wantsInMailbox {
			if req := r.mailbox.posted.takeWanting(m.envelope); req != nil {
				m.match(req.notBefore)
				return
			}
		}
	}
	if r.early == nil && r.earlyInMailbox == 0 {
		r.early = m
		return
	}
	r.earlyInMailbox++
	r.ownMailbox().unexpected.add(m.envelope, m)
}
