package sandbox

import (
	"context"
	"slices"
	"strings"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// packetHopsInSecond is what a core does at best, so a request for more would only run out of time.
const packetHopsInSecond = 3e6

// Admit checks a request in this process, and so only a trusted one outside a child. Without a plan, it returns the reason.
func (l Limits) Admit(r Request, kinds []workloads.Kind) (*scenario.Plan, Event) {
	s, notes, err := l.open(r, kinds)
	if err != nil {
		return nil, invalid(err)
	} else if s.Len() > l.Points {
		return nil, tooLarge(s.Axes()[0].Values[0].Origin(), "--max-points", "the sweep has %s, and this lab allows %d", analysis.Count(s.Len(), "run"), l.Points)
	}
	plan, err := s.Check(context.Background(), kinds, 0)
	if err != nil {
		return nil, invalid(err)
	}
	hops, allowedHops := 0.0, packetHopsInSecond*l.Time.Seconds()
	for i := range plan.Len() {
		if ranks := plan.Ranks(i); ranks > l.Ranks {
			return nil, tooLarge(sizeOrigin(plan, i), "--max-ranks", "the run has %s, and this lab allows %s", analysis.Count(ranks, "rank"), analysis.Count(l.Ranks, ""))
		} else if need := plan.Memory(i); need > l.Memory {
			return nil, tooLarge(sizeOrigin(plan, i), "--max-memory", "the run needs an estimated %v of memory, and this lab allows %v", need/sim.MB*sim.MB, l.Memory)
		}
		hops += plan.PacketHops(i)
	}
	if hops > allowedHops {
		return nil, tooLarge(sizeOrigin(plan, 0), "--timeout", "the packet model needs an estimated %.3g packet-hops, and in its %g s this lab allows %.3g", hops, l.Time.Seconds(), allowedHops)
	}
	plan.Notes = append(notes, plan.Notes...)
	return plan, Event{}
}

// Suits is a quick guess at Admit, for a page that offers many options. It trusts a few points if they agree.
func (l Limits) Suits(document *settings.Document, r Request, kinds []workloads.Kind) bool {
	overrides := r.Overrides
	if preset, others := splitMachine(overrides); preset != "" {
		document, overrides = move(preset, document, others, kinds)
	}
	s, err := scenario.New(document, overrides)
	if err != nil {
		return false
	}
	passes := func(i int) bool {
		point, err := s.Prepare(i, kinds)
		return err == nil && point.Platform.Job.Ranks() <= l.Ranks
	}
	first := passes(0)
	if !slices.ContainsFunc(fewPoints(s), func(i int) bool { return passes(i) != first }) {
		return first
	}
	plan, _ := l.Admit(r, kinds)
	return plan != nil
}

// fewPoints returns the last point, and each after the first that brings a new word. Numbers in between seldom matter.
func fewPoints(s *scenario.Scenario) (points []int) {
	seen := map[[2]string]bool{}
	for i := range s.Len() {
		isNew := false
		for _, p := range s.Params(i) {
			if word := [2]string{p.Key, p.Value.String()}; strings.IndexAny(word[1], "0123456789") != 0 && !seen[word] {
				seen[word], isNew = true, true
			}
		}
		if i > 0 && (isNew || i == s.Len()-1) {
			points = append(points, i)
		}
	}
	return points
}

func sizeOrigin(plan *scenario.Plan, i int) settings.Origin {
	point, _ := plan.Point(i) // it has been checked
	return point.SizeOrigin()
}
