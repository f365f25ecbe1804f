package program

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hpcsim/internal/input/sdk"
	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/workloads"
)

// A run is the program on one world.
type run struct {
	*workload
	world        *mpi.World
	hosts        *hosts
	proxies      []proxy
	files        *files
	dpus         *dpuRun
	began        time.Time
	computeSpeed float64
	spareBatch   []call // so that a rank which waits holds none

	finishing []*sim.Process // wait in MPI_Finalize
	finished  int
	elapsed   sim.Time
	usedMPI   bool
	// lateFailure is that of the first rank to fail after MPI_Finalize, when the others can still end.
	lateFailure error
}

func (w *workload) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	sdk.Announce(ctx, append([]string{w.binary.path}, w.command[1:]...))
	place, err := newWorkplace(ctx, w.inputs)
	if err != nil {
		return nil, err
	}
	defer place.close()
	r := &run{workload: w, world: p.NewWorld(), proxies: make([]proxy, p.Job.Ranks()), began: time.Now(), computeSpeed: p.MPI.ComputeSpeed}
	r.files, r.dpus = newFiles(w.io.Start(p)), newDPURun(ctx, p, r.world.Network().Engine(), place)
	if r.hosts, err = w.startHosts(ctx, p.Job.Ranks(), place); err != nil {
		return nil, err
	}
	err = r.simulate(ctx)
	if r.hosts.stop(); err != nil {
		lastWords := place.lastWords()
		return nil, fmt.Errorf("%w%s%s", err, lastWords, w.forgottenInput(lastWords))
	}
	result := r.result()
	var dropped []string
	if result.Files, dropped, err = place.files(); dropped != nil {
		result.Notes = append(result.Notes, "these files of the program were too large to keep: "+strings.Join(dropped, ", "))
	}
	return result, err
}

func (r *run) simulate(ctx context.Context) error {
	err := r.world.RunSteps(ctx, func(c *mpi.Comm) bool {
		p := &r.proxies[c.Rank()]
		if p.c == nil {
			*p = proxy{run: r, c: c, host: r.hosts.of(c.Rank())}
		}
		return p.step(c)
	})
	switch {
	case ctx.Err() != nil && err != nil:
		return r.stopped(context.Cause(ctx))
	case err != nil && r.finished == len(r.proxies) && r.world.Finish() != nil && err.Error() == r.world.Finish().Error():
		// Real libraries let a program end with a message unreceived, and real programs do.
		r.world.Network().Omit(err.Error())
	case err != nil:
		return r.explained(err)
	}
	return r.lateFailure
}

func (r *run) result() *workloads.Result {
	var longest sim.Time
	for i := range r.proxies {
		longest = max(longest, r.proxies[i].computed)
	}
	result := workloads.NewResult(r.elapsed, "")
	result.Metrics["compute_s"], result.Metrics["communication_s"] = longest.Seconds(), (r.elapsed - longest).Seconds()
	result.Metrics["messages"], result.Metrics["processes"] = float64(r.world.Messages()), float64(len(r.hosts.all))
	if result.SetLimit(r.world.Network(), r.elapsed); longest > r.elapsed/2 {
		result.NameLimit("compute", "compute")
	}
	r.describeFiles(result)
	r.describeDPUs(result)
	workloads.SetDetail(result, "compute", r.computing)
	note := func(format string, args ...any) { result.Notes = append(result.Notes, fmt.Sprintf(format, args...)) }
	switch r.computing {
	case measured:
		note("computing was measured as CPU time on this computer, so the times vary from run to run; machine.compute_speed scales it")
	case counted:
		note("computing was counted, at %v for each basic block of the program; time in libraries that were not rebuilt is left out", r.blockTime)
	default:
		note("computing took no time")
	}
	if r.shareFrom > 0 {
		note("allocations of %v or more shared the same pages, so the program's data and answers are not meaningful", r.shareFrom)
	}
	if !r.usedMPI && result.Metrics["dpus"] == 0 && !r.binary.usesDPUs {
		note("the program never called MPI_Init in hpcsim's library, so nothing was simulated; it may use another MPI")
	}
	if r.binary.rebuilt && !r.shares && r.processes == "auto" && !r.binary.usesDPUs {
		note("each rank had a process of its own, since %s", r.binary.needsOwnProcess)
	}
	return result
}
