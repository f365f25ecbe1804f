package conformance

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testheavy"
	"hpcsim/machine"
	"hpcsim/sim"
	"hpcsim/sim/flow"
)

// A message is a transfer with its times.
type message struct {
	machine.Transfer
	start, end sim.Time
	// standIn takes over from Through when something goes down.
	standIn []flow.Use
}

func send(start sim.Time, from, to int, size sim.Bytes) message {
	return message{Transfer: machine.Transfer{From: from, To: to, Size: size}, start: start}
}

func (m message) took() sim.Time { return m.end - m.start }

func stream(seed int) *rand.Rand { return sim.NewStream(int64(seed), "conformance", 0) }

// seeds returns how many random cases a test tries.
func seeds(plain int) int {
	if testheavy.Whole() {
		return 5 * plain
	}
	return plain
}

// schedule has some messages start at their times. What it returns counts the ends of each.
func schedule(n *machine.Network, messages []message) (ends []int) {
	ends = make([]int, len(messages))
	for i := range messages {
		m := &messages[i]
		done := sim.EventFunc(func() { m.end, ends[i] = n.Engine().Now(), ends[i]+1 })
		transfer := m.Transfer
		if m.standIn != nil {
			transfer.Restart = func(left sim.Bytes) {
				transfer.Size, transfer.Through = left, m.standIn
				n.Start(transfer, done)
			}
		}
		n.Engine().At(m.start, sim.EventFunc(func() { n.Start(transfer, done) }))
	}
	return ends
}

// deliver returns a copy of some messages with their ends, of which each must have exactly one.
func deliver(t *testing.T, n *machine.Network, messages ...message) []message {
	t.Helper()
	return deliverUnder(t.Context(), t, n, messages)
}

func deliverUnder(ctx context.Context, t *testing.T, n *machine.Network, messages []message) []message {
	t.Helper()
	messages = slices.Clone(messages)
	ends := schedule(n, messages)
	require.NoError(t, n.Engine().Run(ctx))
	if i := slices.IndexFunc(ends, func(count int) bool { return count != 1 }); i >= 0 {
		t.Fatalf("%+v ended %d times", messages[i], ends[i])
	}
	return messages
}

func lastEnd(messages []message) (end sim.Time) {
	for _, m := range messages {
		end = max(end, m.end)
	}
	return end
}

func meanNanoseconds(messages []message) (mean float64) {
	for _, m := range messages {
		mean += float64(m.took()) / float64(sim.Nanosecond)
	}
	return mean / float64(len(messages))
}

func otherNode(random *rand.Rand, nodes, node int) int {
	return (node + 1 + random.IntN(nodes-1)) % nodes
}

// mixedSpan is the time within which mixed traffic starts.
const mixedSpan = 40 * sim.Microsecond

// mixedTraffic has messages from empty to many buffers long. Some start together, some go to one node, and some stay on theirs.
func mixedTraffic(random *rand.Rand, nodes int) []message {
	messages := make([]message, 120)
	for i := range messages {
		size := []sim.Bytes{0, 1, packetSize, packetSize + 1, 2048, sim.Bytes(random.IntN(3000)), sim.Bytes(random.IntN(8000)), sim.Bytes(random.IntN(50000))}[random.IntN(8)]
		messages[i] = send(sim.Time(random.Int64N(int64(mixedSpan))), random.IntN(nodes), random.IntN(nodes), size)
		if random.IntN(3) == 0 {
			messages[i].start -= messages[i].start % (mixedSpan / 2)
		}
		if random.IntN(4) == 0 {
			messages[i].To = 1
		}
	}
	return messages
}

// batch has every node send some messages at once. They take turns, since the oldest goes first.
func batch(nodes, each int, size sim.Bytes, to func(from, i int) int) (messages []message) {
	for i := range each {
		for from := range nodes {
			messages = append(messages, send(0, from, to(from, i), size))
		}
	}
	return messages
}
