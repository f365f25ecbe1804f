// Package together runs a scenario's job beside others on one machine, and each of them alone, to find how much they slow each other.
package together

import (
	"context"
	"fmt"
	"slices"

	"hpcsim/internal/base/panics"
	"hpcsim/internal/record"
	"hpcsim/machine"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Key is the list of tables that describes the other jobs.
const Key = "other_job"

type job struct {
	name, kind string
	workload   workloads.Workload
	platform   *platform.Platform
	keys       *settings.Table
}

// Jobs are the other jobs of a scenario.
type Jobs []job

// Read reads and places every [[other_job]]. The platform is nil if the scenario has a problem already.
func Read(root *settings.Table, p *platform.Platform, kinds []workloads.Kind) (jobs Jobs) {
	tables := root.List(Key)
	if tables == nil {
		return nil
	}
	kinds = append(slices.DeleteFunc(slices.Clone(kinds), func(k workloads.Kind) bool { return k.UsesDPUs }), Background())
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	var placed []*platform.Platform
	if p != nil && !p.HasNetwork() {
		tables[0].Reject("nodes", "needs a machine with a network", "remove the other jobs")
	} else if p != nil {
		placed = []*platform.Platform{p}
	}
	for i, keys := range tables {
		j := job{name: fmt.Sprint("other job ", i+1), keys: keys.Table("workload")}
		j.kind = settings.Choice("kind", "what this job runs", names...).Default(backgroundName).Read(j.keys)
		kind := kinds[slices.Index(names, j.kind)]
		if written, _ := j.keys.Peek("kind"); j.kind == backgroundName && j.keys.Given("kind") && written.String() != backgroundName {
			j.keys.Skip() // the kind may be wrong, and its keys with it
		}
		wants := kind.Wants(j.keys)
		j.workload, j.platform = kind.Read(j.keys), wants.ReadOther(root, keys, placed)
		if j.platform != nil {
			placed = append(placed, j.platform)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// Around returns a workload that runs beside the jobs, or the workload itself if there are none.
func (jobs Jobs) Around(kind string, w workloads.Workload) workloads.Workload {
	if jobs == nil {
		return w
	}
	return jobMix(append(Jobs{{kind: kind, workload: w}}, jobs...))
}

// A jobMix is the scenario's own job and then the others.
type jobMix Jobs

func (mix jobMix) on(p *platform.Platform) jobMix {
	mix = slices.Clone(mix)
	mix[0].platform = p
	return mix
}

func (mix jobMix) Check(keys *settings.Table, p *platform.Platform) {
	mix[0].workload.Check(keys, p)
	for _, j := range mix[1:] {
		j.workload.Check(j.keys, j.platform)
	}
}

func (mix jobMix) Memory(p *platform.Platform) (total sim.Bytes) {
	for _, j := range mix.on(p) {
		total += workloads.MemoryOf(j.workload, j.platform)
	}
	return total
}

func (mix jobMix) PacketHops(p *platform.Platform) (total float64) {
	for _, j := range mix.on(p) {
		total += PacketHopsOf(j.workload, j.platform)
	}
	return total
}

type packetHopEstimator interface {
	PacketHops(p *platform.Platform) float64
}

// PacketHopsOf estimates the packet model's work for a checked workload. It is 0 under another model, or if the workload does not say.
func PacketHopsOf(w workloads.Workload, p *platform.Platform) float64 {
	if estimator, ok := w.(packetHopEstimator); ok && p.Spec.Model == machine.PacketModel {
		return estimator.PacketHops(p)
	}
	return 0
}

// StartsProgram reports whether a workload, or one of the jobs beside it, runs a user's program.
func StartsProgram(w workloads.Workload) bool {
	if mix, ok := w.(jobMix); ok {
		return slices.ContainsFunc(mix, func(j job) bool { return StartsProgram(j.workload) })
	}
	_, starts := w.(interface{ StartsProgram() })
	return starts
}

// Unfelt returns the keys that none of the jobs can feel.
func (mix jobMix) Unfelt() []string {
	keys := slices.Clone(UnfeltBy(mix[0].workload))
	for _, j := range mix[1:] {
		// Background traffic feels what flows do: the network alone.
		if theirs := UnfeltBy(j.workload); j.kind != backgroundName {
			keys = slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(theirs, key) })
		}
	}
	return keys
}

type unfeltLister interface{ Unfelt() []string }

// UnfeltBy returns the keys outside [workload] that a checked workload says it cannot feel. One that ends in a dot is a whole table.
func UnfeltBy(w workloads.Workload) []string {
	if lister, ok := w.(unfeltLister); ok {
		return lister.Unfelt()
	}
	return nil
}

func (j job) run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	result, err := j.workload.Run(ctx, p)
	if err != nil && j.name != "" {
		err = fmt.Errorf("%s: %w", j.name, err)
	}
	return result, err
}

// Run runs the jobs alone first. That also finds a deadlock, beside which background traffic would never end.
func (mix jobMix) Run(ctx context.Context, p *platform.Platform) (*workloads.Result, error) {
	mix = mix.on(p)
	alone, shared := make([]*workloads.Result, len(mix)), make([]*workloads.Result, len(mix))
	var platforms []*platform.Platform
	var names []string
	for i, j := range mix {
		platforms, names = append(platforms, j.platform), append(names, j.name)
		if j.kind != backgroundName {
			var err error
			if alone[i], err = j.run(record.Without(ctx), j.platform); err != nil {
				return nil, err
			}
		}
	}
	engine, placed := platform.Together(platforms, names)
	for i := 1; i < len(mix); i++ {
		engine.Join(func() (err error) {
			defer panics.OutsideRanks(&err) // here, since the line is lost where the job's coroutine ends
			shared[i], err = mix[i].run(record.Without(ctx), placed[i])
			return err
		})
	}
	var err error
	if shared[0], err = mix[0].run(ctx, placed[0]); err != nil {
		return nil, err
	} else if slices.Contains(shared, nil) {
		return nil, fmt.Errorf("the workload %s never ran the machine, so no other job could run beside it", mix[0].kind)
	}
	return mix.describe(alone, shared), nil
}

type jobResult struct {
	Kind     string             `json:"kind"`
	Nodes    int                `json:"nodes"`
	Slowdown float64            `json:"slowdown,omitempty"`
	Alone    float64            `json:"alone_s,omitempty"`
	Metrics  map[string]float64 `json:"metrics"`
}

func slowdown(alone, shared *workloads.Result) float64 {
	if alone.Seconds() == 0 {
		return 1
	}
	return shared.Seconds() / alone.Seconds()
}

func (mix jobMix) describe(alone, shared []*workloads.Result) *workloads.Result {
	const busiest = "busiest_resource"
	result := shared[0]
	m := result.Metrics
	m["alone_s"], m["slowdown"] = alone[0].Seconds(), slowdown(alone[0], result)
	var others []jobResult
	for i, j := range mix {
		// The load of a resource is that of all the jobs over all their time, so it says nothing of one.
		delete(shared[i].Metrics, busiest+"_share")
		delete(shared[i].Details, busiest)
		if i == 0 {
			continue
		}
		other := jobResult{Kind: j.kind, Nodes: len(j.platform.Job.Nodes()), Metrics: shared[i].Metrics}
		if alone[i] != nil {
			other.Slowdown, other.Alone = slowdown(alone[i], shared[i]), alone[i].Seconds()
			m[fmt.Sprintf("%s_%d_slowdown", Key, i)], m["other_jobs_slowdown"] = other.Slowdown, max(m["other_jobs_slowdown"], other.Slowdown)
			if shared[i].Seconds() < result.Seconds()/2 {
				result.Notes = append(result.Notes, j.name+" ends before half of this one's time, and so can slow only its beginning")
			}
		}
		if j.kind == backgroundName {
			for _, note := range shared[i].Notes {
				result.Notes = append(result.Notes, j.name+" "+note)
			}
		}
		others = append(others, other)
	}
	workloads.SetDetail(result, "other_jobs", others)
	result.NameLimit("other jobs", "other jobs")
	if workloads.Tied(alone[0].Seconds(), result.Seconds()) {
		class, _ := workloads.Detail[string](alone[0], "limit_class")
		name, _ := workloads.Detail[string](alone[0], "limit")
		result.NameLimit(class, name)
		if alone[0].Metrics[busiest+"_share"] > 0 {
			m[busiest+"_share"] = alone[0].Metrics[busiest+"_share"]
		}
	}
	return result
}
