package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hpcsim/internal/chart"
	"hpcsim/workloads"
)

const loadKey = "workload.load"

// isAtLoad reports whether traffic was offered for a set duration, so that the run's time says nothing of the machine.
func (s *setting) isAtLoad() bool { return s.Metrics["offered_load"] > 0 }

func (s *setting) isSaturated() bool {
	state, _ := workloads.Detail[string](s.Result, "state")
	return state == "saturated"
}

func allAtLoad(all []*setting) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(s *setting) bool { return !s.isAtLoad() })
}

func byMetric(name string) func(a, b *setting) int {
	return func(a, b *setting) int { return cmp.Compare(a.Metrics[name], b.Metrics[name]) }
}

// loadCurves groups the settings that differ only in their load, and returns the keys that tell the groups apart.
func loadCurves(all []*setting) (curves []group, keys []string) {
	keys = varyingKeys(runsOf(all))
	if slices.Contains(keys, loadKey) {
		keys = slices.DeleteFunc(keys, func(key string) bool { return moveTogether(all, loadKey, key) })
	}
	curves = groupSettings(all, func(key string) bool { return slices.Contains(keys, key) })
	for _, curve := range curves {
		slices.SortStableFunc(curve.settings, byMetric("offered_load"))
	}
	return curves, keys
}

// loadFindings say of each curve what its latency is, and where it saturates.
func loadFindings(all []*setting) (lines []string) {
	curves, keys := loadCurves(all)
	for _, curve := range curves[:min(len(curves), chart.MaxSeries)] {
		lightest, opening := curve.settings[0], "At"
		if len(curves) > 1 {
			opening = "For “" + lightest.describe(keys) + "”, at"
		}
		lines = append(lines, fmt.Sprintf("%s a load of %g the mean latency is %s. %s", opening, lightest.Metrics["offered_load"],
			Quantity("mean_latency_s", lightest.Metrics["mean_latency_s"]), saturationText(curve.settings)))
	}
	if more := len(curves) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("The table has %s.", Count(more, "more setting")))
	}
	return lines
}

func saturationText(rising []*setting) string {
	load := func(i int) float64 { return rising[i].Metrics["offered_load"] }
	most := slices.MaxFunc(rising, byMetric("accepted_load")).Metrics["accepted_load"]
	switch first := slices.IndexFunc(rising, (*setting).isSaturated); first {
	case -1:
		return fmt.Sprintf("The network is not saturated at %g.", load(len(rising)-1))
	case 0:
		return fmt.Sprintf("The network is saturated there, and accepts at most %.3g.", most)
	default:
		return fmt.Sprintf("The network saturates between %g and %g, and accepts at most %.3g.", load(first-1), load(first), most)
	}
}

// loadFigures draw latency and accepted load against the offered load, or the latencies as bars if that is not swept.
func loadFigures(all []*setting) []chart.Figure {
	if !workloads.Varies(runsOf(all), loadKey) {
		return []chart.Figure{latencyBars(all)}
	}
	x := sidesOf(all, []string{loadKey})[0]
	x.Name = "offered load"
	curves, keys := loadCurves(all)
	curves, caption := fewCurves(curves)
	var names []string
	for _, curve := range curves {
		names = append(names, curve.settings[0].describe(keys))
	}
	panel := func(metric, label string, unit float64) chart.Panel {
		p := chart.Panel{Label: label}
		for _, curve := range curves {
			values := slices.Repeat([]float64{math.NaN()}, len(x.Labels))
			for _, s := range curve.settings {
				values[x.index[s.Param(loadKey)]] = s.Metrics[metric] / unit
			}
			p.Curves = append(p.Curves, values)
		}
		return p
	}
	u := unitFor(unitsBySuffix["s"], slices.MaxFunc(all, byMetric("mean_latency_s")).Metrics["mean_latency_s"])
	mean, tail := panel("mean_latency_s", "mean latency ("+u.name+")", u.size), panel("p99_latency_s", "99th percentile ("+u.name+")", u.size)
	accepted := panel("accepted_load", "accepted load", 1)
	accepted.Ideal = x.numbers
	return []chart.Figure{{
		Name: "latency-load", Title: "Latency against offered load", Drawing: chart.Lines(x.Side, x.numbers, names, mean, tail),
		Caption: caption + "Latency includes the wait at the source. Past saturation it grows with the duration of the run.",
	}, {
		Name: "accepted-load", Title: "Accepted against offered load", Drawing: chart.Lines(x.Side, x.numbers, names, accepted),
		Caption: caption + "Loads are shares of a node's injection rate. A curve leaves the dashes where the network saturates.",
	}}
}

func latencyBars(all []*setting) chart.Figure {
	const metric = "mean_latency_s"
	few, caption := fewOf(slices.SortedStableFunc(slices.Values(all), byMetric(metric)))
	keys := varyingKeys(runsOf(all))
	var bars []chart.Bar
	for _, s := range few {
		bar := chart.Bar{Label: s.describe(keys), Parts: []float64{s.Metrics[metric]}, Margin: s.spreads[metric].Margin, Note: Quantity(metric, s.Metrics[metric])}
		if s.isSaturated() {
			bar.Note += ", saturated"
		}
		bars = append(bars, bar)
	}
	return chart.Figure{Name: "latency", Title: "Mean latency, lowest first", Caption: caption, Drawing: chart.Bars(bars, nil, timeAxis("mean latency", few[len(few)-1].Metrics[metric]))}
}
