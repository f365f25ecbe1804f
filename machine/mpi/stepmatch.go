package mpi

// The steps of collectives have no wildcards, and seldom wait more than one at a time. So they are
// matched in fields of the rank and its runners, and only the rest goes through the mailbox.

// expect looks for a step's message, or leaves the runner waiting for it.
func (u *runner) expect(from int32) {
	e, now := u.call.envelope(from), u.now()
	u.pending++
	switch m := u.rank.takeEarly(e); {
	case m != nil:
		m.match(now)
	case !u.wants:
		u.wants, u.wantedFrom, u.wantedSince = true, from, now
	default:
		u.wantsInMailbox = true
		u.rank.ownMailbox().posted.add(e, &request{notBefore: now})
	}
}

// take matches a message with the runner's wait for it, if there is one.
func (u *runner) take(m *message) bool {
	if u.wants && u.call.envelope(u.wantedFrom) == m.envelope {
		u.wants = false
		m.match(u.wantedSince)
		return true
	}
	if u.wantsInMailbox {
		if req := u.rank.mailbox.posted.takeWanting(m.envelope); req != nil {
			m.match(req.notBefore)
			return true
		}
	}
	return false
}

// offerStep gives a step's message to the runner that waits for it, or keeps it until one does.
func (r *rank) offerStep(m *message) {
	switch u := r.runnerOf(m.envelope); {
	case u != nil && u.take(m):
	case r.early == nil && r.earlyInMailbox == 0:
		r.early = m
	default:
		r.earlyInMailbox++
		r.ownMailbox().unexpected.add(m.envelope, m)
	}
}

func (r *rank) takeEarly(e envelope) (m *message) {
	if r.early != nil && r.early.envelope == e {
		m, r.early = r.early, nil
	} else if r.earlyInMailbox > 0 {
		if m = r.mailbox.unexpected.takeWanted(e); m != nil {
			r.earlyInMailbox--
		}
	}
	return m
}
