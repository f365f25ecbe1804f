// Package scenario reads a scenario with its overrides and its sweep, and checks every point before any runs.
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hpcsim/internal/input/textfile"
	"hpcsim/internal/scenario/together"
	"hpcsim/machine/platform"
	"hpcsim/scenarios"
	"hpcsim/sim"
	"hpcsim/sim/settings"
)

const (
	maxFileSize = 16 * sim.MiB
	sweepPrefix = "sweep."
)

// A Scenario is one or more runs to make.
type Scenario struct {
	base *settings.Document
	sweep
	// faults are those of the sweep and the overrides, and lost the keys that they left without a value.
	faults settings.Problems
	lost   []string
}

// Open reads a scenario file, or else the built-in scenario of that name, and
// applies KEY=VALUE overrides. Its errors are [settings.Problems].
func Open(source string, overrides []string) (*Scenario, error) {
	document, err := load(source)
	if err != nil {
		return nil, err
	}
	return New(document, overrides)
}

// OpenToCheck is Open for a caller that goes straight on to [Scenario.Check] or [Scenario.Platform].
// Faults in the sweep and the overrides wait for those, so that they come with all the others.
func OpenToCheck(source string, overrides []string) (*Scenario, error) {
	document, err := load(source)
	if err != nil {
		return nil, err
	}
	return assemble(document, overrides), nil
}

// OpenMachine is OpenToCheck for commands that also take the name of a preset.
func OpenMachine(source string, overrides []string) (*Scenario, error) {
	if _, isPreset := scenarios.Presets.Find(source); !isPreset || isFile(source) {
		return OpenToCheck(source, overrides)
	}
	document, err := settings.ParseTOML(source, fmt.Sprintf("machine.preset = %q", source))
	if err != nil {
		return nil, err
	}
	return assemble(document, overrides), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func load(source string) (*settings.Document, error) {
	if builtIn, ok := scenarios.Find(source); ok && !isFile(source) {
		return settings.ParseTOML(source, builtIn.Text)
	}
	text, err := textfile.Read(source, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, NotFound(source, "no file or built-in scenario")
	} else if err != nil {
		return nil, settings.Problems{{Origin: settings.Origin{File: source}, Message: "the scenario cannot be read: " + err.Error(), Remedy: "name a TOML file"}}
	}
	return settings.ParseTOML(source, text)
}

// NotFound is the error for a name that is no scenario's, with the nearest that is.
func NotFound(name, what string) error {
	remedy := "`hpcsim list` shows the built-in scenarios"
	if isFile(name + ".toml") {
		remedy = fmt.Sprintf("did you mean the file %q?", name+".toml")
	} else if strings.HasPrefix(name, "lessons/") {
		remedy = "`hpcsim lesson` lists the built-in lessons"
	} else if nearest, ok := settings.Nearest(strings.TrimSuffix(filepath.Base(name), ".toml"), scenarios.Examples.Names()); ok {
		remedy = fmt.Sprintf("did you mean the built-in scenario `%s`?", nearest)
	}
	return settings.Problems{{Message: fmt.Sprintf("there is %s named %q", what, name), Remedy: remedy}}
}

// New takes the sweep out of a document, and applies overrides.
func New(document *settings.Document, overrides []string) (*Scenario, error) {
	s := assemble(document, overrides)
	return s, s.faults.Err()
}

// assemble goes on past a fault, with the part of the sweep that is sound.
func assemble(document *settings.Document, overrides []string) *Scenario {
	s := &Scenario{base: document.Clone()}
	s.faults = s.readSweep(document)
	for _, override := range overrides {
		s.faults.Add(s.apply(override)...)
	}
	if s.lost != nil { // the rules may name those keys
		s.together, s.exclusions = nil, nil
	}
	if problems := s.layOut(); problems != nil {
		s.faults.Add(problems...)
		s.base, s.sweep = s.withFirstValues(), sweep{}
	}
	return s
}

func (s *Scenario) withFirstValues() *settings.Document {
	document := s.base.Clone()
	for _, a := range s.axes {
		document.Set(a.key, a.values.at(0))
	}
	return document
}

func (s *Scenario) apply(override string) settings.Problems {
	key, written, err := settings.ParseArgument(override)
	if err != nil {
		key, _, _ = strings.Cut(override, "=")
		s.lost = append(s.lost, key)
		return problemsOf(err)
	} else if key = strings.TrimPrefix(key, sweepPrefix); s.setRule(key, written) {
		return nil
	}
	values, problems := expandRanges(key, written)
	if problems == nil {
		s.override(key, values)
	} else {
		s.lost = append(s.lost, key)
	}
	return problems
}

// rivals are keys that say one thing in different ways.
var rivals = [][]string{{"job.nodes", "job.ranks"}, {"workload.file", "workload.text"}, {"workload.fanout", "workload.tree", "workload.topology_file"}}

func rivalsOf(key string) []string {
	for _, set := range rivals {
		if slices.Contains(set, key) {
			return slices.DeleteFunc(slices.Clone(set), func(other string) bool { return other == key })
		}
	}
	return nil
}

// override sets or sweeps a key, in place of whatever the file does with it or with its rivals.
func (s *Scenario) override(key string, values valueList) {
	for _, rival := range rivalsOf(key) {
		if value, _ := s.base.Get(rival); value.Origin().Argument == "" {
			s.base.Delete(rival)
		}
		s.axes = slices.DeleteFunc(s.axes, func(a axis) bool { return a.key == rival && a.values.at(0).Origin().Argument == "" })
	}
	place := slices.IndexFunc(s.axes, func(a axis) bool { return a.key == key })
	switch {
	case values.len() > 1 && place >= 0:
		s.axes[place] = axis{key: key, values: values}
	case values.len() > 1:
		s.axes = append(s.axes, axis{key: key, values: values})
	default:
		s.axes = slices.DeleteFunc(s.axes, func(a axis) bool { return a.key == key })
		s.base.Set(key, values.at(0))
	}
}

// FromOverrides makes a scenario of nothing but KEY=VALUE arguments.
func FromOverrides(overrides ...string) (*Scenario, error) {
	empty, err := settings.ParseTOML("", "")
	if err != nil {
		return nil, err
	}
	return New(empty, overrides)
}

// Name returns the scenario's name, or else its file's.
func (s *Scenario) Name() string {
	if name, ok := s.base.Get("name"); ok {
		return name.String()
	}
	return strings.TrimSuffix(filepath.Base(s.base.File()), ".toml")
}

func (s *Scenario) document(point int) *settings.Document {
	document := s.base.Clone()
	for _, param := range s.Params(point) {
		document.Set(param.Key, param.Value)
	}
	return document
}

// Only returns the scenario of one point, with more overrides.
func (s *Scenario) Only(point int, overrides ...string) (*Scenario, error) {
	return New(s.document(point), overrides)
}

// AllSeedsOf is Only, except that it keeps any sweep of the seed.
func (s *Scenario) AllSeedsOf(point int) (*Scenario, error) {
	document := s.document(point)
	if i := s.axisOf(SeedKey); i >= 0 && s.axes[i].repeats {
		document.Set(SeedKey, s.axes[i].values.at(0))
		document.Set("repetitions", *s.repetitions)
	} else if i >= 0 {
		document.Set(sweepPrefix+SeedKey, settings.Value{}.WithItems(slices.Collect(s.axes[i].values.all())))
	}
	return New(document, nil)
}

// table starts to read a point.
func (s *Scenario) table(point int) *settings.Table {
	root := settings.NewTable(s.document(point))
	settings.Text("name", "a title for the results").Read(root)
	return root
}

// Platform reads the machine and the job of a point, and ignores its workload.
func (s *Scenario) Platform(point int) (*platform.Platform, error) {
	root := s.table(point)
	p := platform.Read(root, 0)
	root.Table("workload").Skip()
	root.Table("expect").Skip()
	root.Table(together.Key).Skip()
	root.RejectUnknown()
	return p, slices.Concat(s.faults, s.besidesSweep(root.Err())).Err()
}

// IsMachineFile reports whether there is a [machine] and nothing else.
func (s *Scenario) IsMachineFile() (only bool) {
	for key := range s.base.All() {
		if only = strings.HasPrefix(key, "machine."); !only {
			break
		}
	}
	return only && s.axes == nil
}
