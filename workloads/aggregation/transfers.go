package aggregation

import "hpcsim/sim"

// cutIntoTransfers makes every call move the same number of bytes, except a rank's last. A small transfer cuts a chunk
// into several calls, and a large one takes in several chunks.
func (l *layout) cutIntoTransfers(size sim.Bytes, bytesOf func(rank int) sim.Bytes) {
	for i := range l.files {
		file := &l.files[i]
		file.chunks, file.calls = file.calls*len(file.ranks), 0
		for _, rank := range file.ranks {
			calls := int((bytesOf(rank) + size - 1) / size)
			file.calls, file.chunks = max(file.calls, calls), file.chunks+calls
		}
	}
	uncut := l.accesses
	l.accesses = func(rank int) (chunks []Chunk, counts []int) {
		whole, _ := uncut(rank)
		counts = []int{}
		var room sim.Bytes
		for _, rest := range whole {
			for rest.Size > 0 {
				if room == 0 {
					room, counts = size, append(counts, 0)
				}
				part := min(rest.Size, room)
				chunks, rest, room = append(chunks, Chunk{rest.Offset, part}), Chunk{rest.Offset + part, rest.Size - part}, room-part
				counts[len(counts)-1]++
			}
		}
		return chunks, counts
	}
}
