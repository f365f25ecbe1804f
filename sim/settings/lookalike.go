package settings

import (
	"cmp"
	"strings"
)

const curlyQuotes = "“”„‘’«»"

// lookalikes are what slides, web pages and old editors put in place of the characters that were meant.
var lookalikes = []struct{ characters, note string }{
	{curlyQuotes, `this has curly quotes, as in text copied from a slide; type straight ones: "`},
	{"‐‑‒–—−", "this has a typographic dash, as in text copied from a slide; type - or --, and .. for a range"},
	{"\u00a0\u2007\u2009\u202f\u200b\u2060\ufeff", "this has a no-break or zero-width space, as in text copied from a web page; type its spaces again"},
	{"\ufffd", "this has bytes that are not UTF-8, as from an editor that saves in Windows-1252; save the file as UTF-8"},
}

// lookalikeNotes names the characters that a user cannot see to be wrong.
func (p Problem) lookalikeNotes() (notes []string) {
	line, _, _ := strings.Cut(p.Origin.Text, " #")
	written := cmp.Or(p.Origin.Argument, line, p.Message)
	for _, l := range lookalikes {
		if strings.ContainsAny(written, l.characters) {
			notes = append(notes, l.note)
		}
	}
	return notes
}
