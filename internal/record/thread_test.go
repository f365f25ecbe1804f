package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/record"
)

func computing(from, until int64) record.Slice {
	return record.Slice{Start: from, End: until, Name: record.Computing, Kind: record.Computing}
}

func TestAWaitCountsAsWhatTheSenderDid(t *testing.T) {
	_, r := record.With(t.Context(), record.Options{Chosen: []int{1}, MaxSlices: 10})
	sender, receiver := r.Thread("rank", 0, 0), r.Thread("rank", 0, 1)
	receiver.Spend(record.Storage, 0, 5)
	receiver.Block(5)
	sender.Spend(record.Compute, 0, 30)
	arrival := r.For(37, record.Latency)
	sender.End()

	r.Begin(37, arrival)
	receiver.Unblock(37, func() (string, string) { return "Recv", record.InMessages })
	receiver.Spend(record.Compute, 37, 40)
	receiver.End()

	got := r.Finish(40)
	assert.Equal(t, map[string]float64{"compute": 33, "latency": 7, "bandwidth": 0, "contention": 0, "waiting": 0, "storage": 0}, got.Causes)
	require.Len(t, got.Tracks, 1)
	assert.Equal(t, "rank 1", got.Tracks[0].Label())
	assert.Equal(t, []record.Slice{
		{End: 5, Name: record.InStorage, Kind: record.InStorage}, {Start: 5, End: 37, Name: "Recv", Kind: record.InMessages}, computing(37, 40),
	}, got.Tracks[0].Slices)
}

func TestNeitherAnotherJobNorUntimedWorkLengthensTheRun(t *testing.T) {
	_, r := record.With(t.Context(), record.Options{Chosen: []int{0}, MaxSlices: 10})
	own, guest := r.Thread("rank", 0, 0), r.Thread("rank", 1, 5)
	guest.Guest()
	guest.Spend(record.Compute, 0, 99)
	guest.MarkEnd()
	guest.End()
	own.Spend(record.Compute, 0, 20)
	own.MarkEnd()
	own.Spend(record.Compute, 20, 50)
	own.End()
	got := r.Finish(1)
	assert.EqualValues(t, 20, got.Length)
	assert.Equal(t, []record.Slice{computing(0, 20)}, got.Tracks[0].Slices)
}

func TestAFullTrackMergesWhatItCanAndSaysThatItIsCut(t *testing.T) {
	_, r := record.With(t.Context(), record.Options{MaxSlices: 2})
	track := r.NewTrack("host", 0)
	for _, s := range []record.Slice{computing(0, 1), computing(1, 3), computing(4, 4), computing(5, 6), computing(6, 7)} {
		track.Add(s)
	}
	assert.False(t, track.Cut)
	track.Add(computing(8, 9))
	track.Add(computing(7, 10))
	assert.True(t, track.Cut)
	assert.Equal(t, []record.Slice{computing(0, 3), computing(5, 7)}, track.Slices)
}
