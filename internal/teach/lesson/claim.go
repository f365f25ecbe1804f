package lesson

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcsim/sim/settings"
)

// A claim ties words of a lesson to a result of its scenario.
type claim struct {
	says   string
	origin settings.Origin
	// with sets the conditions, at narrows their sweep to one run, and over changes that run into the one to divide by.
	with, at, over []string
	metric         string
	// lowest claims that the run beats all others of the sweep. Otherwise value is claimed, within a share of it.
	lowest           bool
	value, tolerance float64
}

func (l *Lesson) readClaim(keys *settings.Table) claim {
	c := claim{
		says:   readLine(keys, "says", "the words of the explanation, or the right choice, that the claim supports"),
		origin: keys.Origin("says"),
		with:   readOverrides(keys, "with", "overrides that set the conditions"),
		at:     readOverrides(keys, "at", "overrides that leave one run of the sweep"),
		over:   readOverrides(keys, "over", "overrides that change that run into the one to divide by"),
		metric: settings.Text("metric", "the name of a metric").Default("time_s").Read(keys),
		lowest: settings.Bool("lowest", "whether the run has less of the metric than all others of the sweep").Read(keys),
	}
	c.tolerance = settings.Number("within_percent", "how far the result may be from `is`").Default(1).AtLeast(0).AtMost(50).Read(keys) / 100
	c.value = c.readValue(keys)

	if p := l.Prediction; p.Answer >= 0 && l.Explanation[0] != "" && c.says != p.Choices[p.Answer] &&
		!slices.ContainsFunc(l.Explanation, func(paragraph string) bool { return contains(paragraph, c.says) }) {
		keys.Reject("says", "is neither in the explanation nor the right choice", "quote them word for word")
	}
	value, valued := keys.Peek("is")
	switch {
	case c.lowest && (valued || c.over != nil || keys.Given("within_percent")):
		keys.Reject(keys.FirstGiven("is", "over", "within_percent"), "does not go with `lowest`", "make two claims")
	case !c.lowest && !valued:
		keys.Reject("is", "is missing", `give a value, as in is = "2 ms", or write lowest = true`)
	case valued && strings.ContainsAny(c.says, "0123456789") && !contains(c.says, value.String()):
		keys.Reject("is", fmt.Sprintf("is %s, which the quoted words do not say", value), "write the value as `says` has it")
	}
	return c
}

// readValue reads `is` in the unit that the metric's name ends with. A ratio has none.
func (c claim) readValue(keys *settings.Table) float64 {
	const name, help = "is", "the value of the metric, or of the ratio"
	switch unit := c.metric[strings.LastIndex(c.metric, "_")+1:]; {
	case c.over != nil:
	case unit == "s":
		return settings.Duration(name, help).Read(keys).Seconds()
	case unit == "Bps":
		return float64(settings.Rate(name, help).Read(keys))
	case unit == "bytes":
		return float64(settings.Size(name, help).Read(keys))
	}
	return settings.Number(name, help).Read(keys)
}

func readOverrides(keys *settings.Table, name, help string) []string {
	overrides := settings.List(settings.Text(name, help)).Read(keys)
	for _, override := range overrides {
		_, _, err := settings.ParseArgument(override)
		for _, problem := range problemsOf(err) {
			keys.Reject(name, fmt.Sprintf("cannot hold %q: %s", override, problem.Message), problem.Remedy)
		}
	}
	return overrides
}

// contains reports whether text has the words, and not merely as the start or the end of a longer number.
func contains(text, words string) bool {
	return regexp.MustCompile(`(^|[^\d.,]|\D[.,])` + regexp.QuoteMeta(words) + `($|[^\d.,]|[.,]($|\D))`).MatchString(text)
}
