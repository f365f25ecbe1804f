package sim

import (
	"testing"

	"hpcsim/internal/base/private"

	"github.com/stretchr/testify/require"
)

type ignorable struct{}

func (ignorable) Fire() {}

func TestNextEventIsTheFirstThatMatters(t *testing.T) {
	matters := func(event Event) bool { return event != ignorable{} }
	for seed := range 20 {
		random, e := NewStream(int64(seed), "lookahead", 0), new(Engine)
		pending := map[int]Time{}
		for i := range 300 {
			at := Time(random.Int64N(1 << random.IntN(40)))
			if random.IntN(4) > 0 {
				e.At(at, ignorable{})
				continue
			}
			pending[i] = at
			e.At(at, EventFunc(func() {
				delete(pending, i)
				want := Never
				for _, at := range pending {
					want = min(want, at)
				}
				require.Equal(t, want, private.Of(e).NextEvent(matters))
			}))
		}
		require.NoError(t, e.Run(t.Context()))
		require.Empty(t, pending)
	}
}
