// Package script writes the code of a rank as a list of steps, so that it can run without a stack. A step is a function
// of the rank's state. It may end with one of the blocking calls that mpi's World.RunSteps lists.
package script

import (
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/sim"
)

// A Script is the same for all ranks. Each has only its state and its [Place].
type Script[S any] []line[S]

// A line is a step. Or else it skips some lines, backwards if they are negative, unless its condition holds.
type line[S any] struct {
	step      func(S)
	condition func(S) bool // nil if it never does
	skip      Place
}

// A Place is how far a rank has come in a script. The zero Place is the start.
type Place int32

// Do takes some steps in turn.
func Do[S any](steps ...func(S)) (s Script[S]) {
	for _, step := range steps {
		s = append(s, line[S]{step: step})
	}
	return s
}

// Of runs some scripts in turn.
func Of[S any](parts ...Script[S]) Script[S] { return slices.Concat(parts...) }

// If runs some scripts if a condition holds.
func If[S any](condition func(S) bool, parts ...Script[S]) Script[S] {
	body := Of(parts...)
	return Of(Script[S]{{condition: condition, skip: Place(len(body))}}, body)
}

// Either runs the first script if a condition holds, and otherwise the second.
func Either[S any](condition func(S) bool, first, second Script[S]) Script[S] {
	return Of(If(condition, first, Script[S]{{skip: Place(len(second))}}), second)
}

// While runs some scripts again and again, for as long as a condition holds.
func While[S any](condition func(S) bool, parts ...Script[S]) Script[S] {
	body := Of(parts...)
	return If(condition, body, Script[S]{{skip: Place(-len(body) - 2)}})
}

// On runs a script on a part of the state.
func On[S, Part any](part func(S) Part, inner Script[Part]) Script[S] {
	outer := make(Script[S], len(inner))
	for i, l := range inner {
		if outer[i].skip = l.skip; l.step != nil {
			outer[i].step = func(state S) { l.step(part(state)) }
		} else if l.condition != nil {
			outer[i].condition = func(state S) bool { return l.condition(part(state)) }
		}
	}
	return outer
}

// Step takes a rank's next step, or returns false if none is left.
func (s Script[S]) Step(state S, at *Place) bool { return s.Resume(state, at, nil) }

// Resume is Step, but goes on until the rank's process has to wait, which is quicker.
func (s Script[S]) Resume(state S, at *Place, p *sim.Process) bool {
	for next := *at; int(next) < len(s); {
		l := &s[next]
		if next++; l.step != nil {
			if l.step(state); p == nil || private.Of(p).Waits() {
				*at = next
				return true
			}
		} else if l.condition == nil || !l.condition(state) {
			next += l.skip
		}
	}
	*at = Place(len(s))
	return false
}

// Run takes all the steps, on a rank that has a stack.
func (s Script[S]) Run(state S) {
	for at := Place(0); s.Step(state, &at); {
	}
}
