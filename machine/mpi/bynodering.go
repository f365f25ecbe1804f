package mpi

import (
	"math"

	"hpcsim/machine/internal/schedule"
	"hpcsim/sim"
)

// A ringEdge is the ranks of one node of a cohort that send to those of another, or of the same, throughout a lap.
type ringEdge struct{ from, to, senders int }

func (k *cohort) edgesOf(lap schedule.Lap) (edges []ringEdge) {
	places := map[[2]int]int{}
	for _, d := range k.calls {
		layout := d.group.nodeLayout()
		for _, u := range d.runners {
			step, _ := d.plan.Phases[lap.Phase].Steps(u.position(), lap.Step)
			ends := [2]int{layout.NodeOf(int(u.index)), layout.NodeOf(step.To)}
			if _, known := places[ends]; !known {
				places[ends], edges = len(edges), append(edges, ringEdge{from: ends[0], to: ends[1]})
			}
			edges[places[ends]].senders++
		}
	}
	return edges
}

// runLap runs the first of some laps, and then the others. A ring goes at the pace of its slowest edge if senders
// wait for their messages. Otherwise only the mean latency counts, since a block crosses every edge once.
func (k *cohort) runLap(laps []schedule.Lap) {
	engine := k.world.engine
	if len(laps) == 0 {
		for node := range k.nodes {
			k.release(node)
		}
		return
	} else if laps[0].Steps == 0 {
		k.runLap(laps[1:])
		return
	}
	lap, start, open := laps[0], engine.Now(), 0
	var least sim.Time
	var meanStep float64
	arrive := sim.EventFunc(func() {
		if open--; open == 0 {
			end := start.Add(max(least, sim.Time(meanStep).Times(lap.Steps)))
			engine.At(max(engine.Now(), end), sim.EventFunc(func() { k.runLap(laps[1:]) }))
		}
	})
	for _, e := range k.edgesOf(lap) {
		messages := e.senders * lap.Steps
		b := k.newBulk(e.from, e.to, messages, sim.Bytes(math.Round(lap.Size*float64(messages))), e.senders, k.calls[0].plan.Phases[lap.Phase].Action)
		work := b.busy.Times(lap.Steps)
		hindrance, after := k.hindrance(e.from, work), b.fixed()
		least, meanStep = max(least, work.Add(hindrance), k.gaps(&b)), meanStep+float64(b.alone())*float64(e.senders)/float64(k.total)
		if b.holdsSender {
			least = max(least, b.alone().Times(lap.Steps).Add(hindrance))
		}
		if b.holdsSender && (!b.queues || e.senders == 1) {
			after = after.Times(lap.Steps).Add(hindrance)
		}
		open += k.send(&b, 1, after, arrive)
	}
}
