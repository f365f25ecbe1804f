package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"hpcsim/analysis"
	"hpcsim/internal/base/fileban"
	"hpcsim/internal/record"
	"hpcsim/internal/study"
	"hpcsim/internal/study/memory"
	"hpcsim/workloads"
)

// A child is the process that serves one request.
type child struct {
	job
	kinds    []workloads.Kind
	output   io.Writer
	sending  sync.Mutex
	finished atomic.Int64 // runs
}

// The reasons to stop a sweep, as its CSV gives them.
var (
	errTime   = errors.New("the lab's --timeout was reached")
	errMemory = errors.New("the lab's --max-memory was reached")
)

// Serve is the child's side of [Run]. It takes over the process, and ends it.
func Serve(input io.Reader, output io.Writer, kinds []workloads.Kind) {
	c := &child{kinds: kinds, output: output}
	if err := json.NewDecoder(input).Decode(&c.job); err != nil {
		c.send(failure("the request is not JSON: " + err.Error()))
	}
	go func() {
		_, _ = io.Copy(io.Discard, input)
		os.Exit(0) // the parent is gone
	}()
	ctx, stop := context.WithCancelCause(context.Background())
	// Go opens a file for its first timer, so these come before files are forbidden.
	time.AfterFunc(c.Limits.Time, func() { stop(errTime) })
	go c.watchMemory(time.NewTicker(10*time.Millisecond), stop)
	debug.SetMemoryLimit(int64(c.Limits.Memory) * 4 / 5)
	fileban.Forbid()
	confine(c.Limits.Memory)
	c.send(Event{State: Running, Download: c.Limits.Download(c.Request, kinds)})
	c.send(c.answer(ctx))
}

// send ends the process after the final event.
func (c *child) send(event Event) {
	c.sending.Lock()
	defer c.sending.Unlock()
	line, err := json.Marshal(event)
	if _, writeErr := fmt.Fprintf(c.output, "\n%s\n", line); err != nil || writeErr != nil || event.State != Running {
		os.Exit(0)
	}
}

// watchMemory lets a sweep with finished runs take a quarter more, while it stops and reports them.
func (c *child) watchMemory(ticker *time.Ticker, stop context.CancelCauseFunc) {
	for range ticker.C {
		if !memory.Exceeds(c.Limits.Memory) {
			continue
		} else if stop(errMemory); c.finished.Load() == 0 || memory.Exceeds(c.Limits.Memory*5/4) {
			c.send(c.Limits.outOfMemory())
		}
	}
}

func (c *child) answer(ctx context.Context) Event {
	plan, refusal := c.Limits.Admit(c.Request, c.kinds)
	if plan == nil {
		return refusal
	} else if c.CheckOnly {
		return Event{State: Done, Result: &Result{Notes: plan.Notes}}
	}
	// With one worker, the runs finish in order. Keep is not given one that was stopped.
	options := study.Options{Workers: 1, Report: nowAndThen(c.send), Keep: func(_ int, o *analysis.Outcome) {
		if c.finished.Add(1); o.Result != nil {
			o.Files = nil // which hold on to the whole run
		}
	}}
	if plan.Len() == 1 {
		options.Observe = &record.Options{MaxSlices: record.SlicesInPicture}
	}
	done := study.Run(ctx, plan, options)
	finished := int(c.finished.Load())
	if finished == plan.Len() {
		return Event{State: Done, Result: resultOf(plan, done, finished)}
	}
	event := c.Limits.outOfTime()
	if context.Cause(ctx) == errMemory {
		event = c.Limits.outOfMemory()
	}
	if finished > 0 {
		event.Result = resultOf(plan, done, finished)
	}
	return event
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
