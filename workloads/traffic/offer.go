package traffic

import (
	"fmt"

	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads/internal/cost"
)

// An offer is a pattern at a steady load: messages arrive at each node at random, whether or not the network keeps up.
type offer struct {
	load             float64
	duration, warmup sim.Time

	// Check sets these. Rate is the injection rate of a node, and crossing the usual latency of a message without data.
	pattern  *flowPattern
	rate     sim.Rate
	crossing sim.Time
}

const (
	sizeWithoutPackets = 4 * sim.KiB
	longestDuration    = 86400 // seconds
)

func readOffer(keys *settings.Table) offer {
	o := offer{
		load:     settings.Number("load", "share of its injection rate that each node offers, above 0 and at most 1; without it, any pattern but uniform is one batch").Default(0.1).Read(keys),
		duration: settings.Duration("duration", "how long messages arrive at a `load`; by default long enough for about 100,000 packets").Read(keys),
		warmup:   settings.Duration("warmup", "the first part of `duration`, which is left out of the statistics; by default a fifth").Read(keys),
	}
	if o.load <= 0 || o.load > 1 {
		keys.Reject("load", fmt.Sprintf("must be above 0 and at most 1, not %v", o.load), "give a share of the injection rate, as in load = 0.4 for 40%")
	}
	return o
}

// injectionRate is what all the interfaces of a node can send. Where they have no limit it is the rate of the fastest cable.
func injectionRate(p *platform.Platform) (rate sim.Rate) {
	if p.Spec.InjectionBandwidth != sim.Unlimited {
		return p.Spec.InjectionBandwidth * sim.Rate(max(p.Spec.Interfaces, 1))
	}
	for _, link := range machine.AllLinks(p.Topology) {
		rate = max(rate, link.Bandwidth/sim.Rate(max(link.Cables, 1)))
	}
	return rate
}

func (o *offer) check(keys *settings.Table, p *platform.Platform, pattern *flowPattern) {
	if !keys.Given("size") {
		if pattern.size = p.Spec.PacketSize; pattern.size == 0 {
			pattern.size = sizeWithoutPackets
		}
	}
	o.pattern, o.rate = pattern, injectionRate(p)
	switch {
	case pattern.name == randomPairs || pattern.name == allToAll:
		keys.Reject("load", fmt.Sprintf("cannot be used with the pattern %q, which is one batch", pattern.name), `use pattern = "uniform", or leave load out`)
	case pattern.size == 0:
		keys.Reject("size", "cannot be 0 at a load, which is counted in bytes", "give a size, or leave it out to get one packet")
	case o.rate == sim.Unlimited:
		keys.Reject(keys.FirstGiven("load", "pattern"), "needs an injection rate, and neither the machine's interfaces nor its links have a limit",
			`under [machine], give one, as in injection_bandwidth = "10 GB/s"`)
	default:
		if pattern.check(keys, p); keys.OK() {
			o.checkTimes(keys, p)
		}
	}
}

func (o *offer) checkTimes(keys *settings.Table, p *platform.Platform) {
	o.crossing = p.Spec.InterfaceLatency.Add(sim.Seconds(p.Spec.HopLatency.Seconds() * max(o.pattern.meanRouters(p)-1, 0)))
	if !keys.Given("duration") {
		o.duration = o.warmup + o.usualDuration(p)
	}
	if !keys.Given("warmup") {
		o.warmup = o.duration / 5
	}
	const fewestMeasured = 20
	blamed := keys.FirstGiven("duration", "warmup", "load", "size", "pattern")
	switch all, measured := o.messagesIn(o.duration), o.messagesIn(o.duration-o.warmup); {
	case o.warmup > 0 && o.warmup >= o.duration:
		keys.Reject("warmup", fmt.Sprintf("leaves nothing of a duration of %v to measure", o.duration), "make it shorter than `duration`")
	case all > maxFlows:
		keys.Reject(blamed, fmt.Sprintf("makes about %.3g messages, and the limit is %d", all, maxFlows),
			fmt.Sprintf("use a duration below %v, larger messages or fewer nodes", sim.Seconds(maxFlows/o.messagesIn(sim.Second))))
	case measured < fewestMeasured:
		keys.Reject(blamed, fmt.Sprintf("gives about %.2g messages to measure, and at least %d are needed", measured, fewestMeasured), "use a longer duration, a higher load or smaller messages")
	}
}

// usualDuration gives steady statistics in seconds of the computer's time.
func (o *offer) usualDuration(p *platform.Platform) sim.Time {
	const packets, fewestMessages, perSender, crossings, mostMessages = 1e5, 2000, 200, 20, 1e6
	wanted := max(packets/cost.Packets(&p.Spec, sim.Bytes(o.pattern.meanSize())), fewestMessages, perSender*float64(o.pattern.senders), crossings*o.messagesIn(o.crossing))
	return sim.Seconds(min(min(wanted, mostMessages)/o.messagesIn(sim.Second), longestDuration))
}

// meanGap is the seconds between two messages of a node.
func (o *offer) meanGap() float64 { return o.pattern.meanSize() / (o.load * float64(o.rate)) }

// messagesIn returns how many all nodes are expected to offer in some time.
func (o *offer) messagesIn(span sim.Time) float64 {
	return float64(o.pattern.senders) * span.Seconds() / o.meanGap()
}

// mostUnderWay estimates the messages in the network and in the queues that grow past saturation.
func (o *offer) mostUnderWay(p *platform.Platform) float64 {
	f, all := o.pattern, o.messagesIn(o.duration)
	saturation := gapLimit(&p.Spec, f.meanSize())
	if f.name == incast {
		saturation /= float64(f.senders)
	}
	// The links of a real pattern are not loaded evenly.
	const usable = 0.4
	var capacity float64
	for _, link := range machine.AllLinks(p.Topology) {
		capacity += usable * float64(link.Bandwidth)
	}
	if hops := f.meanRouters(p) - 1; capacity > 0 && hops > 0 {
		saturation = min(saturation, capacity/float64(p.Topology.Nodes())/hops/float64(o.rate))
	}
	return min(all, float64(f.senders)+o.messagesIn(o.crossing)+all*max(0, 1-saturation/o.load))
}

// gapLimit is the share of its rate that an interface reaches, when each message holds it for the machine's gap.
func gapLimit(spec *machine.Spec, size float64) float64 {
	if spec.MessageGap == 0 || spec.InjectionBandwidth == sim.Unlimited {
		return 1
	}
	return min(1, size/spec.MessageGap.Seconds()/float64(spec.InjectionBandwidth))
}
