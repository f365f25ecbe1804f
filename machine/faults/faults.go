// Package faults degrades a machine: links, nodes, I/O nodes and OSTs that are
// slow or down, and the noise of an operating system. A scenario asks for them in
// [[fault]] and [noise], and its platform applies them to every run.
//
// Nothing fails silently or loses data: what is cut starts again by another
// way, and the run fails if there is none. A node can be slow, but not down.
package faults

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/storage"
	"hpcsim/sim"
	"hpcsim/sim/flow"
	"hpcsim/sim/settings"
)

// A Plan is what a scenario does to its machine. It never changes. A nil one does nothing.
type Plan struct {
	door[privatePlan]
	faults []fault // in the order of their times
	noise  noise
}

type fault struct {
	kind    kind
	at      sim.Time
	speed   float64
	targets []target
}

// A target is one thing that can fail. A link has a number for each cable and direction.
type target struct {
	name    string
	numbers []int
}

type kind string

const (
	link   kind = "link"
	node   kind = "node"
	ioNode kind = "io-node"
	ost    kind = "ost"
)

var (
	serverClasses = map[kind]string{ioNode: storage.IONode, ost: storage.OST}
	nouns         = map[kind]string{link: "link", node: "node", ioNode: storage.IONode, ost: storage.OST}
)

const slowest = 1e-6

// Read reads [[fault]] and [noise]. Without a job it only checks each key on its own.
func Read(root *settings.Table, t machine.Topology, job *machine.Job, files *storage.Config, seed int64) *Plan {
	p := &Plan{noise: readNoise(root.Table("noise"), seed)}
	for i, keys := range root.List("fault") {
		f := fault{
			kind:  settings.Choice("kind", "what is slow or down", link, node, ioNode, ost).Required().Read(keys),
			speed: settings.Number("speed", "as a share of the usual; 0 is down, and 1 ends an earlier fault").Default(0).AtLeast(0).AtMost(1).Read(keys),
			at:    settings.Duration("at", "the virtual time from which it holds").Default(0).Read(keys),
		}
		c := chooser{
			keys: keys, kind: f.kind, topology: t, job: job, files: files,
			names: settings.List(settings.Text("which", `their numbers; for links the routers at their ends, as "3-7", or "3>7" for one direction`)).Read(keys),
			count: settings.Int("count", "how many to draw by the seed, in place of `which`").AtLeast(0).Read(keys),
			share: settings.Number("share", "the share of all to draw, in place of `count`").AtLeast(0).AtMost(1).Read(keys),
			class: settings.Text("class", "the class of links to draw from, such as A or blue").Read(keys),
		}
		if f.speed < slowest && (f.speed > 0 || f.kind == node) {
			keys.Reject("speed", "must be given as at least 1e-6; only other parts than nodes can be down, with a speed of 0", "give a share of its usual speed, such as 0.5")
		}
		if job != nil && root.OK() {
			f.targets = c.choose(sim.NewStream(seed, "fault", i))
			p.faults = append(p.faults, f)
			if f.kind == link && f.speed > 0 && f.speed < 1 && len(f.targets) > 0 && !hasLimit(t, f.targets) {
				keys.Unused("on links whose bandwidth has no limit", "speed")
			}
		}
	}
	slices.SortStableFunc(p.faults, func(a, b fault) int { return cmp.Compare(a.at, b.at) })
	return p
}

// Any reports whether the plan changes anything.
func (p *Plan) Any() bool { return p != nil && (p.faults != nil || p.noise.duration > 0) }

// MayReroute reports whether a link is affected, which alone can change a route.
func (of privatePlan) MayReroute() bool {
	return of.Owner != nil && slices.ContainsFunc(of.Owner.faults, func(f fault) bool { return f.kind == link })
}

// NoiseOnly returns the plan for another partition of the machine.
//
// Deprecated: exported only for package platform, which places jobs side by side.
func (p *Plan) NoiseOnly() *Plan {
	if p == nil {
		return nil
	}
	return &Plan{noise: p.noise}
}

// each visits every thing that a fault of some kinds strikes.
func (p *Plan) each(visit func(f fault, number int), kinds ...kind) {
	if p == nil {
		return
	}
	for _, f := range p.faults {
		if !slices.Contains(kinds, f.kind) {
			continue
		}
		for _, t := range f.targets {
			for _, number := range t.numbers {
				visit(f, number)
			}
		}
	}
}

// Parts returns what happens to each part, in the order of the times.
func (of privatePlan) Parts() (parts []record.Fault) {
	of.Owner.each(func(f fault, number int) {
		parts = append(parts, record.Fault{Class: nouns[f.kind], Number: number, At: int64(f.at), Speed: f.speed})
	}, link, node, ioNode, ost)
	return parts
}

// ApplyToNetwork degrades the links of a network that has not run yet.
func (p *Plan) ApplyToNetwork(n *machine.Network) {
	p.each(func(f fault, id int) { n.Degrade(flow.Link(id), f.at, f.speed) }, link)
}

// ApplyToStorage degrades the servers of storage that has not run yet.
func (p *Plan) ApplyToStorage(s *storage.System) {
	p.each(func(f fault, number int) { s.Degrade(serverClasses[f.kind], number, f.at, f.speed) }, ioNode, ost)
}

// Processor returns the function for mpi.Config.Processor, or nil if no node is slow and there is no noise.
func (p *Plan) Processor() func(rank, node int, now, work sim.Time) (busy, stolen sim.Time) {
	if p == nil {
		return nil
	}
	changes := map[int][]fault{}
	p.each(func(f fault, number int) { changes[number] = append(changes[number], f) }, node)
	if len(changes) == 0 && p.noise.duration == 0 {
		return nil
	}
	return func(rank, node int, now, work sim.Time) (busy, stolen sim.Time) {
		busy = slowed(changes[node], now, work)
		return busy, p.noise.stolen(rank, now, busy)
	}
}

// slowed returns how long some work takes while a node's speed changes.
func slowed(changes []fault, now, work sim.Time) sim.Time {
	if changes == nil {
		return work
	}
	at, left, speed := now, work.Seconds(), 1.0
	for _, c := range changes {
		if done := float64(speed * (c.at - at).Seconds()); c.at > at && done >= left {
			break
		} else if c.at > at {
			at, left = c.at, left-done
		}
		speed = c.speed
	}
	return (at - now).Add(sim.Seconds(left / speed))
}

// Describe returns a line for each fault, which names what was drawn.
func (p *Plan) Describe() (lines []string) {
	const mostNamed = 100
	if p == nil {
		return nil
	}
	for _, f := range p.faults {
		var names []string
		for _, t := range f.targets[:min(len(f.targets), mostNamed)] {
			names = append(names, t.name)
		}
		if len(f.targets) > mostNamed {
			names = append(names, fmt.Sprintf("and %d more", len(f.targets)-mostNamed))
		}
		state := "down"
		if f.speed > 0 {
			state = fmt.Sprintf("at %g%% speed", math.Round(f.speed*1e8)/1e6)
		}
		lines = append(lines, fmt.Sprintf("%s from %v: %s %s", state, f.at, nouns[f.kind], cmp.Or(strings.Join(names, ", "), "none")))
	}
	return lines
}
