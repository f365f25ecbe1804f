package reduction

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

func TestUnificationOfTheWorkedExample(t *testing.T) {
	p, err := platform.Parse("machine = {kind = 'torus', dims = [5]}")
	require.NoError(t, err)
	lists := []string{"io main solve", "halo main solve", "main solve", "halo io main solve", "main solve"}
	world := p.NewWorld()
	require.NoError(t, world.Run(t.Context(), func(c *mpi.Comm) {
		u := &unifier{Comm: c}
		u.begin(newNameList(strings.Fields(lists[c.Rank()])))
		new(run).unification().Run(u)
		assert.Equal(t, []numbering{{1, 2, 3}, {0, 2, 3}, {2, 3}, {0, 1, 2, 3}, {2, 3}}[c.Rank()], u.mapping())
		assert.EqualValues(t, 4, u.count)
	}))
	assert.EqualValues(t, 4*4+4, world.Messages(), "four on each edge, and a broadcast")
	assert.EqualValues(t, 21, newNameList(strings.Fields(lists[3])).wire)
}

func TestTheCheckCatchesAWrongSummary(t *testing.T) {
	point, err := testrun.Prepare(t, Kind(), "machine = {kind = 'torus', dims = [5]}")
	require.NoError(t, err)
	w := point.Workload.(*workload)
	serial, err := w.serial(t.Context(), 5)
	require.NoError(t, err)
	for _, spoil := range []func(*summary){
		func(s *summary) { s.threads++ },
		func(s *summary) { s.statistics[9].sum++ },
		func(s *summary) { s.statistics[8].squares *= 1.001 },
		func(s *summary) { s.histograms[9][0]++ },
	} {
		r, err := w.simulate(t.Context(), point.Platform)
		require.NoError(t, err)
		spoil(r.log[0].summary)
		assert.ErrorIs(t, r.log[0].summary.compare(serial), workloads.ErrWrongAnswer)
	}
}
