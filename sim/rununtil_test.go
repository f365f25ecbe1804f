package sim_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

func TestARunInStepsIsTheSameAsARunAtOnce(t *testing.T) {
	trace := func(seed int64, pauses ...sim.Time) (log []string) {
		var engine sim.Engine
		for id := range 5 {
			random := sim.NewStream(seed, "test", id)
			engine.Spawn("sleeper", id, func(p *sim.Process) {
				for range 20 {
					p.Sleep(sim.Time(random.IntN(10)))
					log = append(log, fmt.Sprint(p, p.Now()))
					engine.AtInstantEnd(sim.EventFunc(func() { log = append(log, fmt.Sprint("end of ", engine.Now())) }))
				}
			})
		}
		for _, pause := range pauses {
			require.NoError(t, engine.RunUntil(t.Context(), pause))
			require.Equal(t, pause, engine.Now())
		}
		require.NoError(t, engine.Run(t.Context()))
		return log
	}
	for seed := range int64(20) {
		assert.Equal(t, trace(seed), trace(seed, 0, 7, 7, 8, 40, 1000))
	}
}

func TestRunUntilFinishesItsLastInstantAndNoMore(t *testing.T) {
	var engine sim.Engine
	fired := 0
	count := sim.EventFunc(func() { fired++ })
	engine.At(10, sim.EventFunc(func() { engine.AtInstantEnd(count) }))
	engine.At(11, count)
	require.NoError(t, engine.RunUntil(t.Context(), 10))
	assert.Equal(t, 1, fired)
	assert.ErrorContains(t, engine.RunUntil(t.Context(), 9), "before the present")
}

type untilWoken struct{}

func (untilWoken) Describe() (class, detail string) { return "to be woken", "to be woken" }

func TestAPausedRunIsNoDeadlock(t *testing.T) {
	var engine sim.Engine
	var woken sim.Time
	p := engine.Spawn("sleeper", 0, func(p *sim.Process) {
		p.Block(untilWoken{}, nil)
		woken = p.Now()
	})
	require.NoError(t, engine.RunUntil(t.Context(), 50))
	p.Wake()
	require.NoError(t, engine.Run(t.Context()))
	assert.Equal(t, sim.Time(50), woken)
}

func TestJoinedProgramsShareOneRunAndItsFailure(t *testing.T) {
	for _, failure := range []error{nil, errors.New("broken")} {
		var engine sim.Engine
		var log []string
		for _, at := range []sim.Time{2, 1} {
			engine.Join(func() error {
				engine.At(at, sim.EventFunc(func() { log = append(log, fmt.Sprint("event ", int(at))) }))
				assert.Equal(t, failure, engine.Run(t.Context()))
				log = append(log, fmt.Sprint("back at ", int(engine.Now())))
				return nil
			})
		}
		engine.At(3, sim.EventFunc(func() { engine.Fail(failure) }))
		assert.Equal(t, failure, engine.Run(t.Context()))
		assert.Equal(t, []string{"event 1", "event 2", "back at 3", "back at 3"}, log)
	}
}
