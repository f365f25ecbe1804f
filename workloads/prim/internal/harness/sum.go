package harness

import (
	"fmt"
	"strings"
)

// A Sum is a number of bytes with the arithmetic that gives it.
type Sum []term

type term struct {
	count, size int
	what        string
}

// Bytes starts a sum with count things of some size.
func Bytes(count, size int, what string) Sum { return Sum{{count, size, what}} }

// Plus adds count things of some size.
func (s Sum) Plus(count, size int, what string) Sum { return append(s, term{count, size, what}) }

// Total returns the number.
func (s Sum) Total() (bytes int) {
	for _, t := range s {
		bytes += t.count * t.size
	}
	return bytes
}

func (s Sum) String() string {
	var terms []string
	for _, t := range s {
		if t.count == 1 && t.size > 0 {
			terms = append(terms, fmt.Sprintf("%d B of %s", t.size, t.what))
		} else if t.count*t.size > 0 {
			terms = append(terms, fmt.Sprintf("%d × %d B of %s", t.count, t.size, t.what))
		}
	}
	return fmt.Sprintf("%s = %d B", strings.Join(terms, " + "), s.Total())
}
