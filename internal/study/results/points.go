package results

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"hpcsim/analysis"
	"hpcsim/internal/record"
	"hpcsim/workloads"
)

// A storedPoint is points/KEY.json, or points/KEY.failed.json. The run's files are in points/KEY.
type storedPoint struct {
	Kind       string                     `json:"kind"`
	Machine    string                     `json:"machine"`
	Validation string                     `json:"validation"`
	Error      string                     `json:"error,omitempty"`
	Check      string                     `json:"check,omitempty"`
	Metrics    map[string]float64         `json:"metrics,omitempty"`
	Details    map[string]json.RawMessage `json:"details,omitempty"`
	Notes      []string                   `json:"notes,omitempty"`
	Files      []string                   `json:"files,omitempty"`
	Recording  *record.Recording          `json:"recording,omitempty"`
}

const (
	pointsFolder = "points/"
	succeeded    = ".json"
	failed       = ".failed.json"
)

// Keep stores a point. Its files are then read from the folder, which frees the memory of the run.
func (f *Folder) Keep(key string, o *analysis.Outcome) error {
	p := storedPoint{Kind: o.Kind.Name, Machine: o.Machine, Validation: o.Validation, Error: o.Error, Recording: o.Recording}
	if o.Result == nil {
		return f.WriteBytes(pointsFolder+key+failed, encode(p))
	}
	p.Check, p.Metrics, p.Details, p.Notes = o.Check, o.Metrics, o.Details, o.Notes
	for _, file := range o.Files {
		if p.Files = append(p.Files, file.Name); !filepath.IsLocal(file.Name) {
			return f.Write(file.Name, nil) // which refuses the name
		} else if err := f.Write(pointsFolder+key+"/"+file.Name, file.Write); err != nil {
			return err
		}
	}
	if err := f.WriteBytes(pointsFolder+key+succeeded, encode(p)); err != nil {
		return err
	}
	_ = os.Remove(f.at(pointsFolder + key + failed))
	o.Files, _ = f.filesOf(key, p.Files)
	return nil
}

func (f *Folder) filesOf(key string, names []string) (files []workloads.File, complete bool) {
	for _, name := range names {
		path := f.at(pointsFolder + key + "/" + name)
		if _, err := os.Stat(path); err != nil || !filepath.IsLocal(name) {
			return nil, false
		}
		files = append(files, workloads.File{Name: name, Write: func(w io.Writer) error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			_, err = io.Copy(w, file)
			return err
		}})
	}
	return files, true
}

// Recall returns a point that succeeded. One that is damaged counts as not there.
func (f *Folder) Recall(key string, kinds []workloads.Kind) (analysis.Outcome, bool) {
	return f.recall(key, succeeded, kinds)
}

func (f *Folder) recall(key, ending string, kinds []workloads.Kind) (o analysis.Outcome, found bool) {
	var p storedPoint
	if readJSON(f.at(pointsFolder+key+ending), &p) != nil {
		return o, false
	}
	o = analysis.Outcome{Error: p.Error, Kind: workloads.Kind{Name: p.Kind}, Machine: p.Machine, Validation: p.Validation, Recording: p.Recording}
	if i := slices.IndexFunc(kinds, func(k workloads.Kind) bool { return k.Name == p.Kind }); i >= 0 {
		o.Kind = kinds[i]
	}
	if ending == failed {
		return o, true
	}
	o.Result = &workloads.Result{Check: p.Check, Metrics: p.Metrics, Details: p.Details, Notes: p.Notes}
	o.Files, found = f.filesOf(key, p.Files)
	return o, found && p.Metrics != nil
}
