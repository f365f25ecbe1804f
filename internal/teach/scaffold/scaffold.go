// Package scaffold makes a Go module in which a user adds a strategy, a workload or a kernel to the simulator.
//
// Each folder under templates is a program of this module, so it is vetted and tested like any other.
package scaffold

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
)

// A Kind is what a module adds. It is also the name of the template, and of the Go file to edit.
type Kind string

// Kinds returns the kinds that have a template.
func Kinds() []Kind { return []Kind{"strategy", "workload", "kernel"} }

const (
	templates = "internal/teach/scaffold/templates"
	// simulator is the folder of the copy. Go's ./... skips a name that starts with an underscore.
	simulator = "_hpcsim"
)

// files are contents by their paths, which have slashes.
type files map[string][]byte

// Write makes a module in dir, which must be empty or not exist. Source is the root of the simulator's module.
// If it fails or ctx ends, it removes all that it made.
func Write(ctx context.Context, source fs.FS, kind Kind, dir string) error {
	module, err := assemble(source, kind, inWorkspace(dir))
	if err != nil {
		return fmt.Errorf("the simulator's source is incomplete: %w", err)
	}
	return module.write(ctx, dir)
}

func assemble(source fs.FS, kind Kind, needsWorkspace bool) (files, error) {
	module, err := read(source, path.Join(templates, string(kind)), "")
	if err != nil {
		return nil, err
	}
	copied, err := read(source, ".", simulator)
	if err != nil {
		return nil, err
	}
	maps.Copy(module, copied)
	original, err := parseModFile(copied[simulator+"/go.mod"])
	if err != nil {
		return nil, err
	}
	module["go.mod"], module["go.sum"] = original.forUser(kind), copied[simulator+"/go.sum"]
	if needsWorkspace {
		module["go.work"] = original.workspace()
	}
	return module, nil
}

// read returns what a build needs of the folder from, as it would lie in the folder to.
func read(source fs.FS, from, to string) (files, error) {
	found := files{}
	return found, fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir(), strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, templates+"/"):
			return nil
		}
		found[path.Join(to, strings.TrimPrefix(name, from+"/"))], err = fs.ReadFile(source, name)
		return err
	})
}
