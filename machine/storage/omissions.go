package storage

import "sync/atomic"

const (
	absentNote   = "this machine has no storage described, so reading and writing files took no time; give it limits under [machine.storage]"
	unplacedNote = "this machine's storage has no place in its network, so file traffic crossed no link; give machine.storage.server_count or server_nodes"
)

// omission returns what any read or write on this storage leaves out, or "".
func (c *Config) omission() string {
	if c.absent {
		return absentNote
	} else if c.unplaced {
		return unplacedNote
	}
	return ""
}

// Watched returns a copy, and a function that says what the reads and writes of all systems made from that copy
// have left out so far, and whether that is their whole cost. Used says whether there have been any.
func (of privateConfig) Watched() (watched *Config, omitted func() (note string, free bool), used func() bool) {
	c := of.Owner
	copied := *c
	copied.used = new(atomic.Bool)
	return &copied, func() (string, bool) {
		if !copied.used.Load() {
			return "", false
		}
		return c.omission(), c.absent
	}, copied.used.Load
}

func (s *System) noteUse() {
	if note := s.omission(); note != "" {
		s.network.Omit(note)
	}
	if s.used != nil {
		s.used.Store(true)
	}
}
