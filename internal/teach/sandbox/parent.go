package sandbox

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

const largestEvent = 16 * sim.MiB

// timeToReport is what a child has, once its time is up, to report the runs that finished.
const timeToReport = 5 * time.Second

// Run starts this program again to serve a request, passes on its progress, and returns its last event.
func Run(ctx context.Context, request Request, limits Limits, progress func(Event)) Event {
	// The file comes first, so that even a child that has to be killed has sent it.
	var download string
	last := runChild(ctx, request, limits, func(event Event) {
		if event.Download != "" {
			download = event.Download
		} else {
			progress(event)
		}
	})
	if last.State != Invalid {
		last.Download = download
	}
	return last
}

func runChild(ctx context.Context, request Request, limits Limits, progress func(Event)) Event {
	ctx, cancel := context.WithTimeout(ctx, limits.Time+timeToReport)
	defer cancel()
	program, err := os.Executable()
	child, complaint := exec.CommandContext(ctx, program, Command), new(beginning)
	// One core simulates, and the other can always stop it.
	child.Env, child.Stderr, child.WaitDelay = append(os.Environ(), "GOMAXPROCS=2", "GOTRACEBACK=none"), complaint, time.Second
	input, inputErr := child.StdinPipe()
	output, outputErr := child.StdoutPipe()
	if err = cmp.Or(err, inputErr, outputErr); err == nil {
		err = child.Start()
	}
	if err != nil {
		return failure("the run could not be started: " + err.Error())
	}
	_ = json.NewEncoder(input).Encode(job{request, limits}) // a child that cannot read it ends without an answer
	last, err := follow(output, progress)
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	if !errors.Is(err, io.EOF) {
		cancel()
	}
	ended := child.Wait()
	switch {
	case err == nil:
		return last
	case errors.Is(err, bufio.ErrTooLong):
		return tooLarge(settings.Origin{}, "", "the result is larger than the %v that this lab allows", largestEvent)
	case timedOut:
		return limits.outOfTime()
	case wantOfMemory.Match(complaint.text):
		return limits.outOfMemory()
	}
	reason, _, _ := bytes.Cut(complaint.text, []byte("\n"))
	return failure("the run ended without a result: " + cmp.Or(string(reason), fmt.Sprint(ended)))
}

var wantOfMemory = regexp.MustCompile(`out of memory|cannot allocate memory|stack exceeds`)

// follow reads up to the final event. It skips other lines, such as those that a user's own workload prints.
func follow(output io.Reader, progress func(Event)) (Event, error) {
	lines := bufio.NewScanner(output)
	for lines.Buffer(nil, int(largestEvent)); lines.Scan(); {
		var event Event
		if json.Unmarshal(lines.Bytes(), &event) != nil || event.State == "" {
			continue
		} else if event.State != Running {
			return event, nil
		}
		progress(event)
	}
	return Event{}, cmp.Or(lines.Err(), io.EOF)
}

// A beginning keeps the start of what is written to it.
type beginning struct{ text []byte }

func (b *beginning) Write(p []byte) (int, error) {
	const most = 1000
	b.text = append(b.text, p[:min(len(p), most-len(b.text))]...)
	return len(p), nil
}
