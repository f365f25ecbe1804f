package validate

import (
	"math"
	"slices"
)

// A Group is measurements that are judged together.
type Group struct {
	Name, Title string
	// Target says what met asks of the rows that no constant was fitted to. It is empty if there is none.
	Target string
	met    func(Summary) bool
}

// Groups returns every group.
func Groups() []Group {
	return []Group{
		{"dpu-kernels", "UPMEM kernel time, of built-in kernels and mostly of GEMV and VA", "mean under 4%", func(s Summary) bool { return s.Mean < 0.04 }},
		{guideGroup, "UPMEM kernel time, of kernels in Go that are written as the guide teaches", "mean under 12% for every benchmark", everyBenchmarkIsWithin(0.12)},
		{"dpu-transfers", "UPMEM transfers, on servers that they were not fitted to", "", nil},
		{"aries-p2p", "Aries latency and bandwidth", "median under 10%", func(s Summary) bool { return s.Median < 0.10 }},
		{"summit-collectives", "Summit collectives, by forced algorithms and Open MPI's own choice", "median under 15%; 85% within 1.5×; a good algorithm picked in 90%",
			func(s Summary) bool { return near(0.15, 0.85)(s) && 10*s.GoodChoices >= 9*s.Contests }},
		{"isambard-collectives", "Isambard collectives", "median under 20%; 80% within 1.5×", near(0.20, 0.80)},
		{"archer2-collectives", "ARCHER2 collectives, by three builds of Cray MPICH", "median under 25%; 80% within 1.5×", near(0.25, 0.80)},
		{"athena-collectives", "Athena collectives", "median under 25%; 80% within 1.5×", near(0.25, 0.80)},
		{"sendrecv", "Rings of Sendrecv on full nodes", "", nil},
		{"aries-collectives", "ARCHER collectives on up to 16 nodes", "median under 30%; 90% within 2×", func(s Summary) bool { return s.Median < 0.30 && s.WithinTwo >= 0.9 }},
		{"archer-shared", "ARCHER's large jobs, which shared the network with others", "", nil},
		{"aries-trends", "Theta collectives, whose ranks a node are not known", "", nil},
		{"nccl-allreduce", "NCCL's allreduce on Alps, Polaris and Perlmutter", "median under 15%; 85% within 1.5×", near(0.15, 0.85)},
		{"nccl-others", "NCCL's allgather and alltoall on Polaris, and sends within a node of Perlmutter", "median under 25%", func(s Summary) bool { return s.Median < 0.25 }},
		{"h100-nccl", "NCCL on ten nodes of H100, from 32 MiB up, on a network that is not known", "", nil},
		{"blue-gene", "Blue Gene/Q network", "", nil},
		{"mira-io", "Mira I/O bandwidth, without TAPIOCA", "all within 15% of the band", func(s Summary) bool { return s.Worst <= 0.15 }},
		{"cori-io", "Cori I/O bandwidth, without TAPIOCA", "all within 1.5× of the band", func(s Summary) bool { return s.WorstFactor <= 1.5 }},
		{"mira-hdf5", "Mira I/O bandwidth through HDF5, whose own work and exact calls are left out", "", nil},
		{"tapioca-gain", "TAPIOCA's best gain over MPI-IO, from an abstract that gives no settings: a comparison in kind only", "", nil},
	}
}

func near(median, withinOneAndHalf float64) func(Summary) bool {
	return func(s Summary) bool { return s.Median < median && s.WithinOneAndHalf >= withinOneAndHalf }
}

// A Summary is the errors of a group's rows that no constant was fitted to, without their signs.
type Summary struct {
	Group
	HeldOut, Fitted                  int
	Mean, Median, Worst, WorstFactor float64
	WithinOneAndHalf, WithinTwo      float64
	// Contests are the cases that were measured by several algorithms. See [judgeContests].
	Contests, GoodChoices int
	Benchmarks            []BenchmarkError
}

// Verdict returns "met", "MISSED", or "" if there is no target or no row to judge.
func (s Summary) Verdict() string {
	switch {
	case s.met == nil || s.HeldOut == 0:
		return ""
	case s.met(s):
		return "met"
	}
	return "MISSED"
}

func (r *Report) in(g Group) []Comparison {
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Group != g.Name })
}

// Summaries returns one for each group that has rows.
func (r *Report) Summaries() (all []Summary) {
	for _, g := range Groups() {
		s, comparisons := Summary{Group: g}, r.in(g)
		s.Benchmarks = errorsByBenchmark(comparisons)
		var errors []float64
		for _, c := range comparisons {
			if c.Problem == "" && c.Fitted {
				s.Fitted++
			} else if c.Problem == "" {
				errors, s.WorstFactor = append(errors, math.Abs(c.Error())), max(s.WorstFactor, c.Factor())
				if s.Mean += math.Abs(c.Error()); c.Factor() <= 2 {
					s.WithinTwo++
				}
				if c.Factor() <= 1.5 {
					s.WithinOneAndHalf++
				}
			}
		}
		if s.HeldOut = len(errors); s.HeldOut > 0 {
			slices.Sort(errors)
			n := float64(s.HeldOut)
			s.WithinOneAndHalf /= n
			s.Contests, s.GoodChoices = judgeContests(comparisons, r.unrunContests)
			s.Mean, s.WithinTwo, s.Worst, s.Median = s.Mean/n, s.WithinTwo/n, errors[s.HeldOut-1], (errors[s.HeldOut/2]+errors[(s.HeldOut-1)/2])/2
		}
		if len(comparisons) > 0 {
			all = append(all, s)
		}
	}
	return all
}
