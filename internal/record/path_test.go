package record_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/record"
	_ "hpcsim/internal/testutil/testseed"
)

// A task starts when all that it needs have ended. It needs only tasks before it in their list.
type task struct {
	needs  []int
	length int64
	cause  record.Cause
}

// drawTasks makes the lengths different powers of two, so that no two chains are equally long.
func drawTasks(t *rapid.T) (tasks []task) {
	powers := rapid.SliceOfNDistinct(rapid.IntRange(0, 30), 1, 12, rapid.ID).Draw(t, "powers")
	for i, power := range powers {
		next := task{length: 1 << power, cause: record.Cause(rapid.IntRange(0, len(record.CauseNames)-1).Draw(t, "cause"))}
		for earlier := range i {
			if rapid.Bool().Draw(t, "needs") {
				next.needs = append(next.needs, earlier)
			}
		}
		tasks = append(tasks, next)
	}
	return tasks
}

type chain struct {
	length  int64
	byCause [len(record.CauseNames)]int64
}

func byLength(a, b chain) int { return cmp.Compare(a.length, b.length) }

// longestChain is the textbook's dynamic programme.
func longestChain(tasks []task) chain {
	var endingWith []chain
	for _, task := range tasks {
		before := []chain{{}}
		for _, need := range task.needs {
			before = append(before, endingWith[need])
		}
		longest := slices.MaxFunc(before, byLength)
		longest.length += task.length
		longest.byCause[task.cause] += task.length
		endingWith = append(endingWith, longest)
	}
	return slices.MaxFunc(endingWith, byLength)
}

// play calls a recorder as an engine does.
func play(r *record.Recorder, tasks []task) {
	type event struct {
		task int
		path *record.Path
	}
	var queue []event
	started, ended := map[int]bool{}, map[int]bool{}
	startReady := func(now int64) {
		for i, task := range tasks {
			if !started[i] && !slices.ContainsFunc(task.needs, func(need int) bool { return !ended[need] }) {
				started[i], queue = true, append(queue, event{i, r.For(now+task.length, task.cause)})
			}
		}
		slices.SortFunc(queue, func(a, b event) int { return cmp.Compare(a.path.End(), b.path.End()) })
	}
	r.Begin(0, nil)
	for startReady(0); len(queue) > 0; {
		next := queue[0]
		queue, ended[next.task] = queue[1:], true
		r.Begin(next.path.End(), next.path)
		r.Ended(next.path)
		startReady(next.path.End())
	}
}

func TestTheCriticalPathIsTheLongestChain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := drawTasks(t)
		_, r := record.With(t.Context(), record.Options{})
		play(r, tasks)
		want := longestChain(tasks)
		got := r.Finish(float64(want.length) / 1e12)
		require.Equal(t, want.length, got.Length)
		for cause, name := range record.CauseNames {
			require.InDelta(t, float64(want.byCause[cause]), got.Causes[name]*1e12, 0.01, name)
		}
	})
}

func TestLimitsAreRankedAndScaledToTheRunsTime(t *testing.T) {
	_, r := record.With(t.Context(), record.Options{})
	path := r.For(10, record.Compute)
	r.Limited(path, 90, record.Contention, "off the path")
	path = r.Limited(path, 30, record.Bandwidth, "link")
	path = r.Limited(path, 80, record.Storage, "disk")
	path = r.Limited(path, 70, record.Storage, "already over")
	r.Ended(r.Limited(path, 100, record.Contention, "link"))
	assert.Equal(t, []record.Limit{{Class: "disk", Seconds: 100}, {Class: "link", Seconds: 80}}, r.Finish(200).Limits)
}

func TestOnlyTheFirstEngineIsRecorded(t *testing.T) {
	ctx, r := record.With(t.Context(), record.Options{})
	assert.Nil(t, record.Claim(t.Context()))
	assert.Nil(t, record.Claim(record.Without(ctx)))
	assert.Same(t, r, record.Claim(ctx))
	assert.Nil(t, record.Claim(ctx))
}
