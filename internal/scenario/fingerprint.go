package scenario

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// hashSettings covers what a point sets, but not how it is named or judged, nor the order of its keys.
func hashSettings(document *settings.Document, point *Point) [32]byte {
	types := map[string]string{}
	for _, d := range point.Declarations() {
		types[d.Name] = d.Type
	}
	lines := []string{fmt.Sprint(SeedKey, "=", point.Platform.Seed)}
	for key, value := range document.All() {
		text := value.String()
		switch types[key] {
		case settings.PathType:
			text = filepath.Base(text) // its content is hashed apart
		case "size", "time", "rate", "frequency", "integer", "number", "choice":
			text = meaning(text)
		}
		if key != "name" && key != SeedKey && !strings.HasPrefix(key, "expect.") {
			lines = append(lines, fmt.Sprintf("%q=%q", key, text))
		}
	}
	lines = append(lines, orderOfTables(document)...)
	slices.Sort(lines)
	return sha256.Sum256([]byte(strings.Join(lines, "\n")))
}

// orderOfTables has a line for each table whose tables the user names, such as phases and memory tiers, since their order counts.
func orderOfTables(document *settings.Document) (lines []string) {
	within := map[string][]string{}
	for key := range document.All() {
		parts := strings.Split(key, ".")
		for depth := 2; depth < len(parts)-1 && parts[0] != "expect"; depth++ {
			if parent := strings.Join(parts[:depth], "."); !slices.Contains(within[parent], parts[depth]) {
				within[parent] = append(within[parent], parts[depth])
			}
		}
	}
	for parent, names := range within {
		lines = append(lines, fmt.Sprintf("%q has %q", parent, names))
	}
	return lines
}

// An input is a file or folder that points read.
type input struct {
	path, stamp string
	content     func() ([]byte, error) // a hash
}

func (p *Plan) inputsOf(point *Point) (inputs []*input) {
	for _, path := range point.keys.Inputs() {
		if p.inputs[path] == nil {
			p.inputs[path] = &input{path, stampOf(path), sync.OnceValues(func() ([]byte, error) { return hashContent(path) })}
		}
		inputs = append(inputs, p.inputs[path])
	}
	return inputs
}

// eachFile visits a file, or those in a folder and its folders, in the order of their names.
func eachFile(path string, depth int, visit func(path string, info fs.FileInfo) error) error {
	const deepest = 2 // and so a link cannot lead in a circle
	info, err := os.Stat(path)
	if err != nil || info.IsDir() && depth == deepest {
		return err
	} else if !info.IsDir() {
		return visit(path, info)
	}
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		inner := filepath.Join(path, entries[i].Name())
		if _, notResults := os.Stat(filepath.Join(inner, ResultsMarker)); notResults != nil {
			err = eachFile(inner, depth+1, visit)
		}
	}
	return err
}

// ResultsMarker is the file by which a folder of results is known. One that lies among the inputs is not part of them.
const ResultsMarker = "hpcsim-folder.json"

func stampOf(path string) string {
	hash := sha256.New()
	err := eachFile(path, 0, func(path string, info fs.FileInfo) error {
		_, err := fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		return err
	})
	return fmt.Sprint(hash.Sum(nil), err)
}

func (in *input) checkUnchanged() error {
	if stampOf(in.path) != in.stamp {
		return fmt.Errorf("%s changed while the study was running; run it again", in.path)
	}
	return nil
}

func hashContent(root string) ([]byte, error) {
	hash := sha256.New()
	err := eachFile(root, 0, func(path string, info fs.FileInfo) error {
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file, so it cannot be told later whether it has changed", path)
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		name, _ := filepath.Rel(root, path)
		fmt.Fprintln(hash, filepath.ToSlash(name), info.Size())
		_, err = io.Copy(hash, file)
		return err
	})
	return hash.Sum(nil), err
}

// Fingerprint is the same for two points only if they set the same keys, and read files of the same content, in the same model.
func (p *Plan) Fingerprint(point int, model string) (string, error) {
	const kept = 16
	p.fingerprinted = true
	hash := sha256.New()
	fmt.Fprintln(hash, model, p.points[point].settings)
	for _, in := range p.points[point].inputs {
		content, err := in.content()
		if err != nil {
			return "", err
		}
		hash.Write(content)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:kept]), nil
}

// Reads reports whether a file is the scenario, or one that it names.
func (s *Scenario) Reads(path string, kinds []workloads.Kind) bool {
	target, err := os.Stat(path)
	if err != nil {
		return false
	}
	point, _ := s.Prepare(0, kinds)
	paths := append(point.keys.Inputs(), s.base.File())
	for _, a := range s.axes {
		for value := range a.values.all() {
			paths = append(paths, value.Path())
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, target)
	})
}
