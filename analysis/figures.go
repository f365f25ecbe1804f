package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/chart"
	"hpcsim/workloads"
)

// Past these counts, a figure could not be read.
const (
	maxBars  = 24
	maxSides = 120
)

func timeAxis(label string, longestSeconds float64) chart.Axis {
	u := unitFor(unitsBySuffix["s"], longestSeconds)
	return chart.Axis{Label: label + " (" + u.name + ")", Unit: u.size}
}

// sweepFigures compare the settings.
func sweepFigures(all []*setting, comparisons []comparison) (figures []chart.Figure) {
	if len(all) < 2 {
		return phaseFigure(all, nil, "")
	} else if allAtLoad(all) {
		return loadFigures(all)
	}
	var inTable []*setting
	ranked, keys := 0, varyingKeys(runsOf(all))
	if len(comparisons) > maxFindings && isRanked(comparisons) {
		comparisons = []comparison{widest(comparisons)}
	}
	for _, c := range comparisons {
		if inTable = append(inTable, c.settings...); len(c.settings) > 1 {
			ranked++
			title := strings.TrimSuffix("The settings, fastest first: "+c.label, ": ")
			figures = append(figures, barFigure(strings.TrimSuffix(fmt.Sprint("ranking-", ranked), "-1"), title, c.settings, c.varying))
		}
	}
	if ranked == 0 {
		figures = append(figures, barFigure("ranking", "The time of each setting; they differ in size or in work", slices.SortedStableFunc(slices.Values(all), settingsByTime), keys))
	}
	if len(comparisons) == 1 {
		figures = append(figures, phaseFigure(inTable, comparisons[0].varying, comparisons[0].label)...)
	} else {
		figures = append(figures, phaseFigure(inTable, keys, "")...)
	}
	sides := sidesOf(all, keys)
	for _, side := range sides[:min(len(sides), 3)] {
		if side.numbers != nil && (len(side.Labels) > 2 || slices.Contains(resourceKeys, side.key)) {
			figures = append(figures, curveFigure(all, side, keys))
		}
	}
	if len(sides) > 1 && len(all) > max(len(sides[0].Labels), len(sides[1].Labels)) {
		figures = append(figures, heatFigure(all, sides[0], sides[1], len(sides) > 2))
	}
	return figures
}

// fewOf keeps the first settings and the last few.
func fewOf(all []*setting) (few []*setting, caption string) {
	const last = 4
	if len(all) <= maxBars {
		return all, ""
	}
	return slices.Concat(all[:maxBars-last], all[len(all)-last:]), fmt.Sprintf("The first %d and the last %d of %s.", maxBars-last, last, Count(len(all), "setting"))
}

// barLabels gives only the values where their keys would make a label too long to be drawn whole. The caption then names the keys.
func barLabels(settings []*setting, keys []string) (labels []string, caption string) {
	const longest = 44
	for _, s := range settings {
		labels = append(labels, s.describe(keys))
	}
	if len(keys) < 3 || !slices.ContainsFunc(labels, func(label string) bool { return len(label) > longest }) {
		return labels, ""
	}
	for i, s := range settings {
		var values []string
		for _, key := range keys {
			values = append(values, s.Param(key))
		}
		labels[i] = strings.Join(values, ", ")
	}
	return labels, " A label gives, in this order: " + strings.Join(keys, ", ") + "."
}

func barFigure(name, title string, sorted []*setting, keys []string) chart.Figure {
	few, caption := fewOf(sorted)
	labels, legend := barLabels(few, keys)
	caption += legend
	var bars []chart.Bar
	for i, s := range few {
		bars = append(bars, chart.Bar{Label: labels[i], Parts: []float64{s.Seconds()}, Margin: s.spreads["time_s"].Margin, Note: Quantity("time_s", s.Seconds())})
	}
	if slices.ContainsFunc(bars, func(b chart.Bar) bool { return b.Margin > 0 }) {
		caption += " Whiskers are 95% confidence intervals of the mean over the seeds."
	}
	return chart.Figure{Name: name, Title: title, Caption: caption, Drawing: chart.Bars(bars, nil, timeAxis("simulated time", few[len(few)-1].Seconds()))}
}

func phaseFigure(all []*setting, keys []string, label string) []chart.Figure {
	few, caption := fewOf(all)
	var metrics, names []string
	for _, s := range few {
		for _, metric := range s.kind.Phases {
			if !slices.Contains(metrics, metric) && slices.ContainsFunc(few, func(s *setting) bool { return s.Metrics[metric] > 0 }) {
				metrics, names = append(metrics, metric), append(names, phaseName(metric))
			}
		}
	}
	if metrics == nil {
		return nil
	}
	var bars []chart.Bar
	labels, legend := barLabels(few, keys)
	caption += legend
	longest := 0.0
	for i, s := range few {
		bar := chart.Bar{Label: labels[i], Note: Quantity("time_s", s.Seconds())}
		for _, metric := range metrics {
			if bar.Parts = append(bar.Parts, 0); slices.Contains(s.kind.Phases, metric) {
				bar.Parts[len(bar.Parts)-1] = s.Metrics[metric]
			}
		}
		bars, longest = append(bars, bar), max(longest, s.Seconds())
	}
	return []chart.Figure{{Name: "phases", Title: strings.TrimSuffix("Time by phase: "+label, ": "), Caption: caption, Drawing: chart.Bars(bars, names, timeAxis("simulated time", longest))}}
}

// A side is a swept key with its values. If they are all numbers they are sorted.
type side struct {
	chart.Side
	key     string
	numbers []float64
	index   map[string]int
}

// resourceKeys give a job more processors, so that a speed-up has a meaning.
var resourceKeys = []string{"job.nodes", "job.ranks", "workload.dpus", "workload.tasklets"}

// sidesOf returns the keys with the most values first. Of keys that move together it keeps one.
func sidesOf(all []*setting, keys []string) (sides []side) {
	for _, key := range keys {
		s := side{Side: chart.Side{Name: workloads.Param{Key: key}.Name()}, key: key, index: map[string]int{}}
		numbers, numeric := map[string]float64{}, true
		for _, one := range all {
			if _, seen := numbers[one.Param(key)]; !seen {
				number, ok := numberOf(one.Param(key))
				numbers[one.Param(key)], numeric, s.Labels = number, numeric && ok, append(s.Labels, one.Param(key))
			}
		}
		if numeric {
			slices.SortStableFunc(s.Labels, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
		}
		for i, label := range s.Labels {
			if s.index[label] = i; numeric {
				s.numbers = append(s.numbers, numbers[label])
			}
		}
		if !slices.ContainsFunc(sides, func(other side) bool { return moveTogether(all, other.key, key) }) {
			sides = append(sides, s)
		}
	}
	slices.SortStableFunc(sides, func(a, b side) int { return len(b.Labels) - len(a.Labels) })
	return sides
}

// moveTogether reports whether the value of one key fixes that of another.
func moveTogether(all []*setting, key, other string) bool {
	partner := map[string]string{}
	for _, s := range all {
		if value, seen := partner[s.Param(key)]; seen && value != s.Param(other) {
			return false
		}
		partner[s.Param(key)] = s.Param(other)
	}
	return true
}

func (s *setting) work() float64 {
	for _, metric := range s.kind.Work {
		if s.Metrics[metric] > 0 {
			return s.Metrics[metric]
		}
	}
	return 1
}

// fewCurves keeps as many as can be told apart.
func fewCurves(all []group) (few []group, caption string) {
	if len(all) <= chart.MaxSeries {
		return all, ""
	}
	for i := range chart.MaxSeries {
		few = append(few, all[i*(len(all)-1)/(chart.MaxSeries-1)])
	}
	return few, fmt.Sprintf("%d of %d curves, evenly chosen. ", chart.MaxSeries, len(all))
}

func curveFigure(all []*setting, x side, keys []string) chart.Figure {
	others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return moveTogether(all, x.key, key) })
	series, caption := fewCurves(groupSettings(all, func(key string) bool { return slices.Contains(others, key) }))
	figure := chart.Figure{Name: "scaling-" + fileName(x.key), Title: "Time against " + x.Name, Caption: caption}
	axis := timeAxis("simulated time", slices.MaxFunc(all, settingsByTime).Seconds())
	time, speedUp, efficiency := chart.Panel{Label: axis.Label}, chart.Panel{Label: "speed-up"}, chart.Panel{Label: "efficiency (%)"}
	var names []string
	for _, g := range series {
		gaps := slices.Repeat([]float64{math.NaN()}, len(x.Labels))
		times, speeds, shares := slices.Clone(gaps), slices.Clone(gaps), gaps
		at := func(s *setting) int { return x.index[s.Param(x.key)] }
		base := slices.MinFunc(g.settings, func(a, b *setting) int {
			return cmp.Or(cmp.Compare(math.Ceil(min(b.Seconds(), 1)), math.Ceil(min(a.Seconds(), 1))), at(a)-at(b))
		}) // the first that took any time
		for _, s := range g.settings {
			times[at(s)], speeds[at(s)] = s.Seconds()/axis.Unit, s.work()/base.work()*base.Seconds()/s.Seconds()
			shares[at(s)] = 100 * speeds[at(s)] * x.numbers[at(base)] / x.numbers[at(s)]
		}
		names, time.Curves, speedUp.Curves, efficiency.Curves = append(names, base.describe(others)), append(time.Curves, times), append(speedUp.Curves, speeds), append(efficiency.Curves, shares)
	}
	panels := []chart.Panel{time}
	if slices.Contains(resourceKeys, x.key) {
		for _, number := range x.numbers {
			speedUp.Ideal, efficiency.Ideal = append(speedUp.Ideal, number/x.numbers[0]), append(efficiency.Ideal, 100)
		}
		panels, figure.Title = append(panels, speedUp, efficiency), "Scaling with "+x.Name
		figure.Caption += "Speed-up is work done in a second, against the first point of each curve, so it holds whether or not the work grows with the job. Dashes are the ideal."
	}
	figure.Drawing = chart.Lines(x.Side, x.numbers, names, panels...)
	return figure
}

func fileName(key string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(key))
}

func heatFigure(all []*setting, across, down side, hasOthers bool) chart.Figure {
	if across.numbers == nil && len(across.Labels) <= maxBars { // words are easier to read in rows
		across, down = down, across
	}
	figure := chart.Figure{Name: "heat-map", Title: fmt.Sprintf("Time by %s and %s", down.Name, across.Name), Caption: "Lighter is faster, and the fastest is outlined."}
	if hasOthers || len(across.Labels) > maxSides || len(down.Labels) > maxSides {
		figure.Caption += " A cell has the best of the settings that fall in it."
	}
	thin := func(s side) (thinned chart.Side, each int) {
		thinned.Name, each = s.Name, (len(s.Labels)-1)/maxSides+1
		for i := 0; i < len(s.Labels); i += each {
			thinned.Labels = append(thinned.Labels, s.Labels[i])
		}
		return thinned, each
	}
	columns, inColumn := thin(across)
	rows, inRow := thin(down)
	values := make([][]float64, len(rows.Labels))
	for row := range values {
		values[row] = slices.Repeat([]float64{math.Inf(1)}, len(columns.Labels))
	}
	for _, s := range all {
		cell := &values[down.index[s.Param(down.key)]/inRow][across.index[s.Param(across.key)]/inColumn]
		*cell = min(*cell, s.Seconds())
	}
	figure.Drawing = chart.Heat(columns, rows, values, func(v float64) string { return Quantity("time_s", v) })
	return figure
}
