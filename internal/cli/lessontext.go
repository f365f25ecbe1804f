package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"hpcsim/internal/teach/lesson"
)

func letter(choice int) string { return string(rune('A' + choice)) }

var needsNoQuotes = regexp.MustCompile(`^[\pL\d_./:=,+-]+$`)

// commandArgument quotes with ", which the shells of Windows take too.
func commandArgument(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return `"` + text + `"`
}

// commandLine is a lesson command that keeps the folder of this one.
func (o *lessonOptions) commandLine(args ...string) string {
	if o.folder != "" {
		args = append([]string{"--lessons", commandArgument(o.folder)}, args...)
	}
	return strings.Join(append([]string{"hpcsim lesson"}, args...), " ")
}

// writeParagraphs wraps each to fit a terminal, with a blank line before it.
func writeParagraphs(w io.Writer, paragraphs ...string) {
	const width = 80
	for _, paragraph := range paragraphs {
		column := width
		for word := range strings.FieldsSeq(paragraph) {
			separator, length := " ", utf8.RuneCountInString(word)
			if column += 1 + length; column > width {
				separator, column = "\n", length
			}
			fmt.Fprint(w, separator, word)
		}
		fmt.Fprintln(w)
	}
}

func (o *lessonOptions) writeList(w io.Writer, lessons []lesson.Lesson) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Lessons (%s)\n", o.commandLine("NAME"))
	for _, l := range lessons {
		fmt.Fprintf(out, "  %s\t%s\n", l.Name, l.Title)
	}
	return out.Flush()
}

func (o *lessonOptions) writeQuestion(w io.Writer, l lesson.Lesson) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, l.Title)
	writeParagraphs(out, l.Question...)
	writeParagraphs(out, "Predict: "+l.Prediction.Prompt)
	for i, choice := range l.Prediction.Choices {
		fmt.Fprintf(out, "  %s\t%s\n", letter(i), choice)
	}
	writeControls(out, l)
	fmt.Fprintf(out, "\nChoose a letter, and run:\n  %s\n", o.commandLine(l.Name, "--predict", "LETTER"))
	return out.Flush()
}

func (o *lessonOptions) writeExplanation(w io.Writer, l lesson.Lesson, choice int, overridden bool) error {
	out, p := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), l.Prediction
	if overridden {
		writeParagraphs(out, "The table shows your changes. The answer and the explanation are about the lesson without them.")
	}
	verdict := fmt.Sprintf("You were right. The answer is %s: %s", letter(p.Answer), p.Choices[p.Answer])
	if choice != p.Answer {
		verdict = fmt.Sprintf("You predicted %s, but the answer is %s: %s", letter(choice), letter(p.Answer), p.Choices[p.Answer])
	}
	writeParagraphs(out, p.Prompt, verdict)
	writeParagraphs(out, l.Explanation...)
	writeControls(out, l)
	first := l.Controls[0]
	other := first.Options[(first.Default+1)%len(first.Options)]
	fmt.Fprintf(out, "\nAdd any of them to the command, as in:\n  %s\n", o.commandLine(l.Name, "--predict", letter(choice), override(first, other)))
	return out.Flush()
}

func override(c lesson.Control, option lesson.Option) string {
	return commandArgument(c.Key + "=" + option.Value)
}

func writeControls(w io.Writer, l lesson.Lesson) {
	fmt.Fprintln(w, "\nControls (* is how the lesson starts)")
	for _, c := range l.Controls {
		for i, option := range c.Options {
			label, mark := "", " "
			if i == 0 {
				label = c.Label
			}
			if i == c.Default {
				mark = "*"
			}
			fmt.Fprintf(w, "  %s\t%s %s\t%s\n", label, mark, option.Label, override(c, option))
		}
	}
}
