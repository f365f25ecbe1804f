package transport

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/sim/flow"
)

// A oneWayRing has routes both shorter and longer than the widest row holds.
type oneWayRing struct{ Topology }

func (oneWayRing) Nodes() int { return 60 }

func (r oneWayRing) Route(path []flow.Link, from, to int) []flow.Link {
	for ; from != to; from = (from + 1) % r.Nodes() {
		path = append(path, flow.Link(from))
	}
	return path
}

func TestARouteThatIsKeptIsTheTopologysOwn(t *testing.T) {
	routes, random, kept := Routes{Topology: oneWayRing{}}, rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		from, to := random.IntN(60), random.IntN(4)*15
		if routes.recentRoute(from, to) != nil {
			kept++
		}
		if from, to := random.IntN(60), random.IntN(4)*15; from%2 == 0 {
			require.Equal(t, oneWayRing{}.Route([]flow.Link{}, from, to), append([]flow.Link{}, routes.Foresee(from, to)...))
		}
		require.Equal(t, oneWayRing{}.Route([]flow.Link{}, from, to), append([]flow.Link{}, routes.Fixed(from, to)...))
	}
	require.Greater(t, kept, 300)
}
