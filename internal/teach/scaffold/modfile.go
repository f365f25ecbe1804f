package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A modFile is what a user's module takes over from the simulator's go.mod.
type modFile struct {
	goVersion    string
	requirements []string // each a path and a version
}

var (
	goLine          = regexp.MustCompile(`(?m)^go (\S+)`)
	requirementLine = regexp.MustCompile(`(?m)^(?:\t|require )(\S+ v\S+)`)
)

func parseModFile(text []byte) (modFile, error) {
	version := goLine.FindSubmatch(text)
	if version == nil {
		return modFile{}, errors.New("go.mod names no version of Go")
	}
	m := modFile{goVersion: string(version[1])}
	for _, match := range requirementLine.FindAllSubmatch(text, -1) {
		m.requirements = append(m.requirements, string(match[1]))
	}
	return m, nil
}

// forUser lists every requirement, since Go refuses to build until go.mod names the indirect ones too.
// The module is named after its kind, because few names of folders are valid module paths.
func (m modFile) forUser(kind Kind) []byte {
	var indirect strings.Builder
	for _, requirement := range m.requirements {
		fmt.Fprintf(&indirect, "\t%s // indirect\n", requirement)
	}
	return fmt.Appendf(nil, "module my-%s\n\ngo %s\n\nrequire hpcsim v0.0.0\n\nreplace hpcsim => ./%s\n\nrequire (\n%s)\n", kind, m.goVersion, simulator, &indirect)
}

func (m modFile) workspace() []byte {
	return fmt.Appendf(nil, "// This hides the go.work of a folder above, which does not list this module.\ngo %s\n\nuse .\n", m.goVersion)
}

// inWorkspace reports whether a folder above dir has a go.work. Go may reach dir through its links or around them, so both ways count.
func inWorkspace(dir string) bool {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return false
	}
	for above := dir; ; above = filepath.Dir(above) {
		if resolved, err := filepath.EvalSymlinks(above); err == nil {
			return hasWorkFileAtOrAbove(above) || hasWorkFileAtOrAbove(resolved)
		} else if above == filepath.Dir(above) {
			return false
		}
	}
}

func hasWorkFileAtOrAbove(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
		return true
	}
	return dir != filepath.Dir(dir) && hasWorkFileAtOrAbove(filepath.Dir(dir))
}
