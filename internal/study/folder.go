package study

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hpcsim/analysis"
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

type output struct {
	name string
	data []byte
}

// Save writes the results and the resolved scenario. Earlier files that differ
// are not destroyed: they move to a numbered folder, which it returns.
func (f Folder) Save(results *analysis.Study, resolved string) (earlier string, err error) {
	var asJSON, asCSV bytes.Buffer
	if err := errors.Join(results.WriteJSON(&asJSON), results.WriteCSV(&asCSV)); err != nil {
		return "", err
	}
	outputs := []output{{"scenario.resolved.toml", []byte(resolved)}, {"results.csv", asCSV.Bytes()}, {"results.json", asJSON.Bytes()}}
	if earlier, err = f.setAside(outputs); err != nil {
		return "", err
	}
	for _, o := range outputs {
		if err := writeAtomically(filepath.Join(f.path, o.name), o.data); err != nil {
			return earlier, err
		}
	}
	return earlier, nil
}

func (f Folder) setAside(outputs []output) (string, error) {
	var present []string
	differs := false
	for _, o := range outputs {
		old, err := os.ReadFile(filepath.Join(f.path, o.name))
		if !errors.Is(err, fs.ErrNotExist) {
			present, differs = append(present, o.name), differs || !bytes.Equal(old, o.data)
		}
	}
	if !differs {
		return "", nil
	}
	for n := 1; ; n++ {
		aside := filepath.Join(f.path, fmt.Sprint("earlier-", n))
		err := os.Mkdir(aside, 0o777)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		for _, name := range present {
			if err == nil {
				err = os.Rename(filepath.Join(f.path, name), filepath.Join(aside, name))
			}
		}
		return aside, err
	}
}

func writeAtomically(path string, data []byte) error {
	temporary := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	err := os.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		os.Remove(temporary)
	}
	return err
}
