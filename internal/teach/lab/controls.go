package lab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hpcsim/internal/scenario"
	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/scenarios"
	"hpcsim/sim"
)

// introduction returns the comment that follows a scenario's first line.
func introduction(text string) (paragraphs []string) {
	var words []string
	for _, line := range strings.Split(text, "\n")[1:] {
		comment, isComment := strings.CutPrefix(line, "#")
		if !isComment {
			break
		} else if words = append(words, strings.Fields(comment)...); comment == "" && words != nil {
			paragraphs, words = append(paragraphs, strings.Join(words, " ")), nil
		}
	}
	if words != nil {
		paragraphs = append(paragraphs, strings.Join(words, " "))
	}
	return paragraphs
}

// controlsOf offers the keys that a scenario sweeps, others that it sets, and the machine, with each value that passes the checks.
func (o Options) controlsOf(file scenarios.File) (controls []lesson.Control) {
	const mostControls = 4
	document := file.Document()
	s, _ := scenario.New(document, nil) // the tests run every built-in scenario
	point, _ := s.Prepare(0, o.Kinds)
	suits := func(key, value string) bool {
		request := sandbox.Request{Scenario: file.Text, Overrides: []string{key + "=" + value}}
		if key == presetKey || key == sandbox.MachineKey { // there are many, and some take long to check
			return o.Limits.Suits(document, request, o.Kinds)
		}
		plan, _ := o.Limits.Admit(request, o.Kinds)
		return plan != nil
	}
	offer := func(key string, options []lesson.Option, written int) {
		control := lesson.Control{Key: key, Label: labelOf(key)}
		for i, option := range options {
			if i == written {
				control.Default = len(control.Options)
			} else if !suits(key, option.Value) {
				continue
			}
			control.Options = append(control.Options, option)
		}
		if len(control.Options) > 1 {
			controls = append(controls, control)
		}
	}
	for _, axis := range s.Axes() {
		if axis.Key == presetKey {
			continue
		}
		options := []lesson.Option{compareAll(len(axis.Values))}
		for _, value := range axis.Values {
			options = append(options, lesson.Option{Label: value.String(), Value: value.String()})
		}
		offer(axis.Key, options, 0)
	}
	for _, table := range []string{"workload.", "job.", "machine."} {
		for key, value := range document.All() {
			swept := slices.ContainsFunc(s.Axes(), func(d scenario.Dimension) bool { return d.Key == key })
			if _, declared, known := point.Value(key); known && !swept && strings.HasPrefix(key, table) && len(controls) < mostControls {
				options, written := around(value.String(), declared.Type)
				offer(key, options, written)
			}
		}
	}
	offer(machineOptions(file))
	return controls
}

func compareAll(count int) lesson.Option {
	return lesson.Option{Label: fmt.Sprintf("compare all %d", count), Value: "all"}
}

// labelOf makes "machine.storage.stripe_count" into "storage stripe count".
func labelOf(key string) string {
	if table, name, nested := strings.Cut(key, "."); nested && (table == "workload" || table == "job" || table == "machine") {
		key = strings.Replace(name, "preset", "machine", 1)
	}
	return strings.NewReplacer(".", " ", "_", " ").Replace(key)
}

// around returns a quarter, half and twice a quantity, with the index of the quantity itself.
func around(value, kind string) (options []lesson.Option, written int) {
	number, unit, _ := strings.Cut(value, " ")
	amount, err := strconv.ParseFloat(number, 64)
	if err != nil || amount == 0 {
		return nil, 0
	}
	for _, factor := range []float64{0.25, 0.5, 1, 2} {
		text := strings.TrimSpace(strconv.FormatFloat(amount*factor, 'f', -1, 64) + " " + unit)
		if size, err := sim.ParseBytes(text); err == nil && kind == "size" {
			text = size.String()
		}
		if factor == 1 {
			text, written = value, len(options)
		}
		options = append(options, lesson.Option{Label: text, Value: text})
	}
	return options, written
}
