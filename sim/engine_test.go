package sim_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

func TestEventsFireInOrderOfTimeThenScheduling(t *testing.T) {
	type stamp struct {
		at       sim.Time
		sequence int
	}
	for seed := range int64(40) {
		var engine sim.Engine
		var scheduled, fired []stamp
		random := sim.NewStream(seed, "test", 0)
		var schedule func()
		schedule = func() {
			delay := sim.Time(random.Int64N(4)) << (random.IntN(1+int(seed)) * 5 / 4)
			s := stamp{engine.Now() + delay, len(scheduled)}
			scheduled = append(scheduled, s)
			engine.After(delay, sim.EventFunc(func() {
				fired = append(fired, stamp{engine.Now(), s.sequence})
				for n := random.IntN(3); n > 0 && len(scheduled) < 5000; n-- {
					schedule()
				}
			}))
		}
		for range 500 {
			schedule()
		}
		require.NoError(t, engine.Run(t.Context()))
		slices.SortStableFunc(scheduled, func(a, b stamp) int { return cmp.Compare(a.at, b.at) })
		require.Equal(t, scheduled, fired, "seed %d", seed)
	}
}

func TestEventsOfOneTimeKeepTheirOrderAmongThoseOfManyOthers(t *testing.T) {
	for _, times := range []int{1, 7, 300, 3000} {
		var engine sim.Engine
		var fired []int
		random, at := sim.NewStream(1, "test", times), make([]sim.Time, 20_000)
		for i := range at {
			at[i] = 1 + 1250*sim.Time(random.IntN(times))
			engine.At(at[i], sim.EventFunc(func() {
				require.Equal(t, at[i], engine.Now())
				fired = append(fired, i)
			}))
		}
		require.NoError(t, engine.Run(t.Context()))
		require.Len(t, fired, len(at))
		require.True(t, slices.IsSortedFunc(fired, func(a, b int) int { return cmp.Or(cmp.Compare(at[a], at[b]), cmp.Compare(a, b)) }))
	}
}

func TestInstantEndFollowsEventsAddedDuringTheInstant(t *testing.T) {
	var engine sim.Engine
	var order []string
	note := func(s string) sim.Event { return sim.EventFunc(func() { order = append(order, s) }) }
	engine.At(1, note("later"))
	engine.AtInstantEnd(note("end"))
	engine.At(0, sim.EventFunc(func() { engine.After(0, note("nested")) }))
	require.NoError(t, engine.Run(t.Context()))
	assert.Equal(t, []string{"nested", "end", "later"}, order)
}

func TestChargeRunsAheadAndSleepCatchesUp(t *testing.T) {
	var engine sim.Engine
	var times []sim.Time
	engine.Spawn("rank", 0, func(p *sim.Process) {
		p.Charge(5)
		times = append(times, p.Now(), engine.Now())
		p.Sleep(2)
		times = append(times, p.Now(), engine.Now())
	})
	require.NoError(t, engine.Run(t.Context()))
	assert.Equal(t, []sim.Time{5, 0, 7, 7}, times)
}

type waitFor int

func (w waitFor) Describe() (string, string) { return "for a peer", fmt.Sprintf("for rank %d", w) }

func ringOfWaits(n int) *sim.Engine {
	engine := new(sim.Engine)
	for id := range n {
		engine.Spawn("rank", id, func(p *sim.Process) { p.Block(waitFor((id+1)%n), nil) })
	}
	return engine
}

func TestDeadlockNamesEveryWaitWhenThereAreFew(t *testing.T) {
	assert.EqualError(t, ringOfWaits(2).Run(t.Context()),
		"deadlock: 2 blocked for ever, 0 finished\n  rank 0 waits for rank 1\n  rank 1 waits for rank 0")
}

func TestDeadlockGroupsManyWaits(t *testing.T) {
	var deadlock *sim.DeadlockError
	require.ErrorAs(t, ringOfWaits(1000).Run(t.Context()), &deadlock)
	assert.Equal(t, []string{
		"1000 ranks (0-999) wait for a peer",
		"  rank 0 waits for rank 1", "  rank 1 waits for rank 2", "  rank 2 waits for rank 3",
	}, deadlock.Lines)
}

func TestPanicNamesProcessTimeAndLine(t *testing.T) {
	var engine sim.Engine
	engine.Spawn("rank", 7, func(p *sim.Process) {
		p.Sleep(3 * sim.Microsecond)
		var empty []int
		_ = empty[p.Now()]
	})
	assert.Regexp(t, `^rank 7 panicked at virtual time 3 µs: .*index out of range.*\(engine_test.go:\d+\)$`, engine.Run(t.Context()).Error())
}

func TestOverflowIsAnError(t *testing.T) {
	var engine sim.Engine
	engine.Spawn("rank", 0, func(p *sim.Process) {
		for {
			p.Sleep(sim.Never / 3)
		}
	})
	assert.ErrorIs(t, engine.Run(t.Context()), sim.ErrTimeOverflow)
}

func TestEveryEndingUnwindsEveryProcess(t *testing.T) {
	endings := map[string]func(*sim.Process, context.CancelFunc){
		"deadlock": func(*sim.Process, context.CancelFunc) {},
		"panic":    func(*sim.Process, context.CancelFunc) { panic("boom") },
		"abort":    func(p *sim.Process, _ context.CancelFunc) { p.Abort(errors.New("no")) },
		"cancel": func(p *sim.Process, cancel context.CancelFunc) {
			for cancel(); ; {
				p.Sleep(1)
			}
		},
	}
	for name, end := range endings {
		before := runtime.NumGoroutine()
		ctx, cancel := context.WithCancel(t.Context())
		engine := ringOfWaits(100)
		engine.Spawn("rank", 100, func(p *sim.Process) { end(p, cancel) })
		assert.Error(t, engine.Run(ctx), name)
		assert.LessOrEqual(t, runtime.NumGoroutine(), before, name)
		cancel()
	}
}

func BenchmarkQueue(b *testing.B) {
	var engine sim.Engine
	random, left := sim.NewStream(1, "bench", 0), b.N
	var hold sim.EventFunc
	hold = func() {
		if left--; left > 0 {
			engine.After(sim.Time(random.Int64N(1e6)), hold)
		}
	}
	for range 100_000 {
		hold()
	}
	require.NoError(b, engine.Run(b.Context()))
}
