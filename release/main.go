// Release builds an archive for each system, and their checksums. Run it at the top of a clone:
//
//	go run ./release [-out dist] [linux/amd64 …]
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"hpcsim/internal/cli"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(*out, targets); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func release(out string, targets []string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		system, processor, _ := strings.Cut(target, "/")
		files, err := contents(system, processor)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		name, pack := fmt.Sprintf("hpcsim-%s-%s-%s", cli.Release, system, processor), packTar
		extension := ".tar.gz"
		if system == "windows" {
			pack, extension = packZip, ".zip"
		}
		archive, err := pack(name, files)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name+extension), archive, 0o666)
		}
		if err != nil {
			return err
		}
		fmt.Println("wrote", filepath.Join(out, name+extension))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name+extension)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

// A file is part of an archive.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

func goFor(system, processor string, args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor), os.Stderr
	return command.Output()
}

func contents(system, processor string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "hpcsim")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if _, err := goFor(system, processor, "build", "-trimpath", "-ldflags=-s -w", "-o", scratch+"/", "./cmd/hpcsim"); err != nil {
		return nil, err
	}
	files, err := collect(scratch, "", 0o755, "hpcsim*")
	if err != nil {
		return nil, err
	}
	// The manual links to the scenarios and the example.
	manual, err := collect(".", "", 0o644, "README.md", "LICENSE", "THIRD_PARTY_NOTICES.md", "CITATION.cff", "docs", "examples", "scenarios/*.toml", "scenarios/presets")
	if err != nil {
		return nil, err
	}
	licences, err := licencesFor(system, processor)
	return append(append(files, manual...), licences...), err
}

// collect reads what some patterns match in a folder, with all that lies inside it, and names it from a prefix on.
func collect(folder, prefix string, mode fs.FileMode, patterns ...string) (files []file, err error) {
	tree := os.DirFS(folder)
	add := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		files = append(files, file{prefix + name, mode, data})
		return err
	}
	for _, pattern := range patterns {
		matches, _ := fs.Glob(tree, pattern)
		for _, match := range matches {
			if err := fs.WalkDir(tree, match, add); err != nil {
				return nil, err
			}
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%s has none of %q", folder, patterns)
	}
	return files, nil
}
