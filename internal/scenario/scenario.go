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

	"hpcsim/internal/textfile"
	"hpcsim/machine/platform"
	"hpcsim/scenarios"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

const (
	maxFileSize = 16 * sim.MiB
	maxPoints   = 1_000_000
	sweepPrefix = "sweep."
)

// A Scenario is one or more runs to make.
type Scenario struct {
	base *settings.Document
	axes []axis
}

// An axis is a swept key.
type axis struct {
	key    string
	values []settings.Value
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

// OpenMachine is Open for commands that also take the name of a preset.
func OpenMachine(source string, overrides []string) (*Scenario, error) {
	if _, isPreset := scenarios.Presets.Find(source); !isPreset || isFile(source) {
		return Open(source, overrides)
	}
	document, err := settings.ParseTOML(source, fmt.Sprintf("machine.preset = %q", source))
	if err != nil {
		return nil, err
	}
	return New(document, overrides)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func load(source string) (*settings.Document, error) {
	if builtIn, ok := scenarios.Examples.Find(source); ok && !isFile(source) {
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
	if nearest, ok := settings.Nearest(strings.TrimSuffix(filepath.Base(name), ".toml"), scenarios.Examples.Names()); ok {
		remedy = fmt.Sprintf("did you mean the built-in scenario `%s`?", nearest)
	}
	return settings.Problems{{Message: fmt.Sprintf("there is %s named %q", what, name), Remedy: remedy}}
}

// New takes the sweep out of a document, and applies overrides.
func New(document *settings.Document, overrides []string) (*Scenario, error) {
	s := &Scenario{base: document.Clone()}
	var problems settings.Problems
	for key, value := range document.All() {
		if key == "sweep" {
			problems.Add(settings.Problem{Origin: value.Origin(), Message: "`sweep` must be a table", Remedy: `write [sweep], and below it lines like "job.nodes" = [512, 1024]`})
		} else if swept, ok := strings.CutPrefix(key, sweepPrefix); ok {
			s.base.Delete(key)
			values, _ := value.Items()
			if len(values) == 0 {
				problems.Add(settings.Problem{Origin: value.Origin(), Message: fmt.Sprintf("the sweep of `%s` needs a list of values", swept), Remedy: "write them in brackets, as in [8, 16]"})
			}
			s.axes = append(s.axes, axis{swept, values})
		}
	}
	s.base.DeleteHeadings("sweep")
	for _, override := range overrides {
		var faults settings.Problems
		if key, values, err := settings.ParseArgument(override); errors.As(err, &faults) {
			problems.Add(faults...)
		} else {
			s.override(strings.TrimPrefix(key, sweepPrefix), values)
		}
	}
	points := 1
	for _, a := range s.axes {
		if points *= len(a.values); points > maxPoints {
			problems.Add(settings.Problem{Origin: a.values[0].Origin(), Message: fmt.Sprintf("the sweep has more than %d points", maxPoints), Remedy: "sweep fewer keys or values at a time"})
			break
		}
	}
	return s, problems.Err()
}

// rivals are keys that say one thing in different ways.
var rivals = [][]string{{"job.nodes", "job.ranks"}, {"workload.fanout", "workload.tree", "workload.topology_file"}}

func rivalsOf(key string) []string {
	for _, set := range rivals {
		if slices.Contains(set, key) {
			return slices.DeleteFunc(slices.Clone(set), func(other string) bool { return other == key })
		}
	}
	return nil
}

// override sets or sweeps a key, in place of whatever the file does with it or with its rivals.
func (s *Scenario) override(key string, values []settings.Value) {
	for _, rival := range rivalsOf(key) {
		if value, _ := s.base.Get(rival); value.Origin().Argument == "" {
			s.base.Delete(rival)
		}
		s.axes = slices.DeleteFunc(s.axes, func(a axis) bool { return a.key == rival && len(a.values) > 0 && a.values[0].Origin().Argument == "" })
	}
	place := slices.IndexFunc(s.axes, func(a axis) bool { return a.key == key })
	switch {
	case len(values) > 1 && place >= 0:
		s.axes[place] = axis{key, values}
	case len(values) > 1:
		s.axes = append(s.axes, axis{key, values})
	default:
		s.axes = slices.DeleteFunc(s.axes, func(a axis) bool { return a.key == key })
		s.base.Set(key, values[0])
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

// Len returns the number of points.
func (s *Scenario) Len() int {
	points := 1
	for _, a := range s.axes {
		points *= len(a.values)
	}
	return points
}

// Params returns the swept values at a point. The last key varies fastest.
func (s *Scenario) Params(point int) []workloads.Param {
	params := make([]workloads.Param, len(s.axes))
	for i, a := range slices.Backward(s.axes) {
		params[i], point = workloads.Param{Key: a.key, Value: a.values[point%len(a.values)]}, point/len(a.values)
	}
	return params
}

// table starts to read a point.
func (s *Scenario) table(point int) *settings.Table {
	document := s.base.Clone()
	for _, param := range s.Params(point) {
		document.Set(param.Key, param.Value)
	}
	root := settings.NewTable(document)
	settings.Text("name", "a title for the results").Read(root)
	return root
}

// Platform reads the machine and the job of a point, and ignores its workload.
func (s *Scenario) Platform(point int) (*platform.Platform, error) {
	root := s.table(point)
	p := platform.Read(root, 0)
	root.Table("workload").Skip()
	root.Table("expect").Skip()
	root.RejectUnknown()
	return p, root.Err()
}
