package reduction

// A partial is one rank's data, or two partials combined. Messages carry these
// in place of arrays, and the arithmetic is done when a result is needed, in the
// order in which the messages combined it. A hundred thousand ranks then need
// memory for a few arrays, not for one each.
type partial struct {
	left, right *partial
	rank        int32 // if it is one rank's
	ranks       int32
}

func leafPartial(rank int) *partial { return &partial{rank: int32(rank), ranks: 1} }

func combine(a, b *partial) *partial { return &partial{left: a, right: b, ranks: a.ranks + b.ranks} }

// A folding says how to work out a partial as an array of T.
type folding[T any] struct {
	length   int
	identity T
	add      func(into []T, rank int)
	merge    func(a, b T) T

	spare [][]T
}

func (f *folding[T]) evaluate(p *partial) []T {
	var result []T
	if last := len(f.spare) - 1; last >= 0 {
		result, f.spare = f.spare[last], f.spare[:last]
	} else {
		result = make([]T, f.length)
	}
	for i := range result {
		result[i] = f.identity
	}
	// A long wave is a long chain of left operands, so those are walked in a loop.
	var buffer [8]*partial
	operands := buffer[:0]
	for ; p.left != nil; p = p.left {
		operands = append(operands, p.right)
	}
	f.add(result, int(p.rank))
	for i := len(operands) - 1; i >= 0; i-- {
		if operands[i].left == nil {
			f.add(result, int(operands[i].rank))
			continue
		}
		other := f.evaluate(operands[i])
		for j := range result {
			result[j] = f.merge(result[j], other[j])
		}
		f.spare = append(f.spare, other)
	}
	return result
}
