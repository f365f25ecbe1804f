package assumptions

import (
	"cmp"
	"math"
	"slices"

	"hpcsim/analysis"
	"hpcsim/internal/base/private"
	"hpcsim/internal/base/ranking"
	"hpcsim/internal/study"
	"hpcsim/sim/settings"
)

// allPairsUpTo is the most settings of a comparison whose every pair is judged. Past it, each is paired with the fastest and with the next.
const allPairsUpTo = 64

// A world is a variation with its settings ranked, each found by its first run.
type world struct {
	variation
	standings map[int]ranking.Standing
	report    *Constant
}

// find returns how a setting stands, or false if any of its runs is missing.
func (w world) find(base ranking.Standing) (ranking.Standing, bool) {
	s, found := w.standings[base.Runs[0]]
	return s, found && slices.Equal(s.Runs, base.Runs)
}

func meanScore(s *analysis.Study, runs []int) (mean float64) {
	for _, run := range runs {
		mean += score(s.Outcomes[run])
	}
	return mean / float64(len(runs))
}

func (q *Inquiry) judge(base *analysis.Study, variations []variation) *Findings {
	f := &Findings{Format: format, Name: base.Name, Metric: "time_s", Constants: make([]Constant, len(q.constants)), Comparisons: []Comparison{}, Failures: base.Failures(), Notes: study.Caveats(base)}
	if slices.ContainsFunc(base.Outcomes, func(o analysis.Outcome) bool { return o.Result != nil && o.Metrics[latencyMetric] > 0 }) {
		f.Metric = latencyMetric
	}
	for i, c := range q.constants {
		if f.Constants[i] = (Constant{Key: c.key, Name: q.nameOf(c), Assumed: c.value, Source: c.source, Values: c.values, Reason: c.reason, Status: negligible}); len(c.values) == 0 {
			f.Constants[i].Status = notVaried
		}
	}
	var worlds []world
	rest := new(Constant)
	for _, v := range variations {
		w := world{v, map[int]ranking.Standing{}, rest}
		if v.constant != nil {
			w.report = &f.Constants[slices.Index(q.constants, v.constant)]
			w.report.add(v)
		}
		for _, s := range slices.Concat(private.Of(v.Study).Standings()...) {
			w.standings[s.Runs[0]] = s
		}
		worlds = append(worlds, w)
	}
	for _, standings := range private.Of(base).Standings() {
		f.Comparisons = append(f.Comparisons, judgeComparison(base, standings, worlds))
	}
	f.Rest = max(-rest.Least, rest.Most)
	slices.SortStableFunc(f.Constants, func(a, b Constant) int {
		return cmp.Or(cmp.Compare(a.Status, b.Status), b.upsets()-a.upsets(), cmp.Compare(b.Most-b.Least, a.Most-a.Least))
	})
	return f
}

func (c Constant) upsets() int { return c.Reverses + c.Ties + c.Splits }

func (c *Constant) add(v variation) {
	kept := Variation{Value: v.Value, Seconds: make([]*float64, len(v.Outcomes)), Refused: v.refused, Error: v.failed}
	for i, o := range v.Outcomes {
		if o.Result != nil {
			kept.Seconds[i] = new(score(o))
		}
	}
	c.Status, c.Variations = bears, append(c.Variations, kept)
}

func judgeComparison(base *analysis.Study, standings []ranking.Standing, worlds []world) Comparison {
	c := Comparison{Label: standings[0].Comparison}
	c.LeastSpread, c.MostSpread = spreads(standings, worlds)
	for i, s := range standings {
		c.Settings = append(c.Settings, judgeSetting(base, s, worlds))
		for j := range i {
			if len(standings) <= allPairsUpTo || j == 0 || j == i-1 {
				p := judgePair(standings[j], s, worlds)
				p.Faster, p.Slower = j, i
				c.Pairs = append(c.Pairs, p)
			}
		}
	}
	return c
}

// spreads looks only at the variations that have every setting.
func spreads(standings []ranking.Standing, worlds []world) (least, most float64) {
	all := []float64{ratioOf(standings[0], standings[len(standings)-1])}
	for _, w := range worlds {
		var times []float64
		for _, s := range standings {
			if there, found := w.find(s); found {
				times = append(times, there.Seconds)
			}
		}
		if len(times) == len(standings) {
			all = append(all, 1+relative(slices.Max(times), slices.Min(times)))
		}
	}
	return slices.Min(all), slices.Max(all)
}

func judgeSetting(base *analysis.Study, standing ranking.Standing, worlds []world) Setting {
	seconds, largest := meanScore(base, standing.Runs), threshold
	s := Setting{standing.Label, map[string]settings.Value{}, seconds, seconds, seconds, standing.Place, standing.Place, standing.Place, nil}
	for _, p := range base.Outcomes[standing.Runs[0]].Params {
		s.Params[p.Key] = p.Value
	}
	delete(s.Params, "seed")
	for _, w := range worlds {
		there, found := w.find(standing)
		if !found {
			continue
		}
		now := meanScore(w.Study, there.Runs)
		s.Least, s.Most, s.BestPlace, s.WorstPlace = min(s.Least, now), max(s.Most, now), min(s.BestPlace, there.Place), max(s.WorstPlace, there.Place)
		change := relative(now, seconds)
		if w.report.Least, w.report.Most = min(w.report.Least, change), max(w.report.Most, change); math.Abs(change) > largest {
			largest, s.MovedMost = math.Abs(change), &w.Cause
		}
	}
	return s
}

func ratioOf(faster, slower ranking.Standing) float64 {
	return 1 + relative(slower.Seconds, faster.Seconds)
}

// upsetOf returns what has become of an order or a tie, or "" if it stands.
func upsetOf(wasTie bool, faster, slower ranking.Standing) string {
	switch kept, turned := faster.Beats(slower), slower.Beats(faster); {
	case wasTie && (kept || turned):
		return splits
	case wasTie || kept:
		return ""
	case turned:
		return reverses
	}
	return narrows
}

func judgePair(faster, slower ranking.Standing, worlds []world) Pair {
	ratio, wasTie := ratioOf(faster, slower), !faster.Beats(slower)
	p := Pair{Verdict: holds, Ratio: ratio, Least: ratio, Most: ratio}
	if wasTie {
		p.Verdict = staysTied
	}
	// A pair counts once for a constant, by the worst that any of its values does.
	worst := map[*Constant]string{}
	for _, w := range worlds {
		a, foundA := w.find(faster)
		b, foundB := w.find(slower)
		if !foundA || !foundB {
			continue
		}
		p.Least, p.Most = min(p.Least, ratioOf(a, b)), max(p.Most, ratioOf(a, b))
		if upset := upsetOf(wasTie, a, b); upset != "" {
			if p.Upsets = append(p.Upsets, Upset{w.Cause, upset, ratioOf(a, b)}); p.Verdict != reverses {
				p.Verdict = upset
			}
			if worst[w.report] != reverses {
				worst[w.report] = upset
			}
		}
	}
	for c, upset := range worst {
		switch upset {
		case reverses:
			c.Reverses++
		case narrows:
			c.Ties++
		default:
			c.Splits++
		}
	}
	return p
}
