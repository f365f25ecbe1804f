package calibrate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hpcsim/internal/accuracy/calibrate/internal/nccllog"
	"hpcsim/internal/base/excerpt"
	"hpcsim/machine/gpu"
	"hpcsim/sim"
)

const onGPUs = "workload.device=gpu"

func isOnGPUs(m Measurement) bool { return byKey(m.Overrides)["workload.device"] == "gpu" }

// A gpuRun is what a log of nccl-tests says of its machine.
type gpuRun struct {
	nccllog.Job
	// name is that of the GPUs, or "".
	name string
}

func (r *reader) readNCCLTests() {
	for _, run := range nccllog.Parse(r.lines) {
		skip := func(format string, args ...any) {
			r.note("the run at line %d is skipped, since %s", run.Line+1, fmt.Sprintf(format, args...))
		}
		job, doubt := r.jobOnGPUs(run)
		switch {
		case run.Unusable != "":
			skip("%s", run.Unusable)
		case !slices.ContainsFunc(run.Rows, func(row nccllog.Row) bool { return row.Block > 0 }):
			skip("it has no whole row with data")
		case doubt != "":
			skip("%s; give its job, as in %s:nodes=N,ranks_per_node=N", doubt, filepath.Base(r.path))
		case job.Ranks == 1:
			skip("one GPU alone sends nothing")
		default:
			if ops := r.operationsOf(run, job.Ranks); len(ops) > 1 {
				skip("it may be of %s; name its operation, as in %s:op=%s", strings.Join(ops, " or "), filepath.Base(r.path), ops[0])
			} else if !nccllog.IsSimulated(ops[0]) {
				skip("no workload stands for %s on GPUs", ops[0])
			} else {
				r.addNCCLRun(run, job, ops[0])
			}
		}
	}
}

// jobOnGPUs takes the job from the log, and from the user if the log cannot give it.
func (r *reader) jobOnGPUs(run *nccllog.Run) (job nccllog.Job, doubt string) {
	job, doubt = run.Job()
	perNode, _ := sim.ParseCount(r.given["job.ranks_per_node"])
	ranks := r.givenRanks()
	if doubt == "" || ranks == 0 || perNode == 0 {
		return job, doubt
	} else if !run.Fits(ranks) {
		return job, fmt.Sprintf("its rows are not those of %d ranks", ranks)
	}
	return nccllog.Job{Ranks: ranks, PerNode: min(perNode, ranks), Groups: 1, Busy: perNode}, ""
}

// operationsOf lets the user, and then the file's name, choose among those that the log allows.
func (r *reader) operationsOf(run *nccllog.Run, ranks int) []string {
	ops := run.Operations(ranks)
	for _, name := range []string{r.given["workload.op"], r.given["workload.kind"], filepath.Base(r.path)} {
		if op := nccllog.Named(name); slices.Contains(ops, op) {
			return []string{op}
		}
	}
	return ops
}

func (r *reader) addNCCLRun(run *nccllog.Run, job nccllog.Job, op string) {
	overrides := append(jobOf(job.Ranks, job.PerNode), onGPUs, "workload.kind=collective", "workload.op="+op)
	if op == nccllog.Sendrecv {
		overrides = append(jobOf(job.Ranks, job.PerNode), onGPUs, "workload.kind=sendrecv")
	}
	series, source := "NCCL "+op, &gpuRun{Job: job}
	if len(run.Devices) > 0 {
		source.name = run.Devices[0].Name
	}
	// NCCL_ALGO and NCCL_PROTO do not reach sends and receives.
	if algorithms := gpu.Op(op).Algorithms(); op != nccllog.Sendrecv && algorithms != nil {
		for _, forced := range []struct {
			key, logged string
			choices     []string
		}{{"workload.algorithm", run.Algorithm, algorithms}, {"workload.protocol", run.Protocol, gpu.Protocols()}} {
			if value := strings.ToLower(cmp.Or(r.given[forced.key], forced.logged)); slices.Contains(forced.choices, value) {
				overrides, series = append(overrides, forced.key+"="+value), series+" "+value
			} else if value != "" && value != "auto" {
				r.note("%s was limited to %s, which is not simulated, so NCCL's rule chooses", op, excerpt.Quote(value))
			}
		}
	}
	if series += fmt.Sprintf(", %d GPUs", job.Ranks); job.Ranks > job.PerNode {
		series += fmt.Sprintf(" on %d nodes", (job.Ranks+job.PerNode-1)/job.PerNode)
	}
	for _, line := range run.Broken {
		r.skipLine(line, "it is not a whole row of its table")
	}
	if !run.Ended {
		r.note("the run at line %d was cut off, and its whole rows are used", run.Line+1)
	}
	if job.Groups > 1 {
		r.note("%d communicators ran at once, and one of them is simulated alone", job.Groups)
	}
	shortest := shortestUsable(run)
	for _, row := range run.Rows {
		if row.Block > 0 && row.Seconds < shortest {
			r.note("one thread drove %d GPUs, which puts a floor under the times, so only calls of %.0f us or more are used; run with -g 1 and a process for each GPU to fit latencies", run.PerThread, 1e6*shortest)
		} else if row.Block > 0 { // an empty collective does nothing
			r.add(Measurement{
				Origin: r.origin(row.Line), Series: series, Label: sim.Bytes(row.Size).String(), Metrics: []string{"time_s"}, Value: row.Seconds,
				Overrides: append(slices.Clone(overrides), fmt.Sprint("workload.size=", row.Block)), gpu: source,
			})
		}
	}
}

// shortestUsable returns the time below which a call mostly waits for its thread to launch it on one GPU after another.
func shortestUsable(run *nccllog.Run) float64 {
	const perLaunch, short, wellAbove = 5e-6, 1024, 3
	if run.PerThread <= 1 {
		return 0
	}
	var times []float64
	for _, row := range run.Rows {
		if row.Block > 0 && row.Size <= short {
			times = append(times, row.Seconds)
		}
	}
	if times == nil {
		return wellAbove * perLaunch * float64(run.PerThread)
	}
	return wellAbove * median(times)
}

// keepBestRuns leaves the fastest of the rows of nccl-tests that measure the same, since other jobs can only slow a run.
func (d *Data) keepBestRuns() {
	var kept []Measurement
	placeOf := map[string]int{}
	for _, m := range d.Measurements {
		if m.gpu == nil {
			kept = append(kept, m)
			continue
		}
		key := fmt.Sprint(m.gpu.Groups, byKey(m.Overrides))
		if place, seen := placeOf[key]; !seen {
			placeOf[key], kept = len(kept), append(kept, m)
		} else if m.Value < kept[place].Value {
			kept[place] = m
		}
	}
	if slower := len(d.Measurements) - len(kept); slower > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("the best run of each case of nccl-tests counts, which leaves out %d of the rows", slower))
	}
	d.Measurements = kept
}
