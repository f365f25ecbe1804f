package record_test

import (
	"iter"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/record"
)

const resources = 3

// A stretch lies between two events. Each resource is used at one share of its capacity throughout.
type stretch struct {
	from, until int64
	shares      [resources]float64
}

type history []stretch

// work integrates a resource's share over some time, in picoseconds.
func (h history) work(resource int, from, until int64) (sum float64) {
	for _, s := range h {
		sum += s.shares[resource] * float64(max(min(s.until, until)-max(s.from, from), 0))
	}
	return sum
}

// A meter, like a network, can be read only within the stretch that is under way.
type meter struct {
	t       *rapid.T
	history history
	current stretch
}

func (m *meter) Moving() bool                  { return m.current.shares != [resources]float64{} }
func (m *meter) Describe(int) (string, string) { return "link", "some link" }

func (m *meter) Worked(at int64) iter.Seq2[int, float64] {
	require.True(m.t, m.current.from <= at && at <= m.current.until, "read at %d during %v", at, m.current)
	return func(yield func(int, float64) bool) {
		for resource := range resources {
			used := m.history.work(resource, 0, m.current.until) > 0
			if used && !yield(resource, m.history.work(resource, 0, at)/1e12) {
				return
			}
		}
	}
}

func drawHistory(t *rapid.T) (h history) {
	var now int64
	for range rapid.IntRange(1, 12).Draw(t, "stretches") {
		s := stretch{from: now, until: now + rapid.Int64Range(1, 1e6).Draw(t, "length")}
		if rapid.Bool().Draw(t, "moving") {
			for resource := range s.shares {
				s.shares[resource] = float64(rapid.IntRange(0, 4).Draw(t, "quarters")) / 4
			}
		}
		h, now = append(h, s), s.until
	}
	return h
}

func TestLoadsAreTheIntegralOfTheRates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t)
		_, r := record.With(t.Context(), record.Options{})
		m, firstTimed := &meter{t: t, history: h}, rapid.IntRange(0, len(h)-1).Draw(t, "first timed")
		r.Meter = m
		for i, s := range h {
			if m.current = s; i == firstTimed {
				r.Restart()
			}
			r.Begin(s.until, r.For(s.until, record.Bandwidth))
		}
		start, end := h[firstTimed].from, m.current.until
		m.current = stretch{from: end, until: end}
		r.Ended(r.For(end, record.Bandwidth))
		require.Equal(t, end-start, r.Finish(1).Length)

		for resource := range resources {
			require.InDelta(t, h.work(resource, start, end)/float64(end-start), r.Busy(resource), 1e-6)
			load := r.Load(resource)
			require.True(t, len(load) <= 96 && int64(len(load)) >= min(48, end-start), "%d intervals", len(load))
			require.GreaterOrEqual(t, int64(len(load))*r.Step(), end-start)
			for i, percent := range load {
				from := start + int64(i)*r.Step()
				until := min(from+r.Step(), end)
				require.InDelta(t, 100*h.work(resource, from, until)/float64(until-from), float64(percent), 0.501, "interval %d", i)
			}
		}
	})
}
