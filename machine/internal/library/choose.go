// Package library holds the rules by which MPI libraries choose the algorithms of their collectives.
// It reads them from TOML files, and turns a call into the plan that they give.
package library

import (
	"cmp"
	"slices"

	"hpcsim/machine/internal/schedule"
)

// A Library is lists of rules, of which the first that suits a call decides. Those of the library
// that it is based on follow its own, and the textbook's come last.
type Library struct {
	Name  string
	rules map[string][]rule // by the name of a collective, or of its v form
}

type rule struct {
	holds    condition // nil for always
	usesSize bool
	// insteadOf is the algorithm that the rule replaces, whether chosen or forced. It is "" in a rule that chooses.
	insteadOf schedule.Algorithm
	schedule.Method
}

// GoesBySize reports whether some rule in a list asks for sizes.
func (l *Library) GoesBySize(list string) bool {
	return slices.ContainsFunc(l.rules[list], func(r rule) bool { return r.usesSize })
}

// A Call is what rules go by.
type Call struct {
	schedule.Call
	Uneven  bool // a v form
	BuiltIn bool // the operator, if any, is one of MPI's own
	// Layout is asked for only if it matters, since it takes memory for every rank.
	Layout func() *schedule.NodeLayout

	amongLeaders bool
	flat         bool // one stage of an algorithm, which cannot be node-aware itself
}

func (c *Call) nodes() int {
	if c.amongLeaders {
		return c.Ranks
	}
	return c.Layout().Nodes()
}

func (c *Call) list() string {
	if c.Uneven {
		return string(c.Collective) + "v"
	}
	return string(c.Collective)
}

// canRun keeps any file of rules from choosing what would fail.
func (c *Call) canRun(a schedule.Algorithm) bool {
	switch {
	case c.Ordered && !a.KeepsOrder():
		return false
	case a == schedule.NodeAware:
		return !c.flat && c.nodes() < c.Ranks
	}
	return !a.Cuts() || c.Elements > 0 || c.Collective != schedule.Reduce && c.Collective != schedule.Allreduce
}

// A Chooser is a library with the settings that override it.
type Chooser struct {
	Library *Library
	// NodeAwareBelow, unless it is zero, replaces the node-aware rules of barriers, broadcasts and reductions.
	NodeAwareBelow int64
	// DirectAlltoall passes over the rules that choose Bruck's alltoall.
	DirectAlltoall bool
	// MaxMessages, unless it is zero, is the most that an automatic choice sends if the textbook's sends fewer.
	MaxMessages float64
	// ByNode exempts dense choices from that, since their messages are not simulated one by one.
	ByNode bool
}

// A Choice is how a call runs.
type Choice struct {
	schedule.Method
	Call schedule.Call
	Plan schedule.Plan
	// Density is nil unless the call can run by node. Of the v forms, only an alltoallv can.
	Density *schedule.Density
	// Stages are the choices within a node-aware algorithm, or a reduce and broadcast.
	Stages []Choice
	// Spared is the library's own choice, if that had too many messages.
	Spared *Choice
}

// Choose follows the rules. Forced is "", or an algorithm that the collective offers.
func (ch Chooser) Choose(c Call, forced schedule.Algorithm) Choice {
	choice := ch.follow(c, forced)
	if forced == "" && ch.MaxMessages > 0 && choice.Plan.Messages > ch.MaxMessages && (!ch.ByNode || choice.Density == nil) {
		ch.Library = Textbook()
		if cheaper := ch.follow(c, ""); cheaper.Plan.Messages < choice.Plan.Messages {
			cheaper.Spared = new(choice)
			return cheaper
		}
	}
	return choice
}

func (ch Chooser) follow(c Call, forced schedule.Algorithm) Choice {
	method := schedule.Method{Algorithm: forced}
	if forced == "" {
		method = ch.automatic(&c)
	}
	method = ch.replaced(&c, method)
	choice := Choice{Method: method, Call: c.Call}
	switch c.flat = true; method.Algorithm {
	case schedule.NodeAware:
		layout := c.Layout()
		if c.Collective == schedule.Allgather {
			c.Size = c.Size * int64(c.Ranks) / int64(layout.Nodes())
		}
		c.Ranks, c.amongLeaders = layout.Nodes(), true
		leaders := ch.follow(c, "")
		choice.Plan, choice.Stages = layout.Plan(c.Collective, leaders.Plan), []Choice{leaders}
	case schedule.ReduceBcast:
		c.Collective = schedule.Reduce
		reduce := ch.follow(c, "")
		c.Collective, c.Ordered = schedule.Bcast, false
		bcast := ch.follow(c, "")
		choice.Plan, choice.Stages = reduce.Plan.ThenBcast(bcast.Plan), []Choice{reduce, bcast}
	default:
		if choice.Plan = method.Plan(c.Call); !c.Uneven || c.Collective == schedule.Alltoall {
			choice.Density = method.Density(c.Call)
		}
	}
	return choice
}

func (ch Chooser) automatic(c *Call) schedule.Method {
	limited := ch.NodeAwareBelow > 0 && c.Collective != schedule.Allgather && slices.Contains(schedule.Algorithms(c.Collective), schedule.NodeAware)
	if limited && c.Size < ch.NodeAwareBelow && c.canRun(schedule.NodeAware) && c.nodes() > 1 {
		return schedule.Method{Algorithm: schedule.NodeAware}
	}
	for _, r := range ch.Library.rules[c.list()] {
		overridden := limited && r.Algorithm == schedule.NodeAware || ch.DirectAlltoall && c.Collective == schedule.Alltoall && r.Algorithm == schedule.Bruck
		if r.insteadOf == "" && !overridden && r.suits(c) {
			return r.Method
		}
	}
	panic("library: the textbook has no rule for " + c.list())
}

func (r *rule) suits(c *Call) bool { return (r.holds == nil || r.holds(c)) && c.canRun(r.Algorithm) }

// replaced follows a library's fall-backs, and ends with its own form of the algorithm. No algorithm is left twice.
func (ch Chooser) replaced(c *Call, m schedule.Method) schedule.Method {
	var left []schedule.Algorithm
	rules := ch.Library.rules[c.list()]
	for !slices.Contains(left, m.Algorithm) {
		i := slices.IndexFunc(rules, func(r rule) bool { return r.insteadOf == m.Algorithm && r.suits(c) })
		if i < 0 {
			break
		} else if r := rules[i]; r.Algorithm == m.Algorithm {
			return schedule.Method{Algorithm: m.Algorithm, Variant: cmp.Or(m.Variant, r.Variant),
				Segment: cmp.Or(m.Segment, r.Segment), Radix: cmp.Or(m.Radix, r.Radix), Batch: cmp.Or(m.Batch, r.Batch)}
		}
		left, m = append(left, m.Algorithm), rules[i].Method
	}
	return m
}
