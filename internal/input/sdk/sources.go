// Package sdk holds what users' own programs are built and run with: a runtime in C that implements MPI with MPICH's
// binary interface, and the wrappers of the compilers. The user's compiler builds the runtime.
package sdk

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

//go:embed fortran libdpu linked mpi mpich wrappers
var sources embed.FS

func source(name string) string {
	text, err := sources.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func runtimeFiles() []string {
	names, _ := fs.Glob(sources, "mpi/*.c")
	return names
}

// Calls returns what a rank can ask of the simulator, in the order of their numbers.
func Calls() []string { return listed("mpi/calls.def") }

// Questions returns what the simulator can ask of a rank, in the order of their numbers.
func Questions() []string { return listed("mpi/questions.def") }

func listed(file string) (names []string) {
	for line := range strings.Lines(source(file)) {
		if macro, rest, _ := strings.Cut(line, "("); macro == "CALL" || macro == "QUESTION" {
			name, _, _ := strings.Cut(rest, ")")
			names = append(names, name)
		}
	}
	return names
}

// A function is one of MPI's, as the runtime defines it.
type function struct{ result, name, parameters string }

var functions = sync.OnceValue(func() (all []function) {
	definition := regexp.MustCompile(`(?m)^API (\w+) (MPI_\w+)\(([^)]*)\)`)
	for _, file := range runtimeFiles() {
		for _, match := range definition.FindAllStringSubmatch(source(file), -1) {
			all = append(all, function{match[1], match[2], match[3]})
		}
	}
	return all
})

// declarations is the part of mpi.h that declares the functions, also under their names for profilers.
func declarations() string {
	var text strings.Builder
	for _, f := range functions() {
		fmt.Fprintf(&text, "%[1]s %[2]s(%[3]s);\n%[1]s P%[2]s(%[3]s);\n", f.result, f.name, f.parameters)
	}
	return text.String()
}

// aliases is a linker script that gives each function its name for profilers.
func aliases() string {
	var text strings.Builder
	for _, f := range functions() {
		fmt.Fprintf(&text, "P%[1]s = %[1]s;\n", f.name)
	}
	return text.String()
}
