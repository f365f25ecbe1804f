package transport

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hpcsim/sim/flow"
)

// A oneWayRing has routes both shorter and longer than a recentRoute holds.
type oneWayRing struct{ Topology }

func (oneWayRing) Nodes() int { return 20 }

func (r oneWayRing) Route(path []flow.Link, from, to int) []flow.Link {
	for ; from != to; from = (from + 1) % r.Nodes() {
		path = append(path, flow.Link(from))
	}
	return path
}

func TestARouteThatIsKeptIsTheTopologysOwn(t *testing.T) {
	routes, random, kept := Routes{Topology: oneWayRing{}}, rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		from, to := random.IntN(20), random.IntN(4)*5
		if routes.Recent(from, to) != nil {
			kept++
		}
		require.Equal(t, oneWayRing{}.Route([]flow.Link{}, from, to), append([]flow.Link{}, routes.Fixed(from, to)...))
	}
	require.Greater(t, kept, 300)
}
