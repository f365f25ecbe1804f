// Package scenarios holds the TOML files that are built into hpcsim: example
// scenarios, the presets of real machines, and lessons.
package scenarios

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	"hpcsim/sim/settings"
)

//go:embed *.toml presets/*.toml lessons/*.toml
var files embed.FS

// The built-in collections.
var (
	Examples = newCollection(".")
	Presets  = newCollection("presets")
	// Lessons has two files for each: its scenario NAME, and its text NAME.lesson.
	Lessons = newCollection("lessons")
)

// Find returns an example by its name, or a lesson's scenario by lessons/NAME.
func Find(name string) (File, bool) {
	if lesson, ok := strings.CutPrefix(name, "lessons/"); ok && !strings.HasSuffix(lesson, ".lesson") {
		return Lessons.Find(lesson)
	}
	return Examples.Find(name)
}

// A File is a built-in TOML file.
type File struct {
	Name string
	// Summary is the comment on its first line.
	Summary  string
	Text     string
	document func() *settings.Document
}

// Document returns the file's keys, which callers must not change. A run parses only the files that it needs.
func (f File) Document() *settings.Document { return f.document() }

// A Collection is a folder of built-in files.
type Collection struct{ load func() []File }

func newCollection(folder string) Collection {
	return Collection{sync.OnceValue(func() (list []File) {
		paths, _ := fs.Glob(files, path.Join(folder, "*.toml"))
		for _, name := range paths {
			data, _ := files.ReadFile(name)
			text := strings.ReplaceAll(string(data), "\r\n", "\n")
			document := sync.OnceValue(func() *settings.Document {
				document, err := settings.ParseTOML(name, text)
				if err != nil {
					panic(err) // the tests use every file
				}
				return document
			})
			first, _, _ := strings.Cut(text, "\n")
			list = append(list, File{strings.TrimSuffix(path.Base(name), ".toml"), strings.TrimPrefix(first, "# "), text, document})
		}
		return list
	})}
}

// Files returns the files, sorted by name.
func (c Collection) Files() []File { return c.load() }

// Names returns the names of the files, without ".toml".
func (c Collection) Names() (names []string) {
	for _, file := range c.load() {
		names = append(names, file.Name)
	}
	return names
}

// Find returns the file with a name.
func (c Collection) Find(name string) (File, bool) {
	for _, file := range c.load() {
		if file.Name == name {
			return file, true
		}
	}
	return File{}, false
}
