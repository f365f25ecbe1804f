package timeseries

import (
	"hpcsim/machine/pim"
	"hpcsim/workloads"
	"hpcsim/workloads/prim/internal/harness"
)

// OnDPUs runs the kernel, whose arguments have been sent. It returns each tasklet's match, and the best of them.
func (p *Search) OnDPUs(s *harness.Session, l Layout) (found []Match, best Match) {
	query := append(p.query[:len(p.query):len(p.query)], make([]int32, l.reach-len(p.query))...)
	s.Push(pim.ToDPU, pim.MRAMHeap, 0, 4*l.reach, func(int) pim.Buffer { return pim.Slice(query) })
	for i, fill := range []func(first int, into []int32){p.fillValues, p.fillMeans, p.fillDeviations} {
		s.Push(pim.ToDPU, pim.MRAMHeap, l.array(i), 4*l.stored(), func(dpu int) pim.Buffer {
			return pim.Generated(l.stored(), func(first int, into []int32) { fill(dpu*l.Slice+first, into) })
		})
	}
	s.Launch()
	records := harness.Gather[int32](s, harness.ResultsSymbol, 0, resultWords*s.Tasklets)
	found, best = make([]Match, s.DPUs*s.Tasklets), NoMatch
	for i := range found {
		if found[i] = NoMatch; records[resultWords*i] != NoMatch.Distance {
			found[i] = Match{records[resultWords*i], i/s.Tasklets*l.Slice + int(records[resultWords*i+1])}
		}
		best = best.Better(found[i])
	}
	s.Host.Compute(len(found))
	return found, best
}

func (ts *Problem) run(s *harness.Session) harness.Outcome {
	l := ts.Layout()
	p := ts.NewSearch(l)
	for _, dpu := range s.Set.DPUs() {
		s.Host.Must(dpu.CopyTo(harness.ArgumentsSymbol, 0, harness.ArgumentBuffer(p.Arguments(s.DPUs*l.Slice, l.Slice)...)))
	}
	found, best := p.OnDPUs(s, l)
	harness.ExpectAll(s, "the tasklets' best matches", found, harness.InSlicesOf(s.Tasklets), func(i int) Match {
		first, end := l.windowsOf(i%s.Tasklets, s.Tasklets, p.variant)
		return p.Reference(s.Ctx, i/s.Tasklets*l.Slice+first, end-first)
	})
	overlooked, answer := p.bestOverlooked(s, l), ts.Series.Exact.AnswerFor(p, best).Better(ts.Series.Exact.ExamineOnHost(s))
	return harness.Outcome{
		Check: "every tasklet's least distance and its position equal the host's", Padded: s.DPUs * l.Slice, HostOperations: p.Windows * len(p.query),
		Describe: func(r *workloads.Result) { ts.DescribeMatch(r, p, answer, overlooked) },
	}
}

// bestOverlooked searches the windows that the original leaves out.
func (p *Search) bestOverlooked(s *harness.Session, l Layout) Match {
	best := NoMatch
	if p.variant == original {
		matches := make([]Match, s.DPUs)
		s.Each(s.DPUs, func(dpu int) { matches[dpu] = p.Reference(s.Ctx, (dpu+1)*l.Slice-l.reach, l.reach) })
		for _, m := range matches {
			best = best.Better(m)
		}
	}
	return best
}
