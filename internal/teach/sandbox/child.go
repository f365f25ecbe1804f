package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"hpcsim/analysis"
	"hpcsim/internal/base/fileban"
	"hpcsim/internal/record"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/internal/study/memory"
	"hpcsim/workloads"
)

// Serve is the child's side of [Run]. It takes over the process, and ends it.
func Serve(input io.Reader, output io.Writer, kinds []workloads.Kind) {
	var mutex sync.Mutex
	send := func(event Event) {
		mutex.Lock()
		defer mutex.Unlock()
		line, err := json.Marshal(event)
		if _, writeErr := fmt.Fprintf(output, "\n%s\n", line); err != nil || writeErr != nil || event.State != Running {
			os.Exit(0)
		}
	}
	var j job
	if err := json.NewDecoder(input).Decode(&j); err != nil {
		send(failure("the request is not JSON: " + err.Error()))
	}
	go func() {
		_, _ = io.Copy(io.Discard, input)
		os.Exit(0) // the parent is gone
	}()
	// Go opens a file for its first timer, so this comes before files are forbidden.
	watch := time.NewTicker(10 * time.Millisecond)
	go func() {
		for range watch.C {
			if memory.Exceeds(j.Limits.Memory) {
				send(j.Limits.outOfMemory())
			}
		}
	}()
	debug.SetMemoryLimit(int64(j.Limits.Memory) * 4 / 5)
	fileban.Forbid()
	confine(j.Limits.Memory)
	send(j.answer(kinds, send))
}

func (j job) answer(kinds []workloads.Kind, progress func(Event)) Event {
	plan, refusal := j.Limits.Admit(j.Request, kinds)
	if plan == nil {
		return refusal
	} else if j.CheckOnly {
		return Event{State: Done, Result: &Result{Notes: plan.Notes}}
	}
	options := study.Options{Workers: 1, Report: nowAndThen(progress)}
	if plan.Len() == 1 {
		options.Observe = &record.Options{MaxSlices: record.SlicesInPicture}
	}
	return Event{State: Done, Result: resultOf(plan, study.Run(context.Background(), plan, options))}
}

func nowAndThen(progress func(Event)) func(study.Status) {
	const gap = 100 * time.Millisecond
	last := time.Now()
	return func(s study.Status) {
		if time.Since(last) >= gap {
			done := float64(s.Finished)
			for _, run := range s.Running {
				done += float64(run.Done) / float64(max(run.Total, 1))
			}
			progress(Event{State: Running, Text: strings.Join(s.Describe(), "; "), Share: done / float64(s.Points)})
			last = time.Now()
		}
	}
}

func resultOf(plan *scenario.Plan, s *analysis.Study) *Result {
	var csv strings.Builder
	_ = s.WriteCSV(&csv) // a Builder takes everything
	result := &Result{Digest: s.Digest(), Notes: plan.Notes, CSV: csv.String(), Scenario: plan.Resolved()}
	for _, o := range s.Outcomes {
		var params []string
		for _, p := range o.Params {
			params = append(params, p.Name()+" = "+p.Value.String())
		}
		result.Runs = append(result.Runs, strings.Join(params, ", "))
	}
	if r := s.Outcomes[0].Recording; r != nil {
		for _, m := range r.Maps {
			if slices.ContainsFunc(m.Cells, func(c record.Cell) bool { return c.Load != nil }) {
				result.Loads = &Loads{m, r.Length, r.Step}
			}
		}
	}
	return result
}
