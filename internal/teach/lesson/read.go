package lesson

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpcsim/internal/scenario"
	"hpcsim/sim/settings"
)

const (
	minControls, maxControls = 2, 4
	maxChoices, maxOptions   = 8, 8
)

// read makes a lesson of its two files, and finds the problems of both.
func read(name string, scenarioFile, textFile File) (l Lesson, problems settings.Problems) {
	l = Lesson{Name: name, Scenario: scenarioFile.Text}
	document, err := settings.ParseTOML(scenarioFile.Name, scenarioFile.Text)
	if err == nil {
		l.document = document
		_, err = scenario.New(document, nil)
	}
	problems.Add(problemsOf(err)...)
	text, err := settings.ParseTOML(textFile.Name, textFile.Text)
	if err != nil {
		return l, append(problems, problemsOf(err)...)
	}

	root := settings.NewTable(text)
	l.Title = readLine(root, "title", "a few words that do not give the answer away")
	l.Question = readParagraphs(root, "question", "the situation, with the facts needed to reason about it")
	l.Explanation = readParagraphs(root, "explanation", "what happened and why, shown after the run")
	l.Prediction = readPrediction(root.Table("prediction"))
	for _, keys := range root.List("control") {
		l.Controls = append(l.Controls, l.readControl(keys))
	}
	if n := len(l.Controls); n < minControls || n > maxControls {
		root.Reject("control", fmt.Sprintf("must be given %d to %d times, not %d", minControls, maxControls, n), "begin each with [[control]], and give it key, label and options")
	}
	for _, keys := range root.List("claim") {
		l.claims = append(l.claims, l.readClaim(keys))
	}
	root.RejectUnknown()
	return l, append(problems, problemsOf(root.Err())...)
}

// oneLine undoes the wrapping of text in a file.
func oneLine(text string) string { return settings.Printable(strings.Join(strings.Fields(text), " ")) }

func readWords(keys *settings.Table, name, help string) string {
	text := settings.Text(name, help).Required().Read(keys)
	if oneLine(text) == "" && keys.Given(name) {
		keys.Reject(name, "is empty", "write "+help)
	}
	return text
}

func readLine(keys *settings.Table, name, help string) string {
	return oneLine(readWords(keys, name, help))
}

var blankLine = regexp.MustCompile(`\n\s*\n`)

func readParagraphs(keys *settings.Table, name, help string) (paragraphs []string) {
	for _, paragraph := range blankLine.Split(strings.TrimSpace(readWords(keys, name, help)), -1) {
		paragraphs = append(paragraphs, oneLine(paragraph))
	}
	return paragraphs
}

// checkAlternatives rejects a list that gives a student nothing to choose, or too much.
func checkAlternatives(keys *settings.Table, name string, items []string, most int) {
	if !keys.Given(name) {
		return
	} else if len(items) < 2 || len(items) > most {
		keys.Reject(name, fmt.Sprintf("must have 2 to %d items, not %d", most, len(items)), `write a list, as in ["one", "other"]`)
	}
	for i, item := range items {
		if item == "" {
			keys.Reject(name, "has an empty item", "remove it")
		} else if slices.Contains(items[:i], item) {
			keys.Reject(name, fmt.Sprintf("has %q twice", item), "remove one")
		}
	}
}

func readAlternatives(keys *settings.Table, key settings.Key[[]string], most int) []string {
	items := key.Read(keys)
	for i := range items {
		items[i] = oneLine(items[i])
	}
	checkAlternatives(keys, key.Name, items, most)
	return items
}

func readPrediction(keys *settings.Table) Prediction {
	p := Prediction{
		Prompt:  readLine(keys, "prompt", "what the student is to predict"),
		Choices: readAlternatives(keys, settings.List(settings.Text("choices", "the answers to choose from")).Required(), maxChoices),
	}
	answer := readLine(keys, "answer", "the right choice, word for word")
	if p.Answer = slices.Index(p.Choices, answer); p.Answer < 0 && answer != "" && p.Choices != nil {
		keys.Reject("answer", "is none of the choices", fmt.Sprintf("repeat the right one word for word, as in answer = %q", p.Choices[0]))
	}
	return p
}

func (l *Lesson) readControl(keys *settings.Table) Control {
	c := Control{
		Key:    readLine(keys, "key", "the key of the scenario to override, such as job.nodes"),
		Label:  readLine(keys, "label", "what the student sees in place of the key"),
		origin: keys.Origin("options"),
	}
	if c.Key != "" && slices.ContainsFunc(l.Controls, func(other Control) bool { return other.Key == c.Key }) {
		keys.Reject("key", "is that of an earlier control", "give each key one control")
	}
	values := readOptions(keys)
	labels := readAlternatives(keys, settings.List(settings.Text("labels", "what the student sees in place of each option")), maxOptions)
	if labels != nil && values != nil && len(labels) != len(values) {
		keys.Reject("labels", fmt.Sprintf("has %d items for %d options", len(labels), len(values)), "give one for each option, or leave the key out")
	}
	if len(labels) != len(values) {
		labels = values
	}
	for i, value := range values {
		c.Options = append(c.Options, Option{labels[i], value})
	}
	if l.document != nil && c.Key != "" && values != nil {
		c.Default = l.findDefault(keys, c)
	}
	return c
}

// readOptions returns values as a command line gives them. An option may itself be a list, such as a shape.
func readOptions(keys *settings.Table) (values []string) {
	if settings.List(settings.List(settings.Text("options", "the values to choose from"))).Required().Read(keys) == nil {
		return nil
	}
	written, _ := keys.Peek("options")
	items, isList := written.Items()
	if !isList {
		items = []settings.Value{written}
	}
	for _, item := range items {
		values = append(values, oneLine(item.String()))
	}
	checkAlternatives(keys, "options", values, maxOptions)
	return values
}

// findDefault returns the option that the scenario has as it is written.
func (l *Lesson) findDefault(keys *settings.Table, c Control) (index int) {
	value, set := l.document.Get(c.Key)
	written := []settings.Value{value}
	if swept, ok := l.document.Get("sweep." + c.Key); ok {
		if written, set = swept.Items(); !set {
			written, set = []settings.Value{swept}, true
		}
	}
	if !set {
		keys.Reject("key", fmt.Sprintf("names `%s`, which the scenario does not set", c.Key), "write the key in "+l.document.File()+" with its starting value, and name it here in full, as in job.nodes")
		return 0
	}
	index = -1
	for i, option := range c.Options {
		_, values, err := settings.ParseArgument(c.Key + "=" + option.Value)
		for _, problem := range problemsOf(err) {
			keys.Reject("options", fmt.Sprintf("cannot hold %q: %s", option.Value, problem.Message), problem.Remedy)
		}
		if strings.ReplaceAll(joined(values), " ", "") == strings.ReplaceAll(joined(written), " ", "") {
			index = i
		}
	}
	if index < 0 {
		keys.Reject("options", "lacks the value that the scenario starts with", fmt.Sprintf("add %q, or change `%s` in %s", joined(written), c.Key, l.document.File()))
	}
	return max(index, 0)
}

func joined(values []settings.Value) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.String()
	}
	return strings.Join(texts, ",")
}
