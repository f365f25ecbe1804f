package training

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim"
	"hpcsim/workloads"
)

// mostNamed keeps the lines of a large sweep short.
const mostNamed = 3

// explain says on what other layouts lose against the best, and what the other swept keys do to each layout.
func explain(runs []workloads.Run) []string {
	var layouts [][]workloads.Run // all from the fastest
	for _, run := range slices.SortedStableFunc(slices.Values(runs), func(a, b workloads.Run) int { return cmp.Compare(a.Seconds(), b.Seconds()) }) {
		if i := slices.IndexFunc(layouts, func(same []workloads.Run) bool { return layoutOf(same[0]) == layoutOf(run) }); i >= 0 {
			layouts[i] = append(layouts[i], run)
		} else {
			layouts = append(layouts, []workloads.Run{run})
		}
	}
	// As one line, so that both stand beside the finding.
	if line := strings.TrimSpace(compareLayouts(layouts) + " " + compareSettings(layouts)); line != "" {
		return []string{line}
	}
	return nil
}

func compareLayouts(layouts [][]workloads.Run) string {
	best := layouts[0][0]
	var leaders, losses []string
	for _, runs := range layouts {
		if workloads.Tied(best.Seconds(), runs[0].Seconds()) {
			leaders = append(leaders, layoutOf(runs[0]))
		} else {
			losses = append(losses, fmt.Sprintf("The layout %s %s.", layoutOf(runs[0]), loss(best, runs[0])))
		}
	}
	if losses == nil {
		return ""
	}
	slices.Sort(leaders)
	return fmt.Sprintf("The best layout of tensor × pipeline × data is %s. %s",
		strings.Join(leaders[:min(len(leaders), mostNamed)], ", or "), strings.Join(losses[:min(len(losses), mostNamed)], " "))
}

func compareSettings(layouts [][]workloads.Run) string {
	var effects []string
	unmoved := ""
	for _, runs := range layouts {
		if fastest, slowest := runs[0], runs[len(runs)-1]; !workloads.Tied(fastest.Seconds(), slowest.Seconds()) {
			effects = append(effects, fmt.Sprintf("With %s, the layout %s %s.", describe(slowest, fastest), layoutOf(fastest), loss(fastest, slowest)))
		} else {
			unmoved = cmp.Or(unmoved, varying(runs))
		}
	}
	switch {
	case unmoved == "" || len(effects) > mostNamed:
		effects = effects[:min(len(effects), mostNamed)]
	case effects == nil:
		effects = append(effects, fmt.Sprintf("No layout's time changes by 1%% with %s.", unmoved))
	default:
		effects = append(effects, fmt.Sprintf("No other layout's time changes by 1%% with %s.", unmoved))
	}
	return strings.Join(effects, " ")
}

func layoutOf(run workloads.Run) string {
	layout, _ := workloads.Detail[string](run.Result, "layout")
	if outermost, _ := workloads.Detail[bool](run.Result, "data_outermost"); outermost {
		return layout + " with data outermost"
	}
	return layout
}

// varying names the keys in which some runs differ.
func varying(runs []workloads.Run) string {
	var names []string
	for _, p := range runs[0].Params {
		if workloads.Varies(runs, p.Key) {
			names = append(names, p.Name())
		}
	}
	return strings.Join(names, " and ")
}

// describe gives the settings in which a run differs from another.
func describe(run, other workloads.Run) string {
	var settings []string
	for _, p := range run.Params {
		if other.Param(p.Key) != p.Value.String() {
			settings = append(settings, p.Name()+" = "+p.Value.String())
		}
	}
	return strings.Join(settings, ", ")
}

// loss names the part on which a run loses most against a better one.
func loss(better, run workloads.Run) string {
	most, lost := inCompute, 0.0
	for i, part := range parts {
		if more := run.Metrics[part.metric()] - better.Metrics[part.metric()]; more > lost {
			most, lost = i, more
		}
	}
	text := fmt.Sprintf("spends %v more on %s", sim.Seconds(lost), parts[most].cause)
	if stages := run.Metrics["stages"]; most == inPipeline && stages > better.Metrics["stages"] {
		return text + fmt.Sprintf(", since it fills %.0f stages with %.0f micro-batches", stages, run.Metrics["micro_batches"])
	}
	return text
}
