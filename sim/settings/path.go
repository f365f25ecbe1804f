package settings

import (
	"errors"
	"os"
	"path/filepath"
)

// PathType is the Type of a key that [Path] declared.
const PathType = "path"

// Path declares the name of an input file. See [Value.Path].
func Path(name, help string) Key[string] {
	return newKey(name, help, PathType, "the name of a file, relative to the scenario", func(v Value) (string, error) {
		if v.kind == listValue || v.text == "" {
			return "", errors.New("it is not the name of one file")
		}
		if _, err := os.Stat(v.Path()); err != nil {
			return "", errors.New("there is no file " + v.Path())
		}
		return v.Path(), nil
	})
}

// Path returns the value as a file name. One in a scenario is relative to that
// file, and one on the command line to the working folder.
func (v Value) Path() string {
	if filepath.IsAbs(v.text) || v.origin.Argument != "" {
		return v.text
	}
	return filepath.Join(filepath.Dir(v.origin.File), v.text)
}
