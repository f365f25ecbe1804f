package traffic

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"hpcsim/internal/base/pool"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// An offerRun makes each message when it arrives, so it holds only those that are under way.
type offerRun struct {
	*offer
	platform *platform.Platform
	network  *machine.Network
	recorder *record.Recorder
	messages pool.Pool[message]
	// open counts the sources that will send again, and the messages under way.
	open  int
	ended func()

	last  sim.Time
	bytes float64
	count int
	window
}

// A source is a node, as the event of its next message's arrival.
type source struct {
	run    *offerRun
	index  int
	random *rand.Rand
}

// A message is the event of its own delivery.
type message struct {
	run *offerRun
	transfer
}

func (o *offer) run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	r := &offerRun{offer: o, platform: p, network: p.NewNetwork(), recorder: record.From(ctx), ended: func() {}, window: window{from: o.warmup, to: o.duration}}
	for i := range o.pattern.nodes {
		if o.pattern.sends(i) {
			(&source{r, i, sim.NewStream(p.Seed, "arrivals", i)}).awaitNext()
		}
	}
	if r.network.Shared() {
		r.ended = holdOpen(r.network.Engine(), min(r.open, 1), r.recorder != nil)
	}
	if err := r.network.Engine().Run(ctx); err != nil {
		return nil, err
	} else if r.open != 0 {
		return nil, workloads.WrongAnswer("%d messages were never delivered", r.open)
	} else if err := checkCapacities(r.network, r.last); err != nil {
		return nil, err
	} else if r.measured() == 0 {
		return nil, errors.New("no message arrived after the warm-up; raise workload.duration")
	}
	return r.result(), nil
}

func (s *source) awaitNext() {
	r, engine := s.run, s.run.network.Engine()
	if gap := s.random.ExpFloat64() * r.meanGap(); gap < (r.duration - engine.Now()).Seconds() {
		r.open++
		engine.AtFor(record.Waiting, engine.Now().Add(sim.Seconds(gap)), s)
	}
}

func (s *source) Fire() {
	r, nodes := s.run, s.run.platform.Job.Nodes()
	m := r.messages.Get()
	*m = message{r, transfer{
		from: nodes[s.index], to: nodes[r.pattern.destination(s.index, s.random)],
		size: r.pattern.drawSize(s.random), start: r.network.Engine().Now(),
	}}
	s.awaitNext() // the message takes over this arrival's place among those that are open
	r.network.Start(machine.Transfer{From: m.from, To: m.to, Size: m.size}, m)
}

func (m *message) Fire() {
	r, engine := m.run, m.run.network.Engine()
	crossing := m.leastCrossing(r.platform)
	if took, least := engine.Now()-m.start, crossing.Add(m.leastOnWire(r.platform)); took < least {
		engine.Fail(workloads.WrongAnswer("a message from node %d to node %d took %v, and on an idle machine it needs %v", m.from, m.to, took, least))
	}
	r.last, r.bytes, r.count = engine.Now(), r.bytes+float64(m.size), r.count+1
	r.note(m.transfer, engine.Now(), crossing)
	r.recorder.NoteFlow(m.from, m.to, int64(m.start), int64(r.last))
	r.messages.Put(m)
	if r.open--; r.open == 0 {
		r.ended()
	}
}

func (r *offerRun) result() *workloads.Result {
	result := workloads.NewResult(r.last, "every message was delivered, none sooner than on an idle machine, and no resource carried more than its capacity")
	result.SetBandwidth(r.bytes)
	result.SetLimit(r.network, r.last)
	m := result.Metrics
	m["flows"], m["measured_flows"], m["duration_s"] = float64(r.count), float64(r.measured()), r.duration.Seconds()
	m["offered_load"], m["injection_rate_Bps"] = r.load, float64(r.rate)
	m["accepted_load"] = r.deliveredBytes / (r.to - r.from).Seconds() / float64(r.pattern.senders) / float64(r.rate)
	m["mean_latency_s"], m["p99_latency_s"] = r.meanLatency(), r.latencies.quantile(0.99).Seconds()
	result.RecordDefault(workloads.Default{Key: "workload.size", Value: r.pattern.size.String()})
	state := "steady"
	if r.isSaturated() {
		state = "saturated"
		result.Notes = append(result.Notes, "a saturated run accepts less than is offered, so its queues never stop growing, and its latency grows with workload.duration")
	}
	workloads.SetDetail(result, "state", state)
	if limit := gapLimit(&r.platform.Spec, r.pattern.meanSize()); limit < r.load {
		result.Notes = append(result.Notes, fmt.Sprintf("machine.message_gap holds messages this small to a load of %.2g; raise workload.size to load the links", limit))
	}
	if r.warmup < r.crossing {
		result.Notes = append(result.Notes, "the warm-up ends before a message has crossed the machine, so the latency may be too low; raise workload.duration or workload.warmup")
	}
	return result
}
