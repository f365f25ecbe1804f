package storage

import (
	"slices"

	"github.com/tidwall/btree"

	"hpcsim/sim"
)

// A Space is the content of a file or a buffer. It takes memory only for the
// extents that were written. The zero Space is empty.
type Space struct {
	extents btree.Map[sim.Bytes, part] // by offset; they never overlap
}

// Write puts data at an offset, over whatever is there.
func (s *Space) Write(offset sim.Bytes, data Data) {
	for p := range data.eachPart {
		s.write(offset, p)
		offset += p.size
	}
}

type extent struct {
	start sim.Bytes
	part
}

// overlapping appends the extents that share a byte with [from, to).
func (s *Space) overlapping(found []extent, from, to sim.Bytes) []extent {
	s.extents.Descend(to-1, func(start sim.Bytes, p part) bool {
		if start+p.size > from {
			found = append(found, extent{start, p})
		}
		return start > from
	})
	slices.Reverse(found)
	return found
}

// write merges with the neighbours where it can, so that a size-only file stays a few extents.
func (s *Space) write(offset sim.Bytes, p part) {
	var buffer [4]extent
	end, merged := offset+p.size, extent{offset, p}
	for _, old := range s.overlapping(buffer[:0], offset-1, end+1) {
		if old.start >= offset && old.start != merged.start { // the others are replaced in place
			s.extents.Delete(old.start)
		} else if old.start < offset {
			if before := old.slice(0, offset-old.start); before.continuesInto(p) {
				merged.start, merged.label, merged.size = old.start, before.label, merged.size+before.size
			} else {
				s.extents.Set(old.start, before)
			}
		}
		if old.start+old.size > end {
			if after := old.slice(end-old.start, old.size); p.continuesInto(after) {
				merged.size += after.size
			} else {
				s.extents.Set(end, after)
			}
		}
	}
	s.extents.Set(merged.start, merged.part)
}

// Read returns size bytes from an offset.
func (s *Space) Read(offset, size sim.Bytes) Data {
	var data Data
	var buffer [4]extent
	end := offset + size
	for _, e := range s.overlapping(buffer[:0], offset, end) {
		from, to := max(e.start, offset), min(e.start+e.size, end)
		data = data.with(part{size: from - offset, label: unwritten}).with(e.slice(from-e.start, to-e.start))
		offset = to
	}
	return data.with(part{size: end - offset, label: unwritten})
}

// Size returns the offset after the last byte written.
func (s *Space) Size() sim.Bytes {
	start, last, _ := s.extents.Max()
	return start + last.size
}
