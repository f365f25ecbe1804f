package analysis

import (
	"fmt"
	"slices"
	"strings"

	"hpcsim/internal/base/excerpt"
	"hpcsim/sim/settings"
)

// Past these counts, more lines under the table would hide it.
const (
	maxExplained = 4
	maxNotes     = 6
	maxFailures  = 5
)

func (s *Study) footnotes(all []*setting, comparisons []comparison) (lines []string) {
	for _, c := range comparisons {
		if c.settings[0].kind.Explain == nil || c.differsOnlyByChance() {
			continue
		} else if len(comparisons) > maxExplained {
			lines = append(lines, fmt.Sprintf("The runs did %d different amounts of work; sweep at most %d to have them explained.", len(comparisons), maxExplained))
			break
		}
		for _, line := range c.explanation(len(comparisons) > 1) {
			lines = append(lines, settings.Printable(line))
		}
	}
	lines = append(lines, summaries(all)...)
	legend := "Times are simulated."
	tie := "within 1%"
	if s.hasSeeds() {
		legend, tie = "Times are simulated, and are means over the seeds; ± is half of the 95% confidence interval.", "within 1%, or within the spread when paired by seed"
	}
	if slices.ContainsFunc(comparisons, func(c comparison) bool { return strings.Contains(strings.Join(c.places, ""), "=") }) {
		legend += ` Runs marked "=" are tied: ` + tie + "."
	}
	if checks := s.distinct(func(o Outcome) []string { return []string{o.Check} }); checks != nil {
		legend += " Verified: " + strings.Join(checks[:min(len(checks), maxExplained)], "; in other runs, ") + "."
	}
	lines = append(lines, legend)
	validations := s.distinct(func(o Outcome) []string { return []string{o.Validation} })
	// A sweep of a machine's key has one line with a caution, and the same line without.
	validations = slices.DeleteFunc(slices.Clone(validations), func(line string) bool {
		return slices.ContainsFunc(validations, func(other string) bool { return strings.HasPrefix(other, line+"; but ") })
	})
	for _, line := range validations[:min(len(validations), maxExplained)] {
		lines = append(lines, "Validation: "+line+".")
	}
	lines = append(lines, defaultLines(all, comparisons, false)...)
	notes := s.distinct(func(o Outcome) []string { return o.Notes })
	for _, note := range notes[:min(len(notes), maxNotes)] {
		lines = append(lines, "Note: "+note+".")
	}
	if len(notes) > maxNotes {
		lines = append(lines, fmt.Sprintf("--json gives %d more notes, each with its run.", len(notes)-maxNotes))
	}
	return append(lines, s.expectations()...)
}

func summaries(all []*setting) (lines []string) {
	for _, g := range groupSettings(all, func(key string) bool { return key == "workload.kind" }) {
		if summarise := g.settings[0].kind.Summarise; summarise != nil {
			for _, line := range summarise(runsOf(g.settings)) {
				lines = append(lines, settings.Printable(line))
			}
		}
	}
	return lines
}

func (s *Study) failures() (lines []string) {
	shown := 0
	for _, o := range s.Outcomes {
		if o.Result != nil {
			continue
		}
		if shown++; shown > maxFailures {
			return append(lines, "", fmt.Sprintf("%d more runs failed; --json gives each error.", s.Failures()-maxFailures))
		}
		heading := "Failed"
		for _, p := range o.Params {
			heading += " " + p.Key + "=" + excerpt.Values(p.Value.String())
		}
		lines = append(lines, "")
		for line := range strings.SplitSeq(heading+": "+o.Error, "\n") {
			lines = append(lines, settings.Printable(line))
		}
	}
	return lines
}

// inBlocks joins indented lines, whose columns are aligned, to the line above them.
func inBlocks(lines []string) (blocks []string) {
	for _, line := range lines {
		if strings.HasPrefix(line, " ") && blocks != nil {
			blocks[len(blocks)-1] += "\n" + line
		} else if line != "" {
			blocks = append(blocks, line)
		}
	}
	return blocks
}

func isBlock(footnote string) bool { return strings.Contains(footnote, "\n") }
