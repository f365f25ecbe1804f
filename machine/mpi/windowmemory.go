package mpi

import (
	"slices"

	"hpcsim/machine/storage"
	"hpcsim/sim"
)

// A windowMemory is the bytes that a rank exposes. Puts land there in any order, and mostly fill a range between
// them. So they wait in a list until someone looks, and those that touch are then written as one.
type windowMemory struct {
	space  storage.Space
	landed []storage.Data
	// places holds the offset of each of those above its index, so that sorting numbers sorts the puts.
	places []uint64
}

const (
	indexBits  = 10
	mostLanded = 1 << indexBits
)

func (m *windowMemory) put(offset sim.Bytes, data storage.Data) {
	if len(m.landed) == mostLanded || offset>>(64-indexBits) != 0 {
		m.settled().Write(offset, data)
		return
	}
	m.places, m.landed = append(m.places, uint64(offset)<<indexBits|uint64(len(m.landed))), append(m.landed, data)
}

func (m *windowMemory) at(place uint64) (offset sim.Bytes, data storage.Data) {
	return sim.Bytes(place >> indexBits), m.landed[place%mostLanded]
}

// settled returns the bytes with every put so far.
func (m *windowMemory) settled() *storage.Space {
	if len(m.landed) == 0 {
		return &m.space
	}
	if slices.Sort(m.places); m.overlap() { // the later must win
		slices.SortFunc(m.places, func(a, b uint64) int { return int(a%mostLanded) - int(b%mostLanded) })
	}
	run := make([]storage.Data, 0, 32)
	var start, end sim.Bytes
	for _, place := range m.places {
		offset, data := m.at(place)
		if offset != end || len(run) == cap(run) {
			m.space.Write(start, storage.Join(run...))
			run, start = run[:0], offset
		}
		run, end = append(run, data), offset+data.Size()
	}
	m.space.Write(start, storage.Join(run...))
	clear(m.landed)
	m.landed, m.places = m.landed[:0], m.places[:0]
	return &m.space
}

// overlap reports whether any of the puts share a byte, once they are sorted.
func (m *windowMemory) overlap() bool {
	var end sim.Bytes
	for _, place := range m.places {
		offset, data := m.at(place)
		if offset < end {
			return true
		}
		end = offset + data.Size()
	}
	return false
}
