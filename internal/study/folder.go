package study

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"hpcsim/analysis"
	"hpcsim/workloads"
)

// A Folder keeps the results of a study.
type Folder struct{ path string }

// OpenFolder creates a folder, and proves that it can be written before any time is spent on runs.
func OpenFolder(path string) (Folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return Folder{}, err
	}
	probe, err := os.CreateTemp(path, ".probe-")
	if err != nil {
		return Folder{}, err
	}
	return Folder{path}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// runsFolder holds a folder of files for each run that has any, named by its run_id.
const runsFolder = "runs"

func outputsOf(results *analysis.Study) (files []workloads.File) {
	for id, outcome := range results.Outcomes {
		if outcome.Result == nil {
			continue
		}
		for _, file := range outcome.Files {
			files = append(files, workloads.File{Name: fmt.Sprintf("%s/%d/%s", runsFolder, id, file.Name), Write: file.Write})
		}
	}
	return files
}

// Save writes the results, the resolved scenario and the runs' files. Earlier
// files that differ are not destroyed: they move to a numbered folder, which it returns.
func (f Folder) Save(results *analysis.Study, resolved string) (earlier string, err error) {
	files := append([]workloads.File{
		{Name: "results.json", Write: results.WriteJSON},
		{Name: "results.csv", Write: results.WriteCSV},
		{Name: "scenario.resolved.toml", Write: func(w io.Writer) error { _, err := io.WriteString(w, resolved); return err }},
	}, outputsOf(results)...)
	if slices.ContainsFunc(files, f.differs) {
		if earlier, err = f.setAside(files[0].Name, files[1].Name, files[2].Name, runsFolder); err != nil {
			return earlier, err
		}
	}
	for _, file := range files {
		if !filepath.IsLocal(file.Name) || path.Clean(file.Name) != file.Name {
			return earlier, fmt.Errorf("a run's file cannot be named %q", file.Name)
		}
		if err := writeAtomically(filepath.Join(f.path, file.Name), file.Write); err != nil {
			return earlier, err
		}
	}
	return earlier, nil
}

// differs reports whether the folder holds another file of that name.
func (f Folder) differs(file workloads.File) bool {
	old, err := os.ReadFile(filepath.Join(f.path, file.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	var fresh bytes.Buffer
	return err != nil || file.Write(&fresh) != nil || !bytes.Equal(old, fresh.Bytes())
}

func (f Folder) setAside(names ...string) (string, error) {
	for n := 1; ; n++ {
		aside := filepath.Join(f.path, fmt.Sprint("earlier-", n))
		if err := os.Mkdir(aside, 0o777); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		for _, name := range names {
			if err := os.Rename(filepath.Join(f.path, name), filepath.Join(aside, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return aside, err
			}
		}
		return aside, nil
	}
}

func writeAtomically(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temporary, err := os.Create(fmt.Sprintf("%s.%d.tmp", name, os.Getpid()))
	if err != nil {
		return err
	}
	if err = errors.Join(write(temporary), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), name)
	}
	if err != nil {
		os.Remove(temporary.Name())
	}
	return err
}
