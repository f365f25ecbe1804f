package script

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAScriptTakesTheStepsOfTheLoopThatItStandsFor(t *testing.T) {
	type state struct{ number, steps int }
	collatz := While(func(n *int) bool { return *n > 1 },
		Either(func(n *int) bool { return *n%2 == 0 }, Do(func(n *int) { *n /= 2 }), Do(func(n *int) { *n *= 3 }, func(n *int) { *n++ })),
	)
	whole := Of(On(func(s *state) *int { return &s.number }, collatz), If(func(s *state) bool { return s.steps > 5 }, Do(func(s *state) { s.number = 0 })))
	for start, want := range map[int]state{1: {1, 0}, 8: {1, 3}, 5: {0, 7}} {
		s := &state{number: start}
		for at := Place(0); whole.Step(s, &at); {
			s.steps++
		}
		assert.Equal(t, want, *s, "from %d", start)
	}
}
