package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/record"
	"hpcsim/sim/settings"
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
		lines = unrankedFindings(all)
	case len(ranked) > maxFindings:
		lines = manyFindings(ranked)
	default:
		for _, c := range ranked {
			lines = append(lines, c.finding(c.labelAmong(comparisons)))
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

// labelAmong is empty for the only comparison.
func (c comparison) labelAmong(comparisons []comparison) string {
	if len(comparisons) == 1 {
		return ""
	}
	return c.label
}

func longer(slower, best *setting) string {
	switch ratio := slower.Seconds() / best.Seconds(); {
	case best.Seconds() == 0:
		return slower.timeText()
	case ratio >= 99.95:
		return Count(int(math.Round(ratio)), "") + " times as long"
	case ratio >= 1.95:
		return fmt.Sprintf("%.1f times as long", ratio)
	default:
		return fmt.Sprintf("%.1f%% longer", 100*(ratio-1))
	}
}

func allOf(count int) string {
	if count == 2 {
		return "both"
	}
	return fmt.Sprint("all ", count)
}

// commonTime gives the time of settings that tie.
func commonTime(fastest, slowest *setting) string {
	if fastest.timeText() == slowest.timeText() {
		return fastest.timeText()
	}
	return "between " + fastest.timeText() + " and " + slowest.timeText()
}

func (c comparison) finding(label string) string {
	best, slowest, winners := c.settings[0], c.settings[len(c.settings)-1], c.winners()
	if winners == len(c.settings) {
		text := fmt.Sprintf("no setting wins: %s take %s.", allOf(winners), commonTime(best, slowest))
		if c.differsOnlyByChance() {
			text += leadText(best, slowest, c.name(slowest))
		}
		return within(label, text)
	}
	next := c.settings[winners]
	// That the least damage is fastest is no news.
	if len(c.varying) == 1 && strings.HasPrefix(c.varying[0], "fault.") {
		if trends := trendsOf(c.settings); trends != nil {
			if trends[0].label = label; strings.HasSuffix(c.varying[0], ".speed") { // from the whole machine on
				slices.Reverse(trends[0].settings)
			}
			return fmt.Sprintf("%s Against the best case, the worst takes %s.", trends[0].finding(), longer(slowest, best)) + leadText(best, next, c.name(next))
		}
	}
	var text string
	switch winners {
	case 1:
		text = fmt.Sprintf("%s is fastest, at %s.", c.name(best), best.timeText())
	case 2:
		text = fmt.Sprintf("%s and %s tie for fastest, at %s.", c.name(best), c.name(c.settings[1]), best.timeText())
	default:
		text = fmt.Sprintf("%d settings tie for fastest, led by %s at %s.", winners, c.name(best), best.timeText())
	}
	switch rest := len(c.settings) - winners; {
	case rest == 1:
		text += fmt.Sprintf(" %s takes %s.", c.name(next), longer(next, best))
	case longer(next, best) != longer(slowest, best):
		text += fmt.Sprintf(" The next, %s, takes %s, and the slowest, %s, %s.", c.name(next), longer(next, best), c.name(slowest), longer(slowest, best))
	case rest == 2:
		text += fmt.Sprintf(" %s and %s both take %s.", c.name(next), c.name(slowest), longer(next, best))
	default:
		text += fmt.Sprintf(" The other %d all take %s.", rest, longer(next, best))
	}
	return within(label, text+leadText(best, next, c.name(next)))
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

// manyFindings sum up more comparisons than can each have a line.
func manyFindings(ranked []comparison) []string {
	decided := slices.DeleteFunc(slices.Clone(ranked), func(c comparison) bool { return c.winners() == len(c.settings) })
	if len(decided) == 0 {
		return []string{fmt.Sprintf("No setting wins: they tie in all %d comparisons.", len(ranked))}
	}
	wins, champion, verb := map[string]int{}, "", "is fastest"
	for _, c := range ranked {
		if c.winners() > 1 {
			verb = "is fastest, or ties for it,"
		}
		for _, s := range c.settings[:c.winners()] {
			name := c.name(s)
			if wins[name]++; wins[name] > wins[champion] {
				champion = name
			}
		}
	}
	count := fmt.Sprintf("%d of %d comparisons, and no setting in more", wins[champion], len(ranked))
	if wins[champion] == len(ranked) {
		count = fmt.Sprintf("all %d comparisons", len(ranked))
	}
	widest := widest(decided)
	return []string{fmt.Sprintf("%s %s in %s.", champion, verb, count), "The widest gap is for " + widest.label + ". " + widest.finding("")}
}
