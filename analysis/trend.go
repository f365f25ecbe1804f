package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hpcsim/workloads"
)

// A trend is settings that differ in one key with a number, from its least value to its greatest.
type trend struct {
	label    string
	side     side
	settings []*setting
}

// trendsOf follows the size of the job if that is swept, or else the numbered key with the most values. It returns nil unless every setting is in a trend.
func trendsOf(all []*setting) (trends []trend) {
	keys := varyingKeys(runsOf(all))
	slices.SortStableFunc(keys, func(a, b string) int { return slices.Index(resourceKeys, b) - slices.Index(resourceKeys, a) })
	sides := slices.DeleteFunc(sidesOf(all, keys), func(s side) bool { return s.numbers == nil })
	if len(sides) == 0 {
		return nil
	}
	x := sides[max(slices.IndexFunc(sides, side.isResource), 0)]
	for _, g := range groupSettings(all, func(key string) bool { return slices.Contains(keys, key) && !moveTogether(all, x.key, key) }) {
		if len(g.settings) < 2 {
			return nil
		}
		slices.SortStableFunc(g.settings, func(a, b *setting) int { return x.index[a.Param(x.key)] - x.index[b.Param(x.key)] })
		trends = append(trends, trend{g.label, x, g.settings})
	}
	return trends
}

func (s side) isResource() bool { return slices.Contains(resourceKeys, s.key) }

func (t trend) ends() (first, last *setting) { return t.settings[0], t.settings[len(t.settings)-1] }

func (t trend) name(s *setting) string { return t.side.Name + " = " + s.Param(t.side.key) }

// scaling returns how many times more work the last setting does than the first, and how many times more in a second.
func (t trend) scaling() (work, speedUp, efficiency float64, ok bool) {
	first, last := t.ends()
	number := func(s *setting) float64 { return t.side.numbers[t.side.index[s.Param(t.side.key)]] }
	work, speedUp = last.work()/first.work(), last.speedUpOver(first)
	return work, speedUp, speedUp * number(first) / number(last), t.side.isResource() && min(first.Seconds(), last.Seconds(), number(first)) > 0
}

func tied(a, b float64) bool { return workloads.Tied(min(a, b), max(a, b)) }

// change completes "the time".
func change(from, to float64, fromText, toText string) string {
	switch {
	case fromText == toText:
		return "stays at " + toText
	case tied(from, to):
		return "stays near " + toText
	case to < from:
		return "falls from " + fromText + " to " + toText
	}
	return "rises from " + fromText + " to " + toText
}

func (t trend) finding() string {
	first, last := t.ends()
	least, most := slices.MinFunc(t.settings, settingsByTime), slices.MaxFunc(t.settings, settingsByTime)
	dips := !tied(least.Seconds(), min(first.Seconds(), last.Seconds()))
	peaks := !tied(most.Seconds(), max(first.Seconds(), last.Seconds()))
	course := change(first.Seconds(), last.Seconds(), first.timeText(), last.timeText())
	if (dips || peaks) && tied(first.Seconds(), last.Seconds()) {
		course = "starts and ends near " + last.timeText()
	}
	text := fmt.Sprintf("from %s to %s, the time %s", t.name(first), last.Param(t.side.key), course)
	const bandwidth = "bandwidth_Bps"
	from, to := first.Metrics[bandwidth], last.Metrics[bandwidth]
	switch work, speedUp, efficiency, scales := t.scaling(); {
	case scales && tied(work, 1):
		text += fmt.Sprintf(". That is a speed-up of %.3g, and an efficiency of %s", speedUp, percent(efficiency))
	case scales:
		text += fmt.Sprintf(", for %.3g times the work. That is an efficiency of %s", work, percent(efficiency))
	case from > 0 && to > 0 && first.Metrics["data_bytes"] != last.Metrics["data_bytes"]:
		text += ", and the bandwidth " + change(from, to, Quantity(bandwidth, from), Quantity(bandwidth, to))
	}
	if dips {
		text += fmt.Sprintf(". It is least, %s, at %s", least.timeText(), t.name(least))
	}
	if peaks {
		text += fmt.Sprintf(". It is greatest, %s, at %s", most.timeText(), t.name(most))
	}
	return within(t.label, text+".")
}

// within makes a sentence of a clause, which holds for the settings with some label.
func within(label, clause string) string {
	if label != "" {
		return "For " + label + ", " + clause
	}
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + clause[size:]
}

// unrankedFindings tell of settings that each did other work.
func unrankedFindings(all []*setting) (lines []string) {
	if trends := trendsOf(all); trends != nil {
		for _, t := range trends[:min(len(trends), maxFindings)] {
			lines = append(lines, t.finding())
		}
		if more := len(trends) - len(lines); more > 0 {
			lines = append(lines, fmt.Sprintf("The table has %s.", Count(more, "more such curve")))
		}
		return lines
	}
	keys := varyingKeys(runsOf(all))
	fastest, slowest := slices.MinFunc(all, settingsByTime), slices.MaxFunc(all, settingsByTime)
	if tied(fastest.Seconds(), slowest.Seconds()) {
		return []string{fmt.Sprintf("The settings do different work, yet %s take %s.", allOf(len(all)), commonTime(fastest, slowest))}
	}
	return []string{fmt.Sprintf("The settings do different work. %s takes %s, and %s %s.",
		quoted(fastest.describe(keys)), fastest.timeText(), quoted(slowest.describe(keys)), longer(slowest, fastest))}
}

// reason says what changes between the ends of a trend.
func (t trend) reason() string {
	first, last := t.ends()
	if text := t.fixedCost(); text != "" {
		return within(t.label, text)
	}
	var facts []string
	if limit, earlier := last.detail("limit"), first.detail("limit"); limit != earlier && min(limit, earlier) != "" && (!last.isHeldByResource() || last.detail("limit_class") != first.detail("limit_class")) {
		facts = append(facts, fmt.Sprintf("the limit moves from %s at %s to %s at %s", earlier, t.name(first), limit, t.name(last)))
	} else if limit != "" {
		facts = append(facts, fmt.Sprintf("at %s the limit is %s", t.name(last), last.limitText()))
	}
	const notable = 0.05
	share := func(s *setting, phase string) float64 { return s.Metrics[phase] / cmp.Or(s.Seconds(), 1) }
	growth := func(phase string) float64 { return share(last, phase) - share(first, phase) }
	if phases := last.kind.Phases; phases != nil {
		if phase := slices.MaxFunc(phases, func(a, b string) int { return cmp.Compare(growth(a), growth(b)) }); growth(phase) >= notable {
			facts = append(facts, fmt.Sprintf("the %s phase grows from %s of the time to %s", phaseName(phase), percent(share(first, phase)), percent(share(last, phase))))
		}
	}
	if facts == nil {
		return ""
	}
	return within(t.label, strings.Join(facts, "; ")+".")
}

// fixedCost splits the time of a message into the part that does not go by its size, and a rate. It needs a trend that reaches both.
func (t trend) fixedCost() string {
	first, last := t.ends()
	before := t.settings[len(t.settings)-2]
	rate := (last.Metrics["data_bytes"] - before.Metrics["data_bytes"]) / (last.Seconds() - before.Seconds())
	const mostly = 0.9
	if t.side.key != "workload.size" || last.Seconds() <= before.Seconds() || rate <= 0 || first.Metrics["data_bytes"]/rate > (1-mostly)*first.Seconds() || last.Seconds() < 2*first.Seconds() {
		return ""
	}
	return fmt.Sprintf("at %s nearly all of the %s is latency and overhead, which any size pays; between the two largest sizes, the further bytes move at %s.",
		t.name(first), Quantity("time_s", first.Seconds()), Quantity("bandwidth_Bps", rate))
}
