package faults

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/sim"
)

func TestNoiseAgreesWithCountingEveryPicosecond(t *testing.T) {
	random := sim.NewStream(1, "test", 0)
	for trial := range 5000 {
		n := noise{period: 2 + sim.Time(random.IntN(20)), drawn: trial%2 == 0, seed: random.Uint64()}
		n.duration = 1 + sim.Time(random.IntN(int(n.period)-1))
		r, phase := n.of(3)
		interrupted := func(t sim.Time) bool {
			within, start := (t+phase)%n.period, r.start((t+phase)/n.period)
			return within >= start && within < start+n.duration
		}
		now, work := sim.Time(random.IntN(50)), sim.Time(random.IntN(60)*random.IntN(2))
		end := now
		for left := work; left > 0 || work == 0 && interrupted(end); end++ {
			if !interrupted(end) {
				left--
			}
		}
		require.Equal(t, end-now-work, n.stolen(3, now, work), "%+v at %d for %d", n, now, work)
	}
}

func TestTheShareOfNoiseAgreesWithSampling(t *testing.T) {
	const ranks, trials = 6, 20000
	random := sim.NewStream(1, "test", 0)
	for _, n := range []noise{{}, {drawn: true}, {synchronised: true}} {
		n.period, n.duration = 1000, 100
		struck := 0.0
		for range trials {
			n.seed = random.Uint64()
			now := sim.Time(random.IntN(10000))
			for rank := range ranks {
				if n.stolen(rank, now, 0) > 0 {
					struck++
					break
				}
			}
		}
		require.InEpsilon(t, struck/trials, privatePlan{&Plan{noise: n}}.NoiseShare(ranks), 0.05, "%+v", n)
	}
}

func TestASpeedThatChangesDuringTheWork(t *testing.T) {
	changes := []fault{{at: 2 * sim.Second, speed: 0.5}, {at: 6 * sim.Second, speed: 1}}
	for work, want := range map[sim.Time]sim.Time{1: 1, 2: 3, 3: 5, 5: 7} {
		require.Equal(t, want*sim.Second, slowed(changes, sim.Second, work*sim.Second))
	}
}
