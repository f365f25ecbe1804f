package repo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"

	"hpcsim/internal/cli"
)

// breaks lists the changes since some declarations that could stop a user's program from compiling.
func breaks(t *testing.T, declared *txtar.Archive, today module) (found []string) {
	before := typeCheck(t, declared, today)
	for _, file := range declared.Files {
		old, err := before.Import(file.Name)
		require.NoError(t, err)
		current, err := today.Import(file.Name)
		if err != nil {
			found = append(found, err.Error())
			continue
		}
		for _, change := range apidiff.Changes(old, current).Changes {
			if !change.Compatible {
				found = append(found, file.Name+": "+change.Message)
			}
		}
	}
	return found
}

func TestWhatWasReleasedInGoStillCompiles(t *testing.T) {
	today := compile(t, ".")
	declared := declarations(t, today)
	require.Empty(t, breaks(t, declared, today), "the declarations must be true to the code")
	for _, written := range typeCheck(t, declared, today).public {
		current, err := today.Import(written.Path())
		require.NoError(t, err)
		require.Empty(t, apidiff.Changes(written, current).Changes, "the declarations of %s must leave nothing out", written.Path())
	}
	if *promise {
		path := released + "go-" + cli.Release + ".txtar"
		require.NoFileExists(t, path, "a release is never rewritten: raise cli.Release first")
		require.NoError(t, os.WriteFile(path, txtar.Format(declared), 0o666))
	}

	releases, _ := filepath.Glob(released + "go-*.txtar")
	require.NotEmpty(t, releases)
	for _, path := range releases {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		assert.Empty(t, breaks(t, archive, today), "programs written against %s need these", filepath.Base(path))
	}
}

const smallModule = `
-- hpcsim/internal/notes --
package notes
type Book struct { Pages int; Index *Index }
type Index struct{}
func (Index) Find(word string) int
type Draft struct { Lines int }
-- hpcsim/shapes --
package shapes
import "hpcsim/internal/notes"
const Third = 1.0 / 3
type Point struct { X, Y int; weight int }
type Circle struct { Point; Radius int; *style }
type style struct { Colour string }
type Shape interface { Area() int }
type Closed interface { Sides() int; closed() }
func (Circle) Area() int
func (Circle) Sides() int
func (Circle) closed()
func Notes() *notes.Book
func Largest[S Shape](shapes ...S) S {}
`

func TestChangesThatBreakAProgramAreFound(t *testing.T) {
	load := func(text string) module { return typeCheck(t, txtar.Parse([]byte(text)), nil) }
	declared := txtar.Parse(txtar.Format(declarations(t, load(smallModule))))
	for _, c := range []struct{ name, from, to, want string }{
		{"an embedded field is removed", "{ Point; Radius", "{ X, Y int; Radius", "Circle.Point: removed"},
		{"a hidden embedded field is removed", "; *style }", "}", "Circle.Colour: removed"},
		{"an interface gains a method", "{ Area() int }", "{ Area() int; Sides() int }", "Shape.Sides: added"},
		{"a type no longer implements an interface", "func (Circle) closed()", "", "no longer implements Closed"},
		{"a struct can no longer be compared", "weight int", "weight []int", "Point: old is comparable, new is not"},
		{"a constant changes", "1.0 / 3", "0.333", "Third: value changed"},
		{"a constraint narrows", "[S Shape]", "[S Closed]", "Largest: changed"},
		{"an internal type that is exposed loses a field", "Pages int;", "", "Book.Pages: removed"},
		{"one that is exposed through it changes a method", "word string", "word []byte", "Index.Find: changed"},

		{"an internal type that is not exposed is removed", "type Draft struct { Lines int }", "", ""},
		{"a parameter is renamed", "word string", "term string", ""},
		{"a struct gains a field", "Radius int", "Radius, Width int", ""},
		{"a hidden field is removed", "; weight int", "", ""},
	} {
		require.Contains(t, smallModule, c.from, c.name)
		found := breaks(t, declared, load(strings.Replace(smallModule, c.from, c.to, 1)))
		if c.want == "" {
			assert.Empty(t, found, c.name)
		} else {
			assert.Contains(t, strings.Join(found, "\n"), c.want, c.name)
		}
	}
}
