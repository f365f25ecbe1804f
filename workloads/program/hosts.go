package program

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"hpcsim/internal/input/sdk"
)

// hosts are the processes of a run.
type hosts struct {
	all       []*host
	mailbox   *mailbox // or nil
	lifeline  *os.File // or nil
	stopWatch func() bool
	release   chan struct{}
}

// startHosts starts the processes. Each has a thread of ours as its parent, so that none outlives hpcsim.
func (w *workload) startHosts(ctx context.Context, ranks int, place *workplace) (*hosts, error) {
	built, err := sdk.Build(ctx)
	if err != nil {
		return nil, err
	}
	preloads, environment := built.Preloads(w.binary.rebuilt), append(withoutOurs(os.Environ()), "HPCSIM_LINK=3")
	environment = append(environment, "GFORTRAN_UNBUFFERED_PRECONNECTED=y") // as on mpirun's pipes, so that a failed run loses no output
	preloads, environment = w.forDPUs(built, preloads, environment)
	var sharedPages *os.File
	if w.shareFrom > 0 {
		const largestAllocation = 1 << 40
		if sharedPages, err = fileInMemory(largestAllocation); err != nil {
			return nil, err
		}
		defer sharedPages.Close()
		preloads, environment = append(preloads, built.Sharing()), append(environment, fmt.Sprint("HPCSIM_SHARE_FROM=", int64(w.shareFrom)))
	}
	environment = append(environment, "LD_PRELOAD="+strings.TrimSpace(os.Getenv("LD_PRELOAD")+" "+strings.Join(preloads, " ")))
	count := ranks
	if w.shares {
		count, environment = 1, append(environment, fmt.Sprint("HPCSIM_RANKS=", ranks), fmt.Sprint("HPCSIM_STACK=", int64(w.stackSize)))
	}
	h, started, shared := &hosts{release: make(chan struct{})}, make(chan error), new(buffers)
	var boxes *os.File
	if count == 1 { // several processes that watched would take each other's cores
		if h.mailbox, boxes, err = newMailbox(); err != nil {
			return nil, err
		}
		defer boxes.Close()
		environment = append(environment, "HPCSIM_MAILBOX=5")
	}
	lifeline, variables := newLifeline()
	h.lifeline, environment = lifeline, append(environment, variables...)
	go func() {
		runtime.LockOSThread()
		var err error
		for len(h.all) < count && err == nil && ctx.Err() == nil {
			next := &host{buffers: shared}
			attributes := os.ProcAttr{Dir: place.folder, Env: environment, Files: append(place.streamsOf(len(h.all)), nil, sharedPages, boxes)}
			if next.process, next.link, err = spawn(w.binary.path, w.command, attributes, w.stackSize); err == nil {
				h.all, next.link.mailbox = append(h.all, next), h.mailbox
			}
		}
		started <- err
		<-h.release
	}()
	err = <-started
	h.stopWatch = context.AfterFunc(ctx, h.kill)
	if err != nil || ctx.Err() != nil {
		h.stop()
		if err == nil {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("process %d of %d could not be started: %w", len(h.all)+1, count, err)
	}
	return h, nil
}

func withoutOurs(environment []string) (kept []string) {
	for _, variable := range environment {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "LD_PRELOAD", "HPCSIM_LINK", "HPCSIM_LIFELINE", "HPCSIM_MAILBOX", "HPCSIM_RANKS", "HPCSIM_STACK", "HPCSIM_SHARE_FROM":
		default:
			kept = append(kept, variable)
		}
	}
	return kept
}

func (h *hosts) of(rank int) *host { return h.all[rank%len(h.all)] }

func (h *hosts) kill() {
	for _, one := range h.all {
		_ = one.process.Kill()
		one.link.shutDown()
	}
}

// stop closes the links, upon which the processes write what they have buffered and end. Those that do not are killed.
func (h *hosts) stop() {
	const patience = 2 * time.Second
	for _, one := range h.all {
		one.link.shutDown()
	}
	killed := make(chan struct{})
	timer := time.AfterFunc(patience, func() { h.kill(); close(killed) })
	for _, one := range h.all {
		_ = one.await()
	}
	if !timer.Stop() {
		<-killed
	}
	if h.stopWatch() { // otherwise kill may still be using the links
		for _, one := range h.all {
			one.link.close()
		}
	}
	h.mailbox.close()
	_ = h.lifeline.Close()
	close(h.release)
}
