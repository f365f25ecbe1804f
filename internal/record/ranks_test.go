package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hpcsim/internal/record"
)

func rolesOf(r *record.Recording) map[string][]string {
	roles := map[string][]string{}
	for _, track := range r.Tracks {
		roles[track.Label()] = track.Roles
	}
	return roles
}

// relay has each rank wait for the one before it, and then compute.
func relay(r *record.Recorder, now int64, ranks []int32, lengths []int64) {
	path := r.For(now, record.Waiting)
	for i, rank := range ranks {
		r.Begin(now, path)
		thread := r.Thread(record.Rank, 0, rank)
		thread.Spend(record.Compute, now, now+lengths[i])
		now += lengths[i] + 1
		path = r.For(now, record.Latency)
		thread.End()
	}
}

func TestTheRanksThatMatterGetATimelineWhole(t *testing.T) {
	_, r := record.With(t.Context(), record.Options{Chosen: []int{0}, Spare: 1, MaxSlices: 10})
	for rank := range int32(50) {
		r.Thread(record.Rank, 0, rank).Spend(record.Compute, 0, 5)
	}
	r.Thread(record.Rank, 0, 33).Spend(record.Compute, 5, 90)
	relay(r, 10, []int32{7, 41, 13}, []int64{40, 50, 30})
	got := r.Finish(1)
	assert.Equal(t, map[string][]string{
		"rank 0": nil, "rank 33": {record.ComputesLongest}, "rank 7": {record.OnCriticalPath}, "rank 41": {record.OnCriticalPath}, "rank 13": {record.EndsLast},
	}, rolesOf(got))
	for _, track := range got.Tracks {
		assert.Zero(t, track.Slices[0].Start, track.Label())
	}
}

func TestARankThatMattersAndWasForgottenIsNamed(t *testing.T) {
	const ranks, steps = 500, 900
	_, r := record.With(t.Context(), record.Options{Spare: 1, MaxSlices: 1000})
	for rank := range int32(ranks) {
		for step := range int64(steps) {
			r.Thread(record.Rank, 0, rank).Spend([]record.Cause{record.Overhead, record.Waiting}[step%2], step, step+1)
		}
	}
	r.Begin(steps+1, nil)
	relay(r, steps+1, []int32{3, 400}, []int64{1, 1})
	got := r.Finish(1)
	assert.Equal(t, map[string][]string{"rank 3": {record.OnCriticalPath}}, rolesOf(got))
	assert.Equal(t, []int{400}, got.Missed)
}

func TestASampleOfFlowsIsBoundedAndHasTheLongestAndTheLast(t *testing.T) {
	_, r := record.With(t.Context(), record.Options{})
	for i := range 10_000 {
		start := int64(i)
		if i == 4321 {
			start = 0
		}
		r.NoteFlow(i, i+1, start, int64(i+5))
	}
	got := r.Finish(1)
	roles := rolesOf(got)
	assert.Equal(t, 10_000, got.Flows)
	assert.True(t, len(roles) > 12 && len(roles) <= 26, len(roles))
	assert.Equal(t, []string{record.TakesLongest}, roles["node 4321→4322"])
	assert.Equal(t, []string{record.EndsLast}, roles["node 9999→10000"])
}
