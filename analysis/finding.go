package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const (
	maxFindings   = 4
	unknownSpread = "Each setting ran with one seed, so the spread is not known. Add repetitions = 5 to learn it."
)

// findings say what the study showed: which setting wins, by how much, and whether that exceeds the spread.
func (s *Study) findings(all []*setting, comparisons []comparison) (lines []string) {
	ranked := rankedOf(comparisons)
	switch {
	case len(all) == 0:
		return []string{"No run succeeded."}
	case allAtLoad(all):
		lines = loadFindings(all)
	case len(all) == 1:
		lines = []string{s.findingOfOne(all[0])}
	case len(ranked) == 0:
		fastest, slowest := slices.MinFunc(all, settingsByTime), slices.MaxFunc(all, settingsByTime)
		keys := varyingKeys(runsOf(all))
		lines = []string{fmt.Sprintf("The time runs from %s (%s) to %s (%s). The settings differ in size or in work, so they are not ranked.",
			fastest.timeText(), fastest.describe(keys), slowest.timeText(), slowest.describe(keys))}
	case len(ranked) > maxFindings:
		widest := widest(ranked)
		lines = []string{mostOftenFirst(ranked), "The widest gap is with " + widest.label + ". " + widest.finding()}
	default:
		for _, c := range ranked {
			if lines = append(lines, c.finding()); len(comparisons) > 1 {
				lines[len(lines)-1] = "With " + c.label + ": " + lines[len(lines)-1]
			}
		}
	}
	lines = append(lines, defaultLines(all, comparisons, true)...)
	if len(ranked) > 0 && !s.hasSeeds() {
		lines = append(lines, unknownSpread)
	}
	if failures := s.Failures(); failures > 0 {
		lines = append(lines, fmt.Sprintf("This leaves out %s that failed.", Count(failures, "run")))
	}
	for i := range lines {
		lines[i] = settings.Printable(lines[i])
	}
	return lines
}

func rankedOf(comparisons []comparison) []comparison {
	return slices.DeleteFunc(slices.Clone(comparisons), func(c comparison) bool { return len(c.settings) < 2 })
}

func quoted(name string) string { return "“" + cmp.Or(name, "the one setting") + "”" }

func (c comparison) name(s *setting) string { return quoted(s.describe(c.varying)) }

func settingsByTime(a, b *setting) int { return byTime(a.Run, b.Run) }

func (s *setting) timeText() string {
	if margin := s.spreads["time_s"].Margin; margin > 0 {
		return Quantity("time_s", s.Seconds()) + " ± " + roughly("time_s", margin)
	}
	return Quantity("time_s", s.Seconds())
}

func (s *Study) findingOfOne(only *setting) string {
	text := "The run takes " + only.timeText()
	if len(only.seeds) > 1 {
		text += fmt.Sprintf(" (95%% confidence, %d seeds)", len(only.seeds))
	}
	if limit, ok := workloads.Detail[string](only.Result, "limit"); ok {
		text += ". Its limit: " + limit
	}
	if r := s.recording(); r != nil && only.Seconds() > 0 {
		causes := r.Parts()
		slices.SortStableFunc(causes, func(a, b record.Part) int { return cmp.Compare(b.Seconds, a.Seconds) })
		var parts []string
		for _, cause := range causes {
			if share := cause.Seconds / only.Seconds(); share >= 0.005 {
				parts = append(parts, percent(share)+" "+cause.Name)
			}
		}
		text += ". Its critical path is " + strings.Join(parts, ", ")
	}
	return text + "."
}

func widest(comparisons []comparison) comparison {
	return slices.MaxFunc(comparisons, func(a, b comparison) int {
		return cmp.Or(cmp.Compare(a.width(), b.width()), len(a.settings)-len(b.settings))
	})
}

func (c comparison) width() float64 {
	return c.settings[len(c.settings)-1].Seconds() / c.settings[0].Seconds()
}

func longer(slower, best *setting) string {
	switch ratio := slower.Seconds() / best.Seconds(); {
	case best.Seconds() == 0:
		return Quantity("time_s", slower.Seconds())
	case ratio >= 2:
		return fmt.Sprintf("%.1f times as long", ratio)
	default:
		return fmt.Sprintf("%.1f%% longer", 100*(ratio-1))
	}
}

func (c comparison) finding() string {
	best, slowest, winners := c.settings[0], c.settings[len(c.settings)-1], c.winners()
	name := c.name
	if winners == len(c.settings) {
		all := fmt.Sprint("all ", winners)
		if winners == 2 {
			all = "the two"
		}
		return fmt.Sprintf("No setting wins: %s tie. %s takes %s, and %s %s.%s", all, name(best), best.timeText(), name(slowest), longer(slowest, best), leadText(best, slowest, name(slowest)))
	}
	next, text := c.settings[winners], fmt.Sprintf("%s is fastest, at %s.", name(best), best.timeText())
	if winners > 1 {
		text = fmt.Sprintf("%d settings tie for fastest, led by %s at %s.", winners, name(best), best.timeText())
	}
	if text += fmt.Sprintf(" The next, %s, takes %s", name(next), longer(next, best)); next != slowest {
		text += fmt.Sprintf(", and the slowest, %s, %s", name(slowest), longer(slowest, best))
	}
	return text + "." + leadText(best, next, name(next))
}

func leadText(best, other *setting, name string) string {
	lead, pairs := best.lead(other)
	verdict := "which exceeds the spread"
	switch {
	case pairs < 2:
		return ""
	case lead.Margin == 0:
		return fmt.Sprintf(" The gap to %s is the same on all %d seeds.", name, pairs)
	case lead.Mean <= lead.Margin:
		verdict = "which is within the spread"
	}
	return fmt.Sprintf(" Paired on %d seeds, the lead over %s is %s ± %s at 95%% confidence, %s.", pairs, name, roughly("time_s", lead.Mean), roughly("time_s", lead.Margin), verdict)
}

func mostOftenFirst(ranked []comparison) string {
	wins, champion := map[string]int{}, ""
	for _, c := range ranked {
		for _, s := range c.settings[:c.winners()] {
			name := s.describe(c.varying)
			if wins[name]++; wins[name] > wins[champion] {
				champion = name
			}
		}
	}
	return fmt.Sprintf("“%s” is fastest, or ties for it, in %d of %d comparisons, the most of any setting.", champion, wins[champion], len(ranked))
}
