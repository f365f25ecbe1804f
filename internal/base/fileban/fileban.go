// Package fileban lets a process that runs a stranger's scenario give up reading files.
package fileban

import (
	"errors"
	"os"
	"sync/atomic"
)

// ErrForbidden is the error for any file once [Forbid] has been called.
var ErrForbidden = errors.New("the lab reads no files")

var forbidden atomic.Bool

// Forbid holds for the whole process, and cannot be undone.
func Forbid() { forbidden.Store(true) }

// Forbidden reports whether [Forbid] has been called.
func Forbidden() bool { return forbidden.Load() }

// Find returns an error unless there is a file or folder that may be read.
func Find(path string) error {
	if Forbidden() {
		return ErrForbidden
	} else if _, err := os.Stat(path); err != nil {
		return errors.New("there is no file " + path)
	}
	return nil
}
