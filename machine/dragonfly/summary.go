package dragonfly

import (
	"hpcsim/machine"
	"hpcsim/sim"
)

// Summary works out the figures of the minimal routes. The bisection parts the
// groups; in a machine of one group it is the narrower of the cuts between chassis and between slots.
func (d *Dragonfly) Summary() machine.Summary {
	var summary machine.Summary
	places, total := make([]place, d.Routers()), 0
	for router := range places {
		places[router] = d.placeOf(router)
		for _, other := range places[:router] {
			hops := d.hopsBetween(places[router], other)
			summary.Diameter, total = max(summary.Diameter, hops), total+2*hops
		}
	}
	summary.MeanHops = float64(total) / float64(len(places)*len(places))
	_, cut := d.bisection()
	summary.BisectionLinks, summary.BisectionBandwidth = cut.Links, cut.Bandwidth*sim.Rate(cut.Links)
	return summary
}

func (d *Dragonfly) bisection() (inFirstHalf func(place) bool, cut LinkClass) {
	c := d.config
	across := func(count, times int, class LinkClass) LinkClass {
		return LinkClass{count / 2 * (count - count/2) * times * class.Links, class.Bandwidth}
	}
	black, green := across(c.Chassis, c.Routers, c.Black), across(c.Routers, c.Chassis, c.Green)
	switch {
	case c.Groups > 1:
		return func(p place) bool { return p.group < c.Groups/2 }, across(c.Groups, 1, c.Blue)
	case c.Chassis > 1 && (c.Routers == 1 || black.Links < green.Links):
		return func(p place) bool { return p.chassis < c.Chassis/2 }, black
	}
	return func(p place) bool { return p.slot < c.Routers/2 }, green
}

// InFirstHalf says on which side of the bisection a router lies.
func (d *Dragonfly) InFirstHalf(router int) bool {
	inFirstHalf, _ := d.bisection()
	return inFirstHalf(d.placeOf(router))
}
