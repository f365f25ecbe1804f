package repo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// A module is the types of a Go module's packages.
type module struct {
	types.Importer
	// public has the packages that another module can import.
	public []*types.Package
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// compile returns the module in a folder as the installed Go sees it.
func compile(t *testing.T, folder string) module {
	var stderr strings.Builder
	list := exec.CommandContext(t.Context(), "go", "list", "-buildvcs=false", "-deps", "-export", "-json=ImportPath,Name,Export,DepOnly,Dir,GoFiles", "./...")
	list.Dir, list.Stderr = folder, &stderr
	output, err := list.Output()
	require.NoError(t, err, stderr.String())

	exports := map[string]string{}
	m := module{Importer: importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		if exports[path] == "" {
			return nil, fmt.Errorf("%s is no longer part of the build", path)
		}
		return os.Open(exports[path])
	})}
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var p struct {
			ImportPath, Name, Export, Dir string
			DepOnly                       bool
			GoFiles                       []string
		}
		require.NoError(t, packages.Decode(&p))
		exports[p.ImportPath] = p.Export
		if p.DepOnly || p.Name == "main" || len(p.GoFiles) == 0 || isInternal(p.ImportPath) {
			continue
		}
		for _, file := range p.GoFiles {
			// The cache of go test knows only the files that the test itself has looked at.
			require.FileExists(t, filepath.Join(p.Dir, file))
		}
		imported, err := m.Import(p.ImportPath)
		require.NoError(t, err)
		m.public = append(m.public, imported)
	}
	return m
}

// A sourceImporter type-checks packages from their text, and leaves those without a text to another importer.
type sourceImporter struct {
	texts   map[string][]byte
	checked map[string]*types.Package
	others  types.Importer
}

func (s sourceImporter) Import(path string) (*types.Package, error) {
	if s.texts[path] == nil {
		return s.others.Import(path)
	} else if s.checked[path] != nil {
		return s.checked[path], nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, s.texts[path], parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: s, IgnoreFuncBodies: true}
	s.checked[path], err = config.Check(path, positions, []*ast.File{file}, nil)
	return s.checked[path], err
}

// typeCheck returns the module of an archive that has one file for each package, named by its import path.
func typeCheck(t *testing.T, archive *txtar.Archive, others types.Importer) module {
	source := sourceImporter{map[string][]byte{}, map[string]*types.Package{}, others}
	for _, file := range archive.Files {
		source.texts[file.Name] = file.Data
	}
	m := module{Importer: source}
	for _, file := range archive.Files {
		checked, err := source.Import(file.Name)
		if require.NoError(t, err); !isInternal(file.Name) {
			m.public = append(m.public, checked)
		}
	}
	return m
}
