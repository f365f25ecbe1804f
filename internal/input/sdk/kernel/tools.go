package kernel

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// tools are the paths of the two programs that do the work.
type tools struct{ clang, linker string }

// find returns the program that a variable names, or else the first of some names that is installed.
func find(variable string, names ...string) (string, error) {
	if chosen := os.Getenv(variable); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("DPU programs are built with clang and lld, and %s was not found: install both, as with `apt install clang lld`, "+
		"or name the two programs in HPCSIM_CLANG and HPCSIM_WASM_LD", names[len(names)-1])
}

func findTools(ctx context.Context) (t tools, err error) {
	if t.clang, err = find("HPCSIM_CLANG", "clang"); err != nil {
		return t, err
	}
	// The linker beside clang is of the same release.
	beside, _ := exec.CommandContext(ctx, t.clang, "-print-prog-name=wasm-ld").Output()
	t.linker, err = find("HPCSIM_WASM_LD", cmp.Or(strings.TrimSpace(string(beside)), "wasm-ld"), "wasm-ld")
	return t, err
}

// Installed reports whether clang and lld can be found.
func Installed() bool {
	_, err := findTools(context.Background())
	return err == nil
}
