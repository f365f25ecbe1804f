package program

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"hpcsim/sim/settings"
)

// An input is a file or a folder that is copied into a run's folder, under a name there.
type input struct{ path, name string }

// findInputs adds to the listed inputs the arguments that name a file beside the scenario.
func (w *workload) findInputs(keys *settings.Table) (inputs []input) {
	for _, path := range w.listedInputs {
		inputs = append(inputs, input{path, filepath.Base(path)})
	}
	for _, argument := range w.command[1:] {
		path := filepath.Join(w.scenarioFolder, argument)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && filepath.IsLocal(argument) {
			inputs = append(inputs, input{path, argument})
			keys.AddInput(path)
		}
	}
	return inputs
}

// forgottenInput gives advice if a program that failed spoke of a file which lies beside the scenario, and was not copied.
func (w *workload) forgottenInput(lastWords string) string {
	for _, name := range strings.FieldsFunc(lastWords, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"':,()`, r) }) {
		name = filepath.Clean(strings.TrimSuffix(name, "."))
		top, _, _ := strings.Cut(name, "/")
		path := filepath.Join(w.scenarioFolder, name)
		isCopied := slices.ContainsFunc(w.inputs, func(i input) bool { return filepath.Clean(i.name) == name || i.name == top })
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0 && filepath.IsLocal(name) && !isCopied {
			return fmt.Sprintf("\n   = help: each run has a new folder, and %q was not copied there; add workload.inputs = [%q]", name, top)
		}
	}
	return ""
}

func (i input) copyInto(folder string) error {
	target := filepath.Join(folder, i.name)
	if info, err := os.Stat(i.path); err != nil {
		return err
	} else if info.IsDir() {
		return os.CopyFS(target, os.DirFS(i.path))
	} else if err := os.MkdirAll(filepath.Dir(target), fs.ModePerm); err != nil {
		return err
	}
	from, err := os.Open(i.path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(target)
	if err != nil {
		return err
	}
	defer to.Close()
	_, err = io.Copy(to, from)
	return err
}
