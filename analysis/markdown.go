package analysis

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"hpcsim/sim/settings"
)

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$!]")

func markdownText(text string) string {
	return markdownSyntax.ReplaceAllString(settings.Printable(strings.ReplaceAll(text, "\n", " ")), `\$0`)
}

// WriteMarkdown writes the findings with their reason, the table and its footnotes.
func (s *Study) WriteMarkdown(w io.Writer) error {
	all := s.settings()
	comparisons := compare(all)
	why := reasons(all, comparisons)
	var out strings.Builder
	out.WriteString("# " + markdownText(s.Name) + "\n\n")
	paragraphs := func(lines []string) {
		for _, line := range lines {
			if isBlock(line) {
				// A block of code cannot be closed from inside if it is made by indenting.
				out.WriteString("    " + strings.ReplaceAll(line, "\n", "\n    ") + "\n\n")
			} else if line != "" {
				out.WriteString(markdownText(strings.TrimSpace(line)) + "\n\n")
			}
		}
	}
	if paragraphs(slices.Concat(s.machine(), s.warnings(), s.findings(all, comparisons), []string{strings.Join(why, " ")})); len(all) > 0 {
		columns := buildColumns(comparisons)
		row := func(cell func(column) string) {
			for _, c := range columns {
				out.WriteString("| " + cell(c) + " ")
			}
			out.WriteString("|\n")
		}
		row(func(c column) string { return markdownText(c.header) })
		row(func(c column) string {
			if c.numeric {
				return "---:"
			}
			return "---"
		})
		for i := range all {
			row(func(c column) string { return markdownText(strings.TrimSpace(c.cells[i])) })
		}
		out.WriteString("\n")
		paragraphs(without(inBlocks(s.footnotes(all, comparisons)), why))
	}
	paragraphs(s.failures())
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}
