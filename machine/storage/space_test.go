package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

// cells spells Data out, a number for each byte: its value, 1000 plus its label, or -1.
func cells(d Data) (all []sim.Bytes) {
	for p := range d.eachPart {
		for i := range p.size {
			switch {
			case p.real != nil:
				all = append(all, sim.Bytes(p.real[i]))
			case p.label == unwritten:
				all = append(all, -1)
			default:
				all = append(all, 1000+p.label+i)
			}
		}
	}
	return all
}

func TestSpaceBehavesLikeAnArray(t *testing.T) {
	const size = 60
	for seed := range int64(200) {
		random := sim.NewStream(seed, "space", 0)
		span := func() (sim.Bytes, sim.Bytes) {
			return sim.Bytes(random.IntN(size - 15)), sim.Bytes(1 + random.IntN(15))
		}
		var space Space
		array := cells(space.Read(0, size))
		for range 30 {
			offset, length := span()
			values := make([]byte, length)
			for i := range values {
				values[i] = byte(random.Uint32())
			}
			other, _ := span()
			data := []Data{Real(values), SizeOnly(length, offset), SizeOnly(length, other), space.Read(other, length)}[random.IntN(4)]
			space.Write(offset, data)
			copy(array[offset:], cells(data))

			offset, length = span()
			require.Equal(t, array[offset:offset+length], cells(space.Read(offset, length)), "seed %d", seed)
			require.True(t, space.Read(0, size).Slice(offset, offset+length).Equal(space.Read(offset, length)))
		}
	}
}

func TestSizeOnlyPiecesMergeIntoOneExtent(t *testing.T) {
	var space Space
	for _, i := range sim.NewStream(1, "order", 0).Perm(1000) {
		space.Write(sim.Bytes(i)*sim.GiB, SizeOnly(sim.GiB, sim.Bytes(i)*sim.GiB))
	}
	assert.Equal(t, 1, space.extents.Len())
	assert.Equal(t, 1000*sim.GiB, space.Size())
}

func TestEqualSeesEveryKindOfDifference(t *testing.T) {
	assert.True(t, Join(Real([]byte("ab")), Real([]byte("c"))).Equal(Real([]byte("abc"))))
	assert.False(t, Real([]byte("abc")).Equal(Real([]byte("abd"))))
	assert.False(t, Real([]byte("abc")).Equal(Real([]byte("ab"))))
	assert.False(t, Join(SizeOnly(2, 2), SizeOnly(2, 0)).Equal(SizeOnly(4, 0)), "swapped")
	assert.False(t, new(Space).Read(0, 4).Equal(SizeOnly(4, 0)), "a hole")
	assert.False(t, Real(make([]byte, 4)).Equal(SizeOnly(4, 0)))
}
