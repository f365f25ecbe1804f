package settings

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/base/names"
)

// An Origin is the place where a user wrote something.
type Origin struct {
	File     string
	Line     int    // from 1; 0 if there is none
	Text     string // of that line
	Argument string // the command-line argument, for an override
}

// A Problem is one fault in a user's input.
type Problem struct {
	Origin  Origin
	Message string
	Remedy  string
}

// Error gives a headline, the place with its text, and the remedy.
func (p Problem) Error() string {
	const longestExcerpt = 120
	var out strings.Builder
	out.WriteString(Printable(excerpt.Message(p.Message)))
	switch o := p.Origin; {
	case o.Argument != "":
		fmt.Fprintf(&out, "\n  --> argument %s", Printable(shorten(o.Argument, 4*longestExcerpt)))
	case o.Line > 0 && o.File != "":
		fmt.Fprintf(&out, "\n  --> %s:%d", Printable(excerpt.Within(o.File, longestPath)), o.Line)
		if o.Text != "" {
			fmt.Fprintf(&out, "\n   | %s", Printable(shorten(strings.TrimSpace(o.Text), longestExcerpt)))
		}
	case o.File != "":
		fmt.Fprintf(&out, "\n  --> %s", Printable(excerpt.Within(o.File, longestPath)))
	}
	for _, note := range p.lookalikeNotes() {
		fmt.Fprintf(&out, "\n   = note: %s", note)
	}
	if p.Remedy != "" {
		fmt.Fprintf(&out, "\n   = help: %s", Printable(excerpt.Message(p.Remedy)))
	}
	return out.String()
}

// Problems is the error for bad input: every independent fault that was found.
type Problems []Problem

func (ps Problems) Error() string {
	texts := make([]string, len(ps))
	for i, p := range ps {
		texts[i] = p.Error()
	}
	return strings.Join(texts, "\n\n")
}

// Add appends the problems that are not there yet.
func (ps *Problems) Add(more ...Problem) {
	for _, p := range more {
		if !slices.Contains(*ps, p) {
			*ps = append(*ps, p)
		}
	}
}

// Err returns nil if there are no problems.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Printable replaces control characters, so that a user's text cannot steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return ' '
		} else if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func shorten(text string, longest int) string {
	for i := range text {
		if longest--; longest < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Nearest returns the candidate that a mistyped word most resembles, if any does.
func Nearest(word string, candidates []string) (string, bool) {
	word = shorten(normalise(word), 100)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		plain := normalise(candidate)
		distance := levenshtein.ComputeDistance(word, plain)
		if len(word) >= 3 && (strings.Contains(plain, word) || len(plain) >= 4 && strings.Contains(word, plain)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// normalise makes "TOPOLOGY_AWARE" and "Topology Aware" into "topology-aware".
func normalise(word string) string {
	const longestName = 1000 // and so megabytes of text are not copied for each candidate
	return names.Plain(shorten(word, longestName))
}
