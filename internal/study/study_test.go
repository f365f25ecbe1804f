package study_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/internal/testutil/testworkload"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// seeds returns a plan whose points have the seeds 0, 1, and so on.
func seeds(t *testing.T, count int, w testworkload.Scripted) *scenario.Plan {
	document, err := settings.ParseTOML("test.toml", testworkload.Scenario)
	require.NoError(t, err)
	opened, err := scenario.New(document, []string{fmt.Sprint("seed=0..", count-1)})
	require.NoError(t, err)
	plan, err := opened.Check(t.Context(), []workloads.Kind{w.Kind()}, 0)
	require.NoError(t, err)
	return plan
}

func errorsOf(s *analysis.Study) (texts []string) {
	for _, o := range s.Outcomes {
		texts = append(texts, o.Error)
	}
	return texts
}

func lasting(seconds int) *workloads.Result {
	return workloads.NewResult(sim.Time(seconds)*sim.Second, "")
}

// listSchedule starts each point in turn at the first moment when a worker and its memory are free.
func listSchedule(lengths []time.Duration, needs []sim.Bytes, o study.Options) (starts []time.Duration) {
	var now time.Duration
	for len(starts) < len(lengths) {
		workers, memory := 1, min(needs[len(starts)], o.Memory)
		for i, start := range starts {
			if start+lengths[i] > now {
				workers, memory = workers+1, memory+min(needs[i], o.Memory)
			}
		}
		if workers <= o.Workers && memory <= o.Memory {
			starts = append(starts, now)
		} else {
			now += time.Millisecond
		}
	}
	return starts
}

func TestPointsStartInTurnAsSoonAsAWorkerAndMemoryAreFree(t *testing.T) {
	const points = 12
	random := sim.NewStream(1, "schedules", 0)
	for range 30 {
		synctest.Test(t, func(t *testing.T) {
			var lengths, starts [points]time.Duration
			plan, began := sized{}, time.Now()
			plan.Plan = seeds(t, points, testworkload.Scripted{Do: func(_ context.Context, seed int64) (*workloads.Result, error) {
				starts[seed] = time.Since(began)
				time.Sleep(lengths[seed])
				return lasting(int(seed)), nil
			}})
			for i := range points {
				lengths[i] = time.Duration(1+random.IntN(9)) * time.Millisecond
				plan.needs = append(plan.needs, sim.Bytes(1+random.IntN(12))*100*sim.GB)
			}
			options := study.Options{Workers: 1 + random.IntN(5), Memory: sim.Bytes(1+random.IntN(3)) * 1000 * sim.GB}
			done := study.Run(t.Context(), plan, options)
			assert.Equal(t, listSchedule(lengths[:], plan.needs, options), starts[:])
			for i, o := range done.Outcomes {
				assert.EqualValues(t, i, o.Metrics["time_s"])
				assert.Equal(t, fmt.Sprint(i), o.Params[0].Value.String())
			}
		})
	}
}

// A sized plan has the estimates that a test gives it.
type sized struct {
	study.Plan
	needs []sim.Bytes
}

func (s sized) Memory(point int) sim.Bytes { return s.needs[point] }

func TestAPointThatFailsStopsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		never := make(chan struct{})
		defer close(never)
		faults := []struct {
			want string
			do   func(context.Context) (*workloads.Result, error)
		}{
			{"refused", func(context.Context) (*workloads.Result, error) { return lasting(1), errors.New("refused") }},
			{"oops", func(context.Context) (*workloads.Result, error) { panic("oops") }},
			{"neither an error nor a result", func(context.Context) (*workloads.Result, error) { return nil, nil }},
			{"the metric ratio is NaN", func(context.Context) (*workloads.Result, error) {
				result := lasting(1)
				result.Metrics["ratio"] = math.NaN()
				return result, nil
			}},
			{"--timeout of 1s$", func(ctx context.Context) (*workloads.Result, error) { <-ctx.Done(); return nil, context.Cause(ctx) }},
			{"--timeout of 1s, and did not stop", func(context.Context) (*workloads.Result, error) { <-never; return lasting(1), nil }},
			{"^$", func(context.Context) (*workloads.Result, error) { return lasting(1), nil }},
		}
		plan := seeds(t, len(faults), testworkload.Scripted{Do: func(ctx context.Context, seed int64) (*workloads.Result, error) { return faults[seed].do(ctx) }})
		done := study.Run(t.Context(), plan, study.Options{Workers: 1, Timeout: time.Second})
		for i, text := range errorsOf(done) {
			assert.Regexp(t, faults[i].want, text)
		}
		assert.Equal(t, len(faults)-1, done.Failures())
	})
}

func TestPastTheMemoryLimitTheRunIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := seeds(t, 2, testworkload.Scripted{Do: func(ctx context.Context, _ int64) (*workloads.Result, error) {
			<-ctx.Done()
			return nil, context.Cause(ctx)
		}})
		var order []int
		// Any process is past this limit.
		options := study.Options{Workers: 2, Memory: 10, Keep: func(point int, _ *analysis.Outcome) { order = append(order, point) }}
		for _, text := range errorsOf(study.Run(t.Context(), sized{plan, []sim.Bytes{6, 4}}, options)) {
			assert.Contains(t, text, "passed its memory limit of 10 B")
		}
		assert.Equal(t, []int{0, 1}, order, "the largest goes first")
	})
}

func TestRecalledPointsOfAPartDoNotRunAndTheOthersAreKept(t *testing.T) {
	var ran []int64
	plan := seeds(t, 9, testworkload.Scripted{Do: func(_ context.Context, seed int64) (*workloads.Result, error) {
		ran = append(ran, seed)
		return lasting(int(seed)), nil
	}})
	var kept []int
	done := study.Run(t.Context(), study.Part{Plan: plan, Points: []int{1, 3, 5, 7}}, study.Options{
		Workers: 1,
		Keep:    func(point int, _ *analysis.Outcome) { kept = append(kept, point) },
		Recall: func(point int) (analysis.Outcome, bool) {
			// Another process finishes the last point while the first is running.
			return analysis.Outcome{Run: workloads.Run{Result: lasting(99)}}, point == 1 || point == 3 && slices.Contains(kept, 0)
		},
	})
	assert.Equal(t, []int64{1, 5}, ran)
	assert.Equal(t, []int{0, 2}, kept)
	var rows []string
	for _, o := range done.Outcomes {
		rows = append(rows, fmt.Sprint(o.Params[0].Value, " ", o.Metrics["time_s"]))
	}
	assert.Equal(t, []string{"1 1", "3 99", "5 5", "7 99"}, rows)
}

func TestReportsFollowTheStudy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := seeds(t, 3, testworkload.Scripted{Do: func(context.Context, int64) (*workloads.Result, error) {
			time.Sleep(101 * time.Millisecond)
			return lasting(1), nil
		}})
		var reports []string
		study.Run(t.Context(), plan, study.Options{Workers: 2, Report: func(s study.Status) {
			reports = append(reports, fmt.Sprint(s.Describe()[0], ", and ", len(s.Running), " running"))
		}})
		assert.Equal(t, []string{"0 of 3 runs, and 2 running", "2 of 3 runs, and 1 running"}, slices.Compact(reports))
	})
}
