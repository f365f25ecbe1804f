package skeleton

import (
	"cmp"
	"slices"

	"hpcsim/machine/mpi"
	"hpcsim/machine/platform"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// A compute is serial work, which every rank repeats, or parallel work, which they share.
type compute struct {
	time       sim.Time
	amount     amount // instead of a time
	efficiency float64
	parallel   bool
	imbalance  float64
	stream     string
	repeats    float64 // how often one call of its phase does the work

	// Check sets these. Times are in seconds, for doing the work once.
	mean, work float64
	loads      []float64 // by rank, with a mean of 1; nil without imbalance
	seconds    []float64 // by rank; nil if the time is given
	bound      string
	speed      float64
}

func readCompute(keys *settings.Table, whose string) *compute {
	w := &compute{time: settings.Duration("time", "time that "+whose).Read(keys), repeats: 1}
	w.amount.flops = settings.Number("flops", "floating-point operations, instead of `time`; machine.cpu says how long they take").Default(0).AtLeast(0).AtMost(1e30).Read(keys)
	w.amount.bytes = float64(settings.Size("bytes", "what the work reads and writes in memory, instead of `time`").Default(0).Read(keys))
	w.efficiency = settings.Number("efficiency", "the share of a core's peak that the operations reach").Default(1).AtLeast(1e-6).AtMost(1).Read(keys)
	switch counted := keys.FirstGiven("flops", "bytes"); {
	case keys.Given("time") && keys.Given(counted):
		keys.Reject(counted, "cannot be given with `time`", "give either a time, or flops and bytes")
	case !keys.Given("time") && !keys.Given(counted):
		keys.Reject("time", "is missing", `write a time with its unit, such as "40 ms", or give flops and bytes`)
	case !keys.Given("flops"):
		keys.Unused("without `flops`", "efficiency")
	}
	return w
}

func readSerial(keys *settings.Table) *compute {
	return readCompute(keys, "every rank computes, however many there are")
}

func readParallel(keys *settings.Table, name, what string) *compute {
	w := readCompute(keys, "each rank of the base job computes"+what+"; strong scaling divides it")
	w.imbalance = settings.Number("imbalance", "each rank's work is drawn once, within plus or minus this share, and the total is kept").Default(0).AtLeast(0).AtMost(1).Read(keys)
	w.parallel, w.stream = true, "load of phase "+name
	return w
}

func (w *compute) computing() *compute { return w }

func (w *compute) isCounted() bool { return w.amount != amount{} }

func (w *compute) check(keys *settings.Table, p *platform.Platform, j *job) {
	share, problem := 1.0, 1.0
	if w.parallel {
		share, problem = j.share(), float64(j.baseRanks)*j.problemSize()
	}
	w.mean, w.work, w.speed = w.time.Seconds()*share, w.time.Seconds()*problem, cmp.Or(p.MPI.ComputeSpeed, 1)
	if w.drawLoads(p); !w.isCounted() {
		return
	}
	forFlops, forBytes := roofline(p.Spec.CPU, []amount{w.times(problem)}, j.threads)
	if w.work = max(forFlops[0], forBytes[0]); w.work == 0 {
		keys.Unused("on a machine whose machine.cpu has no limits", "flops", "bytes")
	}
	w.applyRoofline(p, share, j.threads)
}

func (w *compute) times(factor float64) amount {
	return amount{flops: w.amount.flops * factor / w.efficiency, bytes: w.amount.bytes * factor}
}

func (w *compute) drawLoads(p *platform.Platform) {
	if w.imbalance == 0 {
		return
	}
	w.loads = make([]float64, p.Job.Ranks())
	total := 0.0
	for rank := range w.loads {
		w.loads[rank] = 1 + w.imbalance*(1-2*sim.NewStream(p.Seed, w.stream, rank).Float64())
		total += w.loads[rank]
	}
	for rank := range w.loads {
		w.loads[rank] *= float64(len(w.loads)) / total
	}
}

func (w *compute) loadOf(rank int) float64 {
	if w.loads == nil {
		return 1
	}
	return w.loads[rank]
}

// applyRoofline finds each rank's time, and what bounds that of the slowest.
func (w *compute) applyRoofline(p *platform.Platform, share float64, threads int) {
	ranksOn, longest := map[int][]int{}, 0.0
	for rank := range p.Job.Ranks() {
		ranksOn[p.Job.NodeOf(rank)] = append(ranksOn[p.Job.NodeOf(rank)], rank)
	}
	w.seconds = make([]float64, p.Job.Ranks())
	for _, node := range p.Job.Nodes() {
		var works []amount
		for _, rank := range ranksOn[node] {
			works = append(works, w.times(share*w.loadOf(rank)))
		}
		forFlops, forBytes := roofline(p.Spec.CPU, works, threads)
		for i, rank := range ranksOn[node] {
			if w.seconds[rank] = max(forFlops[i], forBytes[i]); w.seconds[rank] > longest {
				if longest, w.bound = w.seconds[rank], "flops"; forBytes[i] > forFlops[i] {
					w.bound = "memory bandwidth"
				}
			}
		}
	}
}

// heaviest returns the largest load of a rank, against the mean.
func (w *compute) heaviest() float64 {
	if w.loads == nil {
		return 1
	}
	return slices.Max(w.loads)
}

// longest returns the seconds of one call on the busiest rank.
func (w *compute) longest() float64 {
	if w.seconds != nil {
		return slices.Max(w.seconds) * w.repeats / w.speed
	}
	return w.mean * w.heaviest() * w.repeats / w.speed
}

func (w *compute) memory(p *platform.Platform, _ int) sim.Bytes { return workloads.MemoryOfJob(p, 0) }

func (w *compute) start(int) performance {
	return performance{run: func(c *mpi.Comm, _ int) { w.do(c, 1) }, describe: w.describe}
}

func (w *compute) describe(r *phaseReport) {
	if r.Bound = w.bound; w.loads != nil {
		r.HeaviestLoad = w.heaviest()
	}
}

// do computes some share of a rank's work.
func (w *compute) do(c *mpi.Comm, share float64) {
	seconds := w.mean * w.loadOf(c.Rank())
	if w.seconds != nil {
		seconds = w.seconds[c.Rank()]
	}
	c.Compute(sim.Seconds(seconds * share))
}
