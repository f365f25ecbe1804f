// Package wiring holds the direct links between the GPUs of a node, and lays rings over them.
package wiring

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
)

// Links has the number of links between each two GPUs.
type Links [][]int

// All returns one link, or none, between every two of some GPUs.
func All(gpus, count int) Links {
	links := make(Links, gpus)
	for a := range links {
		links[a] = slices.Repeat([]int{count}, gpus)
		links[a][a] = 0
	}
	return links
}

var linkForm = regexp.MustCompile(`^\s*(\d{1,4})\s*[-–]\s*(\d{1,4})\s*(?:[xX×*]\s*(\d{1,3})\s*)?$`)

// Parse reads entries such as "0-1", or "0-1 x4" for four links side by side.
func Parse(gpus int, entries []string) (Links, error) {
	links := All(gpus, 0)
	for _, entry := range entries {
		fields := linkForm.FindStringSubmatch(entry)
		if fields == nil {
			return nil, fmt.Errorf("has %q, which is not a pair of GPUs", entry)
		}
		a, _ := strconv.Atoi(fields[1])
		b, _ := strconv.Atoi(fields[2])
		count := 1
		if fields[3] != "" {
			count, _ = strconv.Atoi(fields[3])
		}
		switch {
		case max(a, b) >= gpus:
			return nil, fmt.Errorf("has %q, and a node has GPUs 0 to %d", entry, gpus-1)
		case a == b:
			return nil, fmt.Errorf("has %q, which joins a GPU to itself", entry)
		case links[a][b] > 0:
			return nil, fmt.Errorf("names the pair %d-%d twice", a, b)
		}
		links[a][b], links[b][a] = count, count
	}
	return links, nil
}

// Leaving returns the fewest links that any of some GPUs has to the others of them.
func (l Links) Leaving(gpus []int) int {
	fewest := math.MaxInt
	for _, a := range gpus {
		sum := 0
		for _, b := range gpus {
			sum += l[a][b]
		}
		fewest = min(fewest, sum)
	}
	return fewest
}

// Rings returns an order of some GPUs for each of the starts, which spreads the rings over the links as evenly as a
// greedy choice does. Unless they are closed, they leave the node after their last GPU.
func (l Links) Rings(gpus, starts []int, closed bool) (rings [][]int) {
	s := search{links: l, load: All(len(l), 0), closed: closed}
	for _, start := range starts {
		s.order, s.least, s.stepsLeft = slices.Clone(gpus), math.Inf(1), mostSteps
		first := slices.Index(s.order, start)
		s.order[0], s.order[first] = s.order[first], s.order[0]
		s.extend(1, 0)
		for i, from := range s.best {
			s.load[from][s.next(s.best, i)]++
		}
		rings = append(rings, s.best)
	}
	return rings
}

// mostSteps lets a search try every order of eight GPUs.
const mostSteps = 14_000

type search struct {
	links, load Links
	closed      bool
	order, best []int
	least       float64
	stepsLeft   int
}

func (s *search) extend(placed int, cost float64) {
	if s.stepsLeft--; cost >= s.least*(1-1e-12) || s.stepsLeft < 0 {
		return
	}
	last, rest := s.order[placed-1], s.order[placed:]
	if len(rest) == 0 {
		if cost += s.cost(last, s.next(s.order, placed-1)); cost < s.least*(1-1e-12) {
			s.least, s.best = cost, slices.Clone(s.order)
		}
		return
	}
	cheaper := func(a, b int) int { return cmp.Or(cmp.Compare(s.cost(last, a), s.cost(last, b)), a-b) }
	for _, next := range slices.SortedFunc(slices.Values(rest), cheaper) {
		at := slices.Index(rest, next)
		rest[0], rest[at] = rest[at], rest[0]
		s.extend(placed+1, cost+s.cost(last, next))
	}
}

// next returns the GPU after a place in a ring. A GPU's way out of the node counts as a link to itself.
func (s *search) next(order []int, place int) int {
	if place+1 == len(order) && !s.closed {
		return order[place]
	}
	return order[(place+1)%len(order)]
}

// cost rises steeply with the load of a link, so that the busiest counts most.
func (s *search) cost(from, to int) float64 {
	const throughHost = 0.25 // of a link
	return math.Pow(float64(s.load[from][to]+1)/max(float64(s.links[from][to]), throughHost), 4)
}
