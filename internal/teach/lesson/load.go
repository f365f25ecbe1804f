package lesson

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hpcsim/internal/input/textfile"
	"hpcsim/scenarios"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

const (
	scenarioSuffix = ".toml"
	textSuffix     = ".lesson.toml"
	maxFileSize    = sim.MiB
)

var teachingOrder = []string{"latency", "amdahl", "bisection", "halo", "dragonfly", "saturation", "allreduce", "aggregators", "fanout", "pim"}

// A name goes into links and command lines, so it must need no quoting.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// A File is one of a lesson's two files.
type File struct{ Name, Text string }

// Files returns the scenario and the text of a built-in lesson, or nil if there is none of that name.
func Files(name string) []File {
	scenario, _ := scenarios.Lessons.Find(name)
	text, ok := scenarios.Lessons.Find(name + ".lesson")
	if !ok {
		return nil
	}
	return []File{{name + scenarioSuffix, scenario.Text}, {name + textSuffix, text.Text}}
}

// Load returns the built-in lessons in teaching order, and then by name those of a folder, unless it is "".
// One with the name of a built-in lesson takes its place. Errors are [settings.Problems].
// Load knows no workload, so it leaves the keys of a scenario to [Lesson.CheckControls].
func Load(folder string) ([]Lesson, error) {
	var lessons []Lesson
	var problems settings.Problems
	for _, name := range teachingOrder {
		files := Files(name)
		for i := range files {
			files[i].Name = "lessons/" + files[i].Name
		}
		l, faults := read(name, files[0], files[1])
		l.Source = "lessons/" + name
		lessons = append(lessons, l)
		problems.Add(faults...)
	}
	if folder == "" {
		return lessons, problems.Err()
	}
	own, err := LoadFolder(folder)
	problems.Add(problemsOf(err)...)
	for _, l := range own {
		if i := slices.IndexFunc(lessons, func(other Lesson) bool { return other.Name == l.Name }); i >= 0 {
			lessons[i] = l
		} else {
			lessons = append(lessons, l)
		}
	}
	return lessons, problems.Err()
}

// LoadFolder is [Load] without the built-in lessons. Beside an error it returns the lessons that have no problem.
func LoadFolder(folder string) (lessons []Lesson, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fileProblem(folder, "the folder of lessons cannot be read: "+err.Error(), "name the folder that holds NAME.toml and NAME.lesson.toml")
	}
	var problems settings.Problems
	for _, entry := range entries {
		name, isText := strings.CutSuffix(entry.Name(), textSuffix)
		// Editors and macOS leave hidden files with the same ending.
		if strings.HasPrefix(name, ".") {
			continue
		}
		if !isText {
			problems.Add(misnamed(entries, folder, entry.Name())...)
			continue
		}
		l, faults := open(folder, name)
		if problems.Add(faults...); faults == nil {
			lessons = append(lessons, l)
		}
	}
	if lessons == nil && problems == nil {
		return nil, fileProblem(folder, "the folder has no file named NAME"+textSuffix, "start one with `hpcsim lesson latency --copy "+folder+"`")
	}
	return lessons, problems.Err()
}

var nearlyText = regexp.MustCompile(`(?i)^(.+?)[._ -]lessons?(\.toml)?(\.txt|\.toml)?$`)

// misnamed reports a file that was meant as the text of a scenario which has none, since the lesson would be missing in class.
func misnamed(entries []fs.DirEntry, folder, file string) settings.Problems {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	match := nearlyText.FindStringSubmatch(file)
	if match == nil || !has(match[1]+scenarioSuffix) || has(match[1]+textSuffix) || has(strings.TrimSuffix(file, scenarioSuffix)+textSuffix) {
		return nil
	}
	return fileProblem(filepath.Join(folder, file), "the text of a lesson is not read under this name", "rename it to "+match[1]+textSuffix)
}

func open(folder, name string) (Lesson, settings.Problems) {
	var problems settings.Problems
	files := []File{{Name: filepath.Join(folder, name+scenarioSuffix)}, {Name: filepath.Join(folder, name+textSuffix)}}
	for i, file := range files {
		var err error
		if files[i].Text, err = textfile.Read(file.Name, maxFileSize); i == 0 && errors.Is(err, fs.ErrNotExist) {
			problems.Add(fileProblem(files[1].Name, "the lesson has no scenario", "write it in "+file.Name)...)
		} else if err != nil {
			problems.Add(fileProblem(file.Name, "the file cannot be read: "+err.Error(), "save it as plain text")...)
		}
	}
	var l Lesson
	if problems == nil {
		l, problems = read(name, files[0], files[1])
	}
	if !plainName.MatchString(name) {
		problems.Add(fileProblem(files[1].Name, fmt.Sprintf("a lesson cannot be named %q", name), "name both files with only the letters a to z, digits, - and _")...)
	}
	return l, problems
}

func fileProblem(path, message, remedy string) settings.Problems {
	return settings.Problems{{Origin: settings.Origin{File: path}, Message: message, Remedy: remedy}}
}

func problemsOf(err error) (problems settings.Problems) {
	if err != nil && !errors.As(err, &problems) {
		return settings.Problems{{Message: err.Error()}}
	}
	return problems
}
