// Package tune searches the grid of a sweep for its best point, within a budget of runs.
package tune

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Side is one dimension of a grid. On an ordered one, neighbours are alike.
type Side struct {
	Length  int
	Ordered bool
}

// An Evaluator scores points, the lower the better, and says which of them used the budget. An impossible one scores +Inf.
type Evaluator func(points [][]int) (scores []float64, spent int)

// A search is a pattern search with restarts. From the best point so far it tries, along one side at a time,
// a step either way or every other choice, and halves its steps when nothing is better.
type search struct {
	sides    []Side
	evaluate Evaluator
	budget   int
	scores   map[string]float64
	random   *rand.Rand
}

func nameOf(at []int) string { return fmt.Sprint(at) }

// Search tries every point if the budget allows that. What it tries depends only on the scores and on random.
func Search(sides []Side, budget int, random *rand.Rand, evaluate Evaluator) {
	s := &search{sides, evaluate, budget, map[string]float64{}, random}
	points := 1
	for _, side := range sides {
		points *= side.Length
	}
	if points <= budget {
		s.try(s.untried(points, points))
		return
	}
	// A first look all over the grid keeps it from settling in the nearest dip.
	const lookShare, mostImpossible = 4, 10_000
	start := s.try(s.scattered(max(budget/lookShare, 1)))
	for s.budget > 0 && len(s.scores) < min(points, budget+mostImpossible) {
		s.descend(start)
		start = s.try(s.untried(points, 2))
	}
}

// scattered is a Latin hypercube: along each side, the points are evenly spread.
func (s *search) scattered(count int) [][]int {
	points := make([][]int, count)
	for _, side := range s.sides {
		for i, stratum := range s.random.Perm(count) {
			points[i] = append(points[i], (2*stratum+1)*side.Length/(2*count))
		}
	}
	return points
}

// untried returns points that are new, going through the grid from a random place.
func (s *search) untried(points, count int) (found [][]int) {
	place := 0
	for range points {
		if place++; count < points && (len(found) > 0 || place == 1) {
			place += s.random.IntN(points)
		}
		at, rest := make([]int, len(s.sides)), place-1
		for d, side := range slices.Backward(s.sides) {
			at[d], rest = rest%side.Length, rest/side.Length
		}
		if _, tried := s.scores[nameOf(at)]; !tried {
			if found = append(found, at); len(found) == count {
				break
			}
		}
	}
	return found
}

func (s *search) score(at []int) float64 {
	if score, tried := s.scores[nameOf(at)]; tried {
		return score
	}
	return math.Inf(1)
}

// try scores as many of some points as the budget allows, and returns the best, the first on a tie.
func (s *search) try(points [][]int) []int {
	var fresh [][]int
	for _, at := range points {
		if _, tried := s.scores[nameOf(at)]; !tried && len(fresh) < s.budget {
			s.scores[nameOf(at)], fresh = math.Inf(1), append(fresh, at)
		}
	}
	if fresh != nil {
		scores, spent := s.evaluate(fresh)
		for i, at := range fresh {
			s.scores[nameOf(at)] = scores[i]
		}
		s.budget -= spent
	}
	if points == nil {
		return nil
	}
	return slices.MinFunc(points, func(a, b []int) int { return cmp.Compare(s.score(a), s.score(b)) })
}

func (s *search) descend(at []int) {
	for divisor := 4; s.budget > 0 && at != nil; {
		before, finest := s.score(at), true
		for d, side := range s.sides {
			step := max(side.Length/divisor, 1)
			finest = finest && (step == 1 || !side.Ordered)
			at = s.try(s.neighbours(at, d, step))
		}
		if !(s.score(at) < before) && finest {
			// Keys such as a buffer and a stripe gain only when they move together.
			if at = s.try(s.diagonals(at)); !(s.score(at) < before) {
				return
			}
		} else if !(s.score(at) < before) {
			divisor *= 2
		}
	}
}

func (s *search) moved(at []int, d, to int) []int {
	at = slices.Clone(at)
	at[d] = min(max(to, 0), s.sides[d].Length-1)
	return at
}

// neighbours begin with the point itself.
func (s *search) neighbours(at []int, d, step int) [][]int {
	if s.sides[d].Ordered {
		return [][]int{at, s.moved(at, d, at[d]+step), s.moved(at, d, at[d]-step)}
	}
	points := [][]int{at}
	for choice := range s.sides[d].Length {
		points = append(points, s.moved(at, d, choice))
	}
	return points
}

func (s *search) diagonals(at []int) [][]int {
	points := [][]int{at}
	for _, turn := range []int{1, -1} {
		for d := range s.sides {
			for e := range d {
				for _, step := range []int{1, -1} {
					if s.sides[d].Ordered && s.sides[e].Ordered {
						points = append(points, s.moved(s.moved(at, d, at[d]+step), e, at[e]+turn*step))
					}
				}
			}
		}
	}
	return points
}
