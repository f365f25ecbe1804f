package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Reason says in a sentence or two why the result came out as it did, or returns "" if the runs do not show that.
// Where the workload explains itself these are its words, which the footnotes of a [Digest] have too.
func (s *Study) Reason() string {
	all := s.settings()
	return strings.Join(reasons(all, compare(all)), " ")
}

func reasons(all []*setting, comparisons []comparison) (lines []string) {
	switch ranked := rankedOf(comparisons); {
	case len(all) == 0:
	case allAtLoad(all):
		lines = []string{loadReason(all)}
	case len(all) == 1:
		lines = append([]string{limitReason("The run", all[0])}, ownReasons(comparisons[0], 1, false)...)
	case len(ranked) == 0:
		lines = []string{unrankedReason(all)}
	case len(ranked) == 2:
		lines = append(ranked[0].reasons(1, true), ranked[1].reasons(1, true)...)
	default:
		lines = widest(ranked).reasons(2, len(comparisons) > 1)
	}
	for i := range lines {
		lines[i] = settings.Printable(lines[i])
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// ownReasons takes whole lines of the workload's explanation, as long as they make no more than some sentences.
func ownReasons(c comparison, sentences int, labelled bool) (lines []string) {
	for _, line := range c.explanation(labelled) {
		if sentences -= 1 + strings.Count(line, ". "); sentences < 0 && lines != nil {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

// explanation is what the workload has to say of the runs.
func (c comparison) explanation(labelled bool) (lines []string) {
	explain := c.settings[0].kind.Explain
	if explain == nil || c.differsOnlyByChance() {
		return nil
	}
	for _, line := range explain(c.inOrder) {
		if labelled {
			line = "[" + c.label + "] " + line
		}
		lines = append(lines, line)
	}
	return lines
}

func (c comparison) reasons(sentences int, labelled bool) []string {
	if own := ownReasons(c, 2, labelled); own != nil && (sentences > 1 || len(own) == 1) {
		return own
	}
	best, slowest := c.settings[0], c.settings[len(c.settings)-1]
	text := contrast(slowest, best, c.name(slowest), c.name(best))
	if c.differsOnlyByChance() {
		text = "the seeds move the times as much as the settings do."
	} else if c.winners() == len(c.settings) {
		text = tieReason(c)
	}
	if text == "" {
		return nil
	} else if labelled {
		return []string{within(c.label, text)}
	}
	return []string{within("", text)}
}

func (s *setting) detail(name string) string {
	text, _ := workloads.Detail[string](s.Result, name)
	return text
}

func (s *setting) busiestShare() float64 { return s.Metrics["busiest_resource_share"] }

// isHeldByResource reports whether the limit is one thing with a capacity, whatever its class.
func (s *setting) isHeldByResource() bool {
	return s.detail("limit") != "" && s.detail("limit") == s.detail("busiest_resource")
}

// limitText completes "is limited by".
func (s *setting) limitText() string {
	limit := s.detail("limit")
	switch share := percent(s.busiestShare()); {
	case s.isHeldByResource():
		return limit + ", which is " + share + " busy"
	case s.busiestShare() < 0.005:
	case limit == workloads.LatencyBound:
		return limit + ", as no resource is more than " + share + " busy"
	case limit == workloads.SeveralResources:
		return limit + ", none more than " + share + " busy"
	}
	return limit
}

func limitReason(subject string, s *setting) string {
	if s.detail("limit") == "" || s.Seconds() == 0 {
		return ""
	}
	return subject + " is limited by " + s.limitText() + "."
}

func tieReason(c comparison) string {
	best := c.settings[0]
	if slices.ContainsFunc(c.settings, func(s *setting) bool { return s.detail("limit_class") != best.detail("limit_class") }) {
		return limitReason(c.name(best), best)
	} else if best.isHeldByResource() || slices.ContainsFunc(c.settings, func(s *setting) bool { return s.limitText() != best.limitText() }) {
		return fmt.Sprintf("each setting has the same kind of limit; that of %s is %s.", c.name(best), best.limitText())
	}
	return limitReason("each setting", best)
}

// contrast says what holds a slower setting up, and what is different for a faster one.
func contrast(slow, fast *setting, slowName, fastName string) string {
	var facts []string
	if phase, lost := phaseOfLoss(slow, fast); phase != "" {
		facts = append(facts, fmt.Sprintf("loses %s in its %s phase", Quantity("time_s", lost), phaseName(phase)))
	}
	needs := func(s *setting) float64 { return s.busiestShare() * s.Seconds() }
	switch limit := slow.detail("limit"); {
	case limit == "":
	case slow.isHeldByResource() && needs(fast) > 0 && !workloads.Tied(needs(fast), needs(slow)):
		facts = append(facts, fmt.Sprintf("is limited by %s, which has work for %s, where the busiest resource of %s has work for %s",
			limit, Quantity("time_s", needs(slow)), fastName, Quantity("time_s", needs(fast))))
	case fast.detail("limit") != "" && fast.detail("limit_class") != slow.detail("limit_class"):
		facts = append(facts, fmt.Sprintf("is limited by %s, and %s by %s", limit, fastName, fast.detail("limit")))
	case facts != nil && !slow.isHeldByResource(): // the phase says more than a limit that both have
	case facts == nil && fast.detail("limit") == limit && causeText(slow, fast) == "":
		return fmt.Sprintf("%s and %s are both limited by %s.", slowName, fastName, limit)
	default:
		facts = append(facts, "is limited by "+slow.limitText())
	}
	if facts == nil {
		return ""
	}
	return slowName + " " + strings.Join(facts, ": it ") + causeText(slow, fast) + "."
}

// causeText gives the one figure, if any, by which the slower setting has clearly more noise or asks clearly more of the network.
func causeText(slow, fast *setting) string {
	const clearly, noise = 1.2, "expected_noise_share"
	more := func(metric string) bool {
		return fast.Metrics[metric] > 0 && slow.Metrics[metric] > clearly*fast.Metrics[metric]
	}
	couldCostHalfTheLoss := slow.Metrics[noise]-fast.Metrics[noise] > max(0, 1-fast.Seconds()/slow.Seconds())/2
	switch {
	case couldCostHalfTheLoss && slow.detail("limit") == workloads.LatencyBound:
		return fmt.Sprintf("; noise should interrupt at least one of its ranks for %s of the time, against %s", percent(slow.Metrics[noise]), percent(fast.Metrics[noise]))
	case more("mean_hops"):
		return fmt.Sprintf("; its messages make %.3g hops on average, against %.3g", slow.Metrics["mean_hops"], fast.Metrics["mean_hops"])
	case more("messages") && slow.detail("limit") == workloads.LatencyBound:
		return fmt.Sprintf("; it sends %s, against %s", Count(int(slow.Metrics["messages"]), "message"), Count(int(fast.Metrics["messages"]), ""))
	}
	return ""
}

// phaseOfLoss returns the phase in which a slower setting loses most, if it has several.
func phaseOfLoss(slow, fast *setting) (phase string, lost float64) {
	phases := slices.DeleteFunc(slices.Clone(slow.kind.Phases), func(metric string) bool { return slow.Metrics[metric] == 0 })
	if len(phases) < 2 {
		return "", 0
	}
	loss := func(metric string) float64 { return slow.Metrics[metric] - fast.Metrics[metric] }
	phase = slices.MaxFunc(phases, func(a, b string) int { return cmp.Compare(loss(a), loss(b)) })
	return phase, loss(phase)
}

func phaseName(metric string) string {
	if metric == "io_s" {
		return "I/O"
	}
	return strings.ReplaceAll(strings.TrimSuffix(metric, "_s"), "_", " ")
}

// unrankedReason takes the trend that scales worst, or else the slowest setting and the fastest.
func unrankedReason(all []*setting) string {
	if trends := trendsOf(all); trends != nil {
		efficiency := func(t trend) float64 { _, _, efficiency, _ := t.scaling(); return efficiency }
		return slices.MinFunc(trends, func(a, b trend) int { return cmp.Compare(efficiency(a), efficiency(b)) }).reason()
	}
	keys := varyingKeys(runsOf(all))
	fastest, slowest := slices.MinFunc(all, settingsByTime), slices.MaxFunc(all, settingsByTime)
	if tied(fastest.Seconds(), slowest.Seconds()) {
		return limitReason(quoted(slowest.describe(keys)), slowest)
	}
	return contrast(slowest, fastest, quoted(slowest.describe(keys)), quoted(fastest.describe(keys)))
}

// without drops the lines that are said elsewhere.
func without(lines, elsewhere []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(elsewhere, line) })
}

func loadReason(all []*setting) string {
	heaviest := slices.MaxFunc(all, byMetric("mean_latency_s"))
	subject := "The run"
	if len(all) > 1 {
		subject = "The run with the longest latency, " + quoted(heaviest.describe(varyingKeys(runsOf(all)))) + ","
	}
	if heaviest.detail("busiest_resource") == "" {
		return ""
	} else if !heaviest.isSaturated() {
		return fmt.Sprintf("%s delivers all that it is offered, with no resource more than %s busy.", subject, percent(heaviest.busiestShare()))
	}
	return fmt.Sprintf("%s is offered more than it delivers, so its queues grow; its busiest resource, %s, is %s busy.",
		subject, heaviest.detail("busiest_resource"), percent(heaviest.busiestShare()))
}
