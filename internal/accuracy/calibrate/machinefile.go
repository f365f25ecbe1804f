package calibrate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hpcsim/analysis"
	"hpcsim/internal/input/machinefile"
	"hpcsim/sim/settings"
)

// A machineFile is the keys of one, in order, with their comments.
type machineFile struct {
	keys     []string
	values   map[string]settings.Value
	comments map[string]string
}

func (m *machineFile) set(key string, value settings.Value, comment string) {
	if !slices.Contains(m.keys, key) {
		m.keys = append(m.keys, key)
	}
	m.values[key], m.comments[key] = value, comment
}

var provenance = regexp.MustCompile(`#\s*(sourced|fitted|assumed)`)

// include takes in the keys of another machine file, and of those that it builds on, so that the result needs none of them.
func (m *machineFile) include(path string) error {
	var names []string
	var documents []*settings.Document
	err := machinefile.Read(path, func(path string, document *settings.Document) {
		names, documents = append(names, filepath.Base(path)), append(documents, document)
	})
	for i, document := range slices.Backward(documents) {
		for key, value := range document.All() {
			comment := "from " + names[i]
			if mark := provenance.FindStringSubmatch(value.Origin().Text); mark != nil {
				comment = mark[1] + "; " + comment
			}
			if key != "machine.validation" && (key != "machine.preset" || !machinefile.IsNamedBy(value)) {
				m.set(key, value, comment)
			}
		}
	}
	return err
}

func (m *machineFile) text() string {
	tables, lines := []string{"machine", "machine.gpu", "machine.gpu.nccl", "machine.storage"}, map[string]string{}
	for _, key := range m.keys {
		name, table := key, tables[0]
		for _, candidate := range tables {
			if within, is := strings.CutPrefix(key, candidate+"."); is {
				name, table = within, candidate
			}
		}
		one, _ := settings.ParseTOML("", "")
		one.Set("machine."+name, m.values[key])
		_, line, _ := strings.Cut(strings.TrimSpace(one.TOML()), "\n")
		if m.comments[key] != "" && key != "machine.preset" && key != "machine.kind" {
			line += "  # " + settings.Printable(strings.ToValidUTF8(m.comments[key], "?"))
		}
		lines[table] += line + "\n"
	}
	text := "# Written by `hpcsim calibrate`. Give this file's name as a scenario's machine.preset.\n"
	for _, table := range tables {
		if lines[table] != "" {
			text += "\n[" + table + "]\n" + lines[table]
		}
	}
	return text
}

// Save writes the machine with its fitted keys, as a file that can stand for a preset. Overrides are those of the fit.
// The file needs nothing outside its folder, and the result names the files that were copied there for that.
func (c *Calibration) Save(path string, overrides []string) (copies []string, err error) {
	m := &machineFile{values: map[string]settings.Value{}, comments: map[string]string{}}
	given, _ := settings.ParseTOML("", "")
	for _, override := range slices.Concat(overrides, c.equipment) {
		if key, values, _ := settings.ParseArgument(override); strings.HasPrefix(key, "machine.") { // the fit has checked them
			given.Set(key, values[0])
		}
	}
	if base, builds := given.Get("machine.preset"); builds && machinefile.IsNamedBy(base) {
		if err := m.include(base.Path()); err != nil {
			return nil, err
		}
		given.Delete("machine.preset")
	}
	for key, value := range given.All() {
		m.set(key, value, "assumed")
	}
	for _, override := range c.equipment {
		if key := keyOf(override); key == "machine.gpu.count" || key == "machine.gpu.name" {
			m.comments[key] = "sourced; from the measurements"
		}
	}
	for _, key := range c.pathKeys {
		if value, named := m.values[key]; named && key != "machine.preset" {
			name, copied, err := bringBeside(path, value.Path())
			if err != nil {
				return nil, err
			} else if copied {
				copies = append(copies, filepath.Join(filepath.Dir(path), name))
			}
			m.set(key, value.WithText(filepath.ToSlash(name)), "")
		}
	}
	m.set("machine.validation", settings.Value{}.WithText(strings.ToValidUTF8(c.validation(), "?")), "")
	for _, key := range c.Keys {
		if key.isFitted() {
			_, values, _ := settings.ParseArgument("value=" + key.Value)
			m.set(key.Name, values[0], "fitted; "+key.remark())
		}
	}
	text := m.text()
	if lines := c.leftAlone(); lines != nil {
		text += "\n# Not determined by the data, and left as they were:\n#   " + strings.Join(lines, "\n#   ") + "\n"
	}
	return copies, os.WriteFile(path, []byte(text), 0o666)
}

func (c *Calibration) validation() string {
	var files []string
	for _, row := range c.Rows {
		if name := filepath.Base(row.Origin.File); !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	const mostNamed = 8
	if len(files) > mostNamed { // every run prints this line
		files = []string{fmt.Sprintf("%s and %d other files", files[0], len(files)-1)}
	}
	line, fitted, heldOut := "fitted to "+strings.Join(files, ", "), c.Errors(false), c.Errors(true)
	if c.Unfinished != "" {
		line = "UNFINISHED, since " + c.Unfinished + "; " + line
	} else if c.Failure != "" {
		line = "FAILED, since " + c.Failure + "; " + line
	}
	worst := fitted
	if heldOut.Worst > fitted.Worst {
		worst = heldOut
	}
	if heldOut.Rows > 0 {
		line += fmt.Sprintf("; the median error on %s held out is %.1f%%", analysis.Count(heldOut.Rows, "row"), 100*heldOut.Median)
	} else {
		line += fmt.Sprintf(", and not checked on other rows; the median error is %.1f%%", 100*fitted.Median)
	}
	return line + fmt.Sprintf(", and the worst of all rows is %.1f%% (%s)", 100*worst.Worst, worst.WorstAt) + c.caveat
}

// bringBeside returns the name by which a machine file can find another file wherever its folder goes.
// A file from outside that folder is copied into it, and never over a different one.
func bringBeside(machineFile, path string) (name string, copied bool, err error) {
	resolved := func(path string) string {
		absolute, _ := filepath.Abs(path)
		target, _ := filepath.EvalSymlinks(absolute)
		return target
	}
	folder := filepath.Dir(machineFile)
	if name, err = filepath.Rel(resolved(folder), resolved(path)); err == nil && filepath.IsLocal(name) {
		return name, false, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", false, err
	}
	for number := 1; ; number++ {
		if name = filepath.Base(path); number > 1 {
			name = fmt.Sprint(number, "-", name)
		}
		target := filepath.Join(folder, name)
		if info, err := os.Lstat(target); strings.EqualFold(name, filepath.Base(machineFile)) {
			continue
		} else if errors.Is(err, fs.ErrNotExist) {
			return name, true, os.WriteFile(target, content, 0o666)
		} else if err != nil {
			return "", false, err
		} else if info.Mode().IsRegular() {
			if there, _ := os.ReadFile(target); bytes.Equal(there, content) {
				return name, true, nil
			}
		}
	}
}
