package sandbox

import (
	"context"
	"fmt"

	"hpcsim/analysis"
	"hpcsim/internal/input/textfile"
	"hpcsim/internal/scenario"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const scenarioFile = "scenario.toml"

// packetHopsInSecond is what a core does at best, so a request for more would only run out of time.
const packetHopsInSecond = 3e6

// Admit checks a request in this process, and so only a trusted one outside a child. Without a plan, it returns the reason.
func (l Limits) Admit(r Request, kinds []workloads.Kind) (*scenario.Plan, Event) {
	s, err := r.open()
	if err != nil {
		return nil, invalid(err)
	} else if s.Len() > l.Points {
		return nil, tooLarge(s.Axes()[0].Values[0].Origin(), "the sweep has %s, and this lab allows %d", analysis.Count(s.Len(), "run"), l.Points)
	}
	plan, err := s.Check(context.Background(), kinds, 0)
	if err != nil {
		return nil, invalid(err)
	}
	hops, allowedHops := 0.0, packetHopsInSecond*l.Time.Seconds()
	for i := range plan.Len() {
		if ranks := plan.Ranks(i); ranks > l.Ranks {
			return nil, tooLarge(sizeOrigin(plan, i), "the run has %s, and this lab allows %s", analysis.Count(ranks, "rank"), analysis.Count(l.Ranks, ""))
		} else if need := plan.Memory(i); need > l.Memory {
			return nil, tooLarge(sizeOrigin(plan, i), "the run needs an estimated %v of memory, and this lab allows %v", need/sim.MB*sim.MB, l.Memory)
		}
		hops += plan.PacketHops(i)
	}
	if hops > allowedHops {
		return nil, tooLarge(sizeOrigin(plan, 0), "the packet model needs an estimated %.3g packet-hops, and in its %v this lab allows %.3g", hops, l.Time, allowedHops)
	}
	return plan, Event{}
}

func sizeOrigin(plan *scenario.Plan, i int) settings.Origin {
	point, _ := plan.Point(i) // it has been checked
	return point.SizeOrigin()
}

func (r Request) open() (*scenario.Scenario, error) {
	document, err := settings.ParseTOML(scenarioFile, textfile.Tidy(r.Scenario))
	if err != nil {
		return nil, err
	}
	s, err := scenario.New(document, r.Overrides)
	if err != nil || r.Run == nil {
		return s, err
	} else if *r.Run < 0 || *r.Run >= s.Len() {
		return nil, settings.Problems{{Message: fmt.Sprintf("there is no run %d", *r.Run), Remedy: fmt.Sprintf("pick one from 0 to %d", s.Len()-1)}}
	}
	return s.Only(*r.Run)
}
