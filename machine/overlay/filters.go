package overlay

import (
	"cmp"
	"fmt"
	"slices"

	"hpcsim/machine"
	"hpcsim/sim"
)

// A Filter transforms each wave of packets on its way up. The zero Filter passes them on unchanged, at no cost.
type Filter[T any] struct {
	// Transform gets at least one packet, and must not change them. An error ends the run.
	Transform func(wave []Packet[T]) ([]Packet[T], error)
	// Cost is its processor time. If it is nil, all packets but the first are taken in at the CombineBandwidth.
	Cost func(wave []Packet[T]) sim.Time
}

func (f Filter[T]) apply(wave []Packet[T], bandwidth sim.Rate) (out []Packet[T], cost sim.Time, err error) {
	if f.Transform == nil {
		return wave, 0, nil
	}
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	if f.Cost != nil {
		cost = max(f.Cost(wave), 0)
	} else {
		for _, packet := range wave[1:] {
			cost = cost.Add(bandwidth.TimeFor(packet.Size))
		}
	}
	out, err = f.Transform(wave)
	for _, packet := range out {
		if packet.Size < 0 && err == nil {
			err = fmt.Errorf("a packet cannot have %d bytes", packet.Size)
		}
	}
	return out, cost, err
}

// Fold makes a filter that combines a wave from left to right into one packet, the size of the first.
func Fold[T any](combine func(a, b T) T) Filter[T] {
	return Filter[T]{Transform: func(wave []Packet[T]) ([]Packet[T], error) {
		result := wave[0]
		for _, packet := range wave[1:] {
			result.Value = combine(result.Value, packet.Value)
		}
		return []Packet[T]{result}, nil
	}}
}

// Sum adds.
func Sum[T machine.Number]() Filter[T] { return Fold(func(a, b T) T { return a + b }) }

// Min keeps the least.
func Min[T machine.Number]() Filter[T] { return Fold(func(a, b T) T { return min(a, b) }) }

// Max keeps the greatest.
func Max[T machine.Number]() Filter[T] { return Fold(func(a, b T) T { return max(a, b) }) }

// A Mean is the average of Count values.
type Mean[T machine.Number] struct {
	Value T
	Count int
}

// Average weighs means by their counts. As in MRNet, an integer average is truncated at every level.
func Average[T machine.Number]() Filter[Mean[T]] {
	return Filter[Mean[T]]{Transform: func(wave []Packet[Mean[T]]) ([]Packet[Mean[T]], error) {
		sum, count := 0.0, 0
		for _, packet := range wave {
			sum, count = sum+float64(packet.Value.Value)*float64(packet.Value.Count), count+packet.Value.Count
		}
		return []Packet[Mean[T]]{{Mean[T]{T(sum / float64(max(count, 1))), count}, wave[0].Size}}, nil
	}}
}

func concatenate[T any](wave []Packet[[]T]) (joined Packet[[]T]) {
	for _, packet := range wave {
		joined.Value, joined.Size = append(joined.Value, packet.Value...), joined.Size+packet.Size
	}
	return joined
}

// Concatenate joins slices in the order of the wave.
func Concatenate[T any]() Filter[[]T] {
	return Filter[[]T]{Transform: func(wave []Packet[[]T]) ([]Packet[[]T], error) { return []Packet[[]T]{concatenate(wave)}, nil }}
}

// A Class is the members, usually ranks, that have one value.
type Class struct {
	Value   uint32
	Members []uint32
}

// EquivalenceClasses joins classes of equal value, and sorts them by value. Each number takes 4 bytes.
func EquivalenceClasses() Filter[[]Class] {
	return Filter[[]Class]{Transform: func(wave []Packet[[]Class]) ([]Packet[[]Class], error) {
		all := concatenate(wave).Value
		slices.SortStableFunc(all, func(a, b Class) int { return cmp.Compare(a.Value, b.Value) })
		var out Packet[[]Class]
		for i, class := range all {
			if i == 0 || class.Value != all[i-1].Value {
				out.Value, out.Size = append(out.Value, Class{Value: class.Value}), out.Size+8
			}
			last := &out.Value[len(out.Value)-1]
			last.Members, out.Size = append(last.Members, class.Members...), out.Size+4*sim.Bytes(len(class.Members))
		}
		return []Packet[[]Class]{out}, nil
	}}
}
