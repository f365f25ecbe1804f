package conformance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/machine"
	"hpcsim/sim"
)

// poisson returns messages across oneLink that keep it busy for a share of the time.
func poisson(random *rand.Rand, count int, load, meanSize float64, size func() sim.Bytes) (messages []message) {
	var at sim.Time
	for range count {
		at += 1 + sim.Time(random.ExpFloat64()*meanSize/load*float64(sim.Nanosecond))
		messages = append(messages, send(at, random.IntN(8), 8+random.IntN(8), size()))
	}
	return messages
}

func TestOneLinkFollowsLindleysRecursion(t *testing.T) {
	const latency = 350 * sim.Nanosecond
	forModels(t, queueingModels, func(t *testing.T, model machine.NetworkModel) {
		for _, load := range []float64{0.3, 0.9, 1.2} {
			random := stream(1)
			traffic := poisson(random, 3000, load, packetSize/2, func() sim.Bytes { return 1 + sim.Bytes(random.IntN(packetSize)) })
			var wait, lastService, lastStart sim.Time
			for _, m := range deliver(t, build(t, model, oneLink, latencies).NewNetwork(), traffic...) {
				wait = max(0, wait+lastService-(m.start-lastStart))
				lastService, lastStart = sim.Nanosecond.Times(int(m.Size)), m.start
				if want := latency + wait + lastService; m.took() != want {
					t.Fatalf("at load %v, %+v took %d ps, and not %d", load, m, m.took(), want)
				}
			}
		}
	})
}

func TestShortMessagesWaitAsInMD1(t *testing.T) {
	forModels(t, queueingModels, func(t *testing.T, model machine.NetworkModel) {
		for _, load := range []float64{0.3, 0.5, 0.8} {
			traffic := poisson(stream(2), 20000*seeds(1), load, packetSize, func() sim.Bytes { return packetSize })
			wait := meanNanoseconds(deliver(t, build(t, model, oneLink).NewNetwork(), traffic...))/packetSize - 1
			want := load / (2 * (1 - load))
			t.Logf("load %v: a wait of %.3f packet times, against %.3f", load, wait, want)
			require.InEpsilon(t, want, wait, 0.1)
		}
	})
}

// sharedEqually returns when each message would end, in nanoseconds, on a link of 1 GB/s that all under way share equally.
func sharedEqually(messages []message) []float64 {
	ends, left, now := make([]float64, len(messages)), map[int]float64{}, 0.0
	for next := 0; next < len(messages) || len(left) > 0; {
		sharers, step := float64(len(left)), math.Inf(1)
		for _, bytes := range left {
			step = min(step, bytes*sharers)
		}
		arrives := next < len(messages) && messages[next].start.Seconds()*1e9-now <= step
		if arrives {
			step = messages[next].start.Seconds()*1e9 - now
		}
		now += step
		for i := range left {
			if left[i] -= step / sharers; left[i] < 1e-6 {
				ends[i] = now
				delete(left, i)
			}
		}
		if arrives {
			left[next], next = float64(messages[next].Size), next+1
		}
	}
	return ends
}

func TestLongMessagesShareALinkEqually(t *testing.T) {
	const load, meanSize = 0.6, 100000
	forModels(t, []machine.NetworkModel{machine.FlowModel, machine.AutoModel}, func(t *testing.T, model machine.NetworkModel) {
		random := stream(3)
		traffic := poisson(random, 10000*seeds(1), load, meanSize, func() sim.Bytes { return meanSize/2 + sim.Bytes(random.IntN(meanSize)) })
		messages := deliver(t, build(t, model, oneLink, `router_buffer = "1 KiB"`).NewNetwork(), traffic...)
		for i, end := range sharedEqually(traffic) {
			if math.Abs(end-messages[i].end.Seconds()*1e9) > 1 {
				t.Fatalf("%+v should end at %.0f ns", messages[i], end)
			}
		}
		slowdown := meanNanoseconds(messages) / meanSize
		t.Logf("a mean slowdown of %.3f, against %.3f", slowdown, 1/(1-load))
		require.InEpsilon(t, 1/(1-load), slowdown, 0.06)
	})
}

func TestZeroLoadLatency(t *testing.T) {
	forModels(t, queueingModels, func(t *testing.T, model machine.NetworkModel) {
		// Over all pairs, a node with itself included, a route has k/4 hops in a ring and (k² − 1)/3k in a row.
		for wrap, meanHops := range map[string]float64{"[true, true]": 4, "[false, false]": 5.25} {
			var traffic []message
			for pair := range 64 * 64 {
				if from, to := pair/64, pair%64; from != to {
					traffic = append(traffic, send(10*sim.Microsecond.Times(pair), from, to, packetSize))
				}
			}
			p := build(t, model, `kind = "torus"; dims = [8, 8]; wrap = `+wrap, plainRates)
			require.InDelta(t, 300+50*meanHops*64/63+packetSize, meanNanoseconds(deliver(t, p.NewNetwork(), traffic...)), 1e-6)
		}
	})
}
