package torus

import (
	"math"
	"testing"

	"hpcsim/machine"
)

func TestADivisorDividesExactlyOnBothSidesOfAMultiple(t *testing.T) {
	for by := 1; by <= machine.MaxNodes; by += 1 + by/1000 {
		d, last := newDivisor(by), math.MaxInt32/by*by
		for _, number := range []int{0, by - 1, by, machine.MaxNodes - 1, last - 1, last, math.MaxInt32} {
			if got := d.of(number); got != number/by {
				t.Fatalf("%d / %d gave %d", number, by, got)
			}
		}
	}
}
